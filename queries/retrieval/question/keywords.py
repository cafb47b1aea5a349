"""The words and phrases of a question that a search should look for, and what marks each.

The marks are features. data/weights/keywords.tsv turns them into the chance that the answer has
the word, which parts the subject from chatter and from the asker's own code.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from math import log, log1p
from typing import NamedTuple

from opora.layers.core.words import WORD, fold, split_identifier
from opora.queries.retrieval.question.variants import (
    SAME_MEANING,
    dictionaries,
    in_english,
    variants_of,
)
from opora.queries.text.cues import read_classes
from opora.queries.text.lexicon import Lexicon
from opora.queries.text.morphology import is_verb_or_adverb, root
from opora.queries.text.vocabulary import BUNDLED, Vocabulary

# A pasted log can be of any length, and its start says what it is about.
MAX_CHARS = 12_000
_MAX_PHRASE_WORDS = 4
_APOSTROPHE = re.compile(r"(?<=\w)['’](?=\w)")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_RUSSIAN_PROSE = re.compile("[а-яё]{3}")
_CODE_LINE = ("\t", "    ", ">>>")
# A word that also stands somewhere without one of these marks is not what the mark says.
_OF_EVERY_USE = ("in_code", "chatter", "in_phrase", "piece", "in_statement")
_OF_A_NAME = frozenset({"capitalised", "capitals", "borrowed"})
_OF_NO_THING = frozenset({"verb", "everyday", "in_statement", "in_phrase"})


@dataclass(slots=True)
class Keyword:
    word: str
    position: int  # of its first use, in words
    marks: dict[str, float] = field(default_factory=dict)
    uses: int = 1

    def thing_chance(self) -> float:
        """A product or a feature can be missing from a repository; a verb is only reworded."""
        marks = self.marks
        if not _OF_A_NAME.isdisjoint(marks):
            return 1
        if not _OF_NO_THING.isdisjoint(marks):
            return 0
        return 1 - marks.get("topic_verbs", 0) - marks.get("topic_qualities", 0)

    def is_untranslated(self) -> bool:
        """A plain Russian word that the dictionaries lack."""
        return "unlisted_russian" in self.marks and _OF_A_NAME.isdisjoint(self.marks)


class _Word(NamedTuple):
    """What is known of a word, wherever it stands."""

    folded: str
    root: str
    pieces: tuple[str, ...]  # of an identifier
    is_stop: bool
    marks: dict[str, float]


def find_keywords(text: str) -> list[Keyword]:
    found: dict[str, Keyword] = {}
    position = 0
    for sentence, setting in _sentences(text[:MAX_CHARS]):
        written = WORD.findall(_APOSTROPHE.sub("", sentence))
        for at, key, word, marks in _in_sentence(sentence, written):
            _add(found, key, Keyword(word, position + at, marks | setting))
        position += len(written)
    crowd = log(len(found) or 1) / 2
    for keyword in found.values():
        keyword.marks.update(lexical_marks(keyword.word), repeats=log(keyword.uses), crowd=crowd)
    return list(found.values())


@lru_cache(1 << 15)
def lexical_marks(word: str) -> dict[str, float]:
    senses = dictionaries()[1].senses(fold(word))
    grounds = {name for each in variants_of(word).values() for name in each}
    is_unlisted = not grounds & SAME_MEANING & {"glossary", "equivalent"}
    marks = {
        "bias": 1.0,
        "russian": not word.isascii(),
        "unlisted": is_unlisted,
        "unlisted_russian": is_unlisted and not word.isascii(),
        "senses": log1p(len(senses)),
        "length": min(len(word), 12) / 8,
        f"word:{' '.join(map(root, fold(word).split()))}": 1,
        f"means:{in_english(word)}": 1,
    }
    for sense in senses:
        topic = f"topic_{sense.topic}"
        marks[topic] = marks.get(topic, 0) + 1 / len(senses)
    return {name: float(value) for name, value in marks.items() if value}


def _sentences(text: str) -> Iterator[tuple[str, dict[str, float]]]:
    """Each with the marks that its place in the text gives to its words."""
    lines, is_fenced, asks = text.strip().split("\n"), False, "?" in text
    for number, line in enumerate(lines):
        if line.lstrip().startswith("```"):
            is_fenced = not is_fenced
            continue
        for sentence in _SENTENCE_END.split(line):
            marks = {
                "in_code": is_fenced or line.startswith(_CODE_LINE),
                "in_title": number == 0 and len(lines) > 1,
                "in_statement": asks and "?" not in sentence,
            }
            yield sentence, {name: 1.0 for name, holds in marks.items() if holds}


def _in_sentence(
    sentence: str, written: list[str]
) -> Iterator[tuple[int, str, str, dict[str, float]]]:
    words = list(map(_word, written))
    chatter, phrases = _find_phrases(words)
    for span in phrases:
        own = words[span.start : span.stop]
        marks = {"phrase": 1.0}
        if chatter.issuperset(span):
            marks["chatter"] = 1
        if all(word.is_stop for word in own):
            marks["stop_words"] = 1
        yield span.start, " ".join(w.root for w in own), " ".join(w.folded for w in own), marks
    is_russian = not sentence.isascii() and bool(_RUSSIAN_PROSE.search(sentence))
    for at, (text, word) in enumerate(zip(written, words, strict=True)):
        if word.is_stop:
            continue
        here = {
            "chatter": at in chatter,
            "in_phrase": any(at in span for span in phrases),
            "capitalised": at > 0 and text.istitle(),
            "last": at == len(words) - 1,
            "as_code": f"`{text}" in sentence or f"{text}`" in sentence or f"{text}(" in sentence,
            "borrowed": is_russian and text.isascii(),
        }
        marks = word.marks | {name: 1.0 for name, holds in here.items() if holds}
        yield (at, word.folded, text, marks) if word.pieces else (at, word.root, word.folded, marks)
        for piece in map(_word, word.pieces):
            if not piece.is_stop:
                yield at, piece.root, piece.folded, {"piece": 1}


def _find_phrases(words: Sequence[_Word]) -> tuple[set[int], list[range]]:
    """The positions of chatter, and the spans of the phrases that a dictionary lists."""
    chatter: set[int] = set()
    phrases = []
    for start, word in enumerate(words):
        said, roots = word.folded, word.root
        if said in _chatter():
            chatter.add(start)
        for stop, following in enumerate(words[start + 1 : start + _MAX_PHRASE_WORDS], start + 2):
            said, roots = f"{said} {following.folded}", f"{roots} {following.root}"
            if said in _chatter():
                chatter.update(range(start, stop))
            if _is_listed(roots):
                phrases.append(range(start, stop))
    return chatter, phrases


def _add(found: dict[str, Keyword], key: str, new: Keyword) -> None:
    known = found.setdefault(key, new)
    if known is not new:
        known.uses += 1
        dropped = [
            name for name in _OF_EVERY_USE if not (name in known.marks and name in new.marks)
        ]
        known.marks.update(new.marks)
        for name in dropped:
            known.marks.pop(name, None)


@lru_cache(1 << 16)
def _is_listed(roots: str) -> bool:
    glossary, thesaurus = dictionaries()
    return bool(thesaurus.phrase(roots) or glossary.phrase(roots))


@lru_cache(1 << 16)
def _word(text: str) -> _Word:
    folded, pieces = fold(text), tuple(split_identifier(text))
    classes, is_name = _word_classes().marks(folded), len(pieces) > 1
    is_acronym = text.isupper() and len(text) > 2
    is_stop = not classes.isdisjoint(("STOP", "FILLER")) and not (is_name or is_acronym)
    marks = {
        "name": is_name,
        "everyday": "EVERYDAY" in classes,
        "capitals": text.isupper(),
        "number": text.isdigit(),
        "verb": folded.endswith(("ed", "ing", "ly")) or is_verb_or_adverb(folded),
    }
    held = {name: 1.0 for name, holds in marks.items() if holds}
    return _Word(folded, root(folded), pieces if is_name else (), is_stop or len(text) < 2, held)


@cache
def _word_classes() -> Lexicon:
    return Lexicon(read_classes(Vocabulary()), ())


@cache
def _chatter() -> frozenset[str]:
    lines = (BUNDLED / "chatter.txt").read_text("utf-8").replace("'", "").splitlines()
    entries = (entry for line in lines if line[:1] != "#" for entry in line.split(","))
    return frozenset(" ".join(WORD.findall(entry)) for entry in entries)
