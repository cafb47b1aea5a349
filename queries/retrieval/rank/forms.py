"""Which of a word's variants this repository has, as search terms, and how far each is trusted."""

import re
from collections import Counter
from collections.abc import Iterator
from math import log
from typing import NamedTuple

from opora.layers.core.words import fold, piece_terms, split_identifier, stem, whole_terms
from opora.layers.search.index import SearchIndex
from opora.layers.search.places import kind_term
from opora.layers.search.term_vectors import term_vectors
from opora.queries.retrieval.lookup.occurrences import Form, Occurrences
from opora.queries.retrieval.lookup.spelling import Speller
from opora.queries.retrieval.question.variants import (
    AS_WRITTEN,
    SAME_MEANING,
    in_english,
    variants_of,
)
from opora.queries.weights import Weights, chance

Grounds = dict[str, float]

# Among shorter words, one slip makes another real word, and one more letter another meaning.
_MIN_GUESSED_CHARS = 6
_MAX_RESPELT_FORMS = 4
_MAX_LONGER_FORMS = 12
_MAX_FURTHER_CHARS = 3
_MAX_DESCRIBED = 30
_THE_WORD_ITSELF = frozenset({AS_WRITTEN, "sounds_alike", "transliterated", "respelt"})
# The line with a version seldom says "version", so these words also match a line by its kind.
_KINDS_OF_LINE = {
    "version": "version",
    "column": "column",
    "field": "column",
    "tabl": "column",
    "default": "setting",
    "command": "step",
    "error": "error",
    "variabl": "variable",
}
# The stemmer parts "ошибка" from "ошибок", and "настройка" from "настроек".
_FLEETING_VOWEL = re.compile(r"(?<=...)[оейь]?к$")


class Trust(NamedTuple):
    share: float  # beside the word as written, from 0 to 1
    means_the_same: bool
    is_exact: bool  # the word itself, or its first translation


class FormFinder:
    def __init__(self, index: SearchIndex, occurrences: Occurrences, weights: Weights) -> None:
        self._index, self._occurrences, self._weights = index, occurrences, weights
        self._speller = Speller(index.vocabulary)
        self._as_written = chance(weights.score({"bias": 1, AS_WRITTEN: 1}))

    def forms(self, word: str, given: tuple[str, ...]) -> dict[Form, Trust]:
        """The most trusted first."""
        trusts = [
            (form, self._trust(word, grounds))
            for form, grounds in self.grounds(word, given).items()
        ]
        return dict(sorted(trusts, key=lambda pair: -pair[1].share))

    def grounds(self, word: str, given: tuple[str, ...]) -> dict[Form, Grounds]:
        """The features of each form that is somewhere in the repository."""
        found: dict[Form, Grounds] = {}
        for form, grounds in self._candidates(word, given):
            known = found.setdefault(form, {})
            known.update({name: max(value, known.get(name, 0)) for name, value in grounds.items()})
        is_there = any(AS_WRITTEN in grounds for grounds in found.values())
        for form, grounds in found.items():
            if AS_WRITTEN in grounds:
                grounds = found[form] = {AS_WRITTEN: 1}
            else:
                grounds.update(rivals=log(len(found)) / 2, beside_own=is_there and word.isascii())
                grounds.update(russian=not word.isascii(), phrase=len(form) > 1)
            grounds["bias"] = 1
        return found

    def _trust(self, word: str, grounds: Grounds) -> Trust:
        is_first = 1 in (grounds.get("glossary_rank"), grounds.get("equivalent_rank"))
        return Trust(
            min(chance(self._weights.score(grounds)) / self._as_written, 1),
            not SAME_MEANING.isdisjoint(grounds),
            not _THE_WORD_ITSELF.isdisjoint(grounds) or (is_first and not word.isascii()),
        )

    def _candidates(self, word: str, given: tuple[str, ...]) -> Iterator[tuple[Form, Grounds]]:
        variants, is_there = variants_of(word, given), self._occurrences.has
        listed = [pair for text, grounds in variants.items() for pair in _as_terms(text, grounds)]
        present = [pair for pair in listed if is_there(pair[0])]
        yield from present
        if (kind := _KINDS_OF_LINE.get(in_english(word))) and is_there((kind_term(kind),)):
            yield (kind_term(kind),), {"kind_of_line": 1, f"line_{kind}": 1}
        if " " in word:
            return
        # The dictionaries' words are spelt right. Any other may be mistyped, or a guess.
        is_unlisted = not any(
            "glossary" in each or "equivalent" in each for each in variants.values()
        )
        # A word that has a vector is a real one too, however near it is to another.
        if is_unlisted and not present and stem(word) not in term_vectors().rows:
            yield from ((form, {"respelt": 1.0}) for form in self._respelt([f for f, _ in listed]))
        if word.isascii():
            yield from ((form, {"longer": 1.0}) for form in self._longer(stem(word)))
            return
        yield from ((form, {AS_WRITTEN: 1.0}) for form in filter(is_there, _other_stems(word)))
        if is_unlisted:
            yield from ((form, {"named_beside": 1.0}) for form in self._named_beside(word))

    def _respelt(self, forms: list[Form]) -> list[Form]:
        terms = [form[0] for form in forms if len(form) == 1 and len(form[0]) >= _MIN_GUESSED_CHARS]
        return [(near,) for t in terms[:_MAX_RESPELT_FORMS] for near in self._speller.near(t, 1)]

    def _longer(self, term: str) -> list[Form]:
        """The stemmer parts "deploy" from "deployer", and "expir" from "expiri"."""
        if len(term) < _MIN_GUESSED_CHARS - 1:
            return []
        vocabulary = self._index.vocabulary
        terms = vocabulary.listed(vocabulary.starting_with(term)[:_MAX_LONGER_FORMS])
        return [(other,) for other in terms if 0 < len(other) - len(term) <= _MAX_FURTHER_CHARS]

    def _named_beside(self, word: str) -> list[Form]:
        """What the code calls a Russian word: the rarest word in the names that it describes."""
        index, term, number_of = self._index, stem(word), self._occurrences.number
        passages = self._occurrences.passages_with(word)[:_MAX_DESCRIBED]
        holders = index.passages.column("symbol")[passages].tolist()
        records = [index.symbol(symbol) for symbol in holders if symbol >= 0]
        described = [r.name for r in records if term in fold(r.summary) and r.kind != "module"]
        votes = Counter(
            piece for name in described for piece in piece_terms(name) if piece.isascii()
        )
        numbers = {p: number for p in votes if (number := number_of(p)) is not None}
        ranked = sorted(
            numbers, key=lambda p: (-votes[p], index.passage_postings.count(numbers[p]), p)
        )
        return [(piece,) for piece in ranked[:1]]


def _as_terms(text: str, grounds: Grounds) -> Iterator[tuple[Form, Grounds]]:
    """A phrase may be written as separate words, or as one."""
    terms, is_phrase = tuple(whole_terms(text)), " " in text
    # "Log in" without its stop word is another word.
    if len(terms) > 1 or (terms and not (is_phrase and AS_WRITTEN in grounds)):
        yield terms, grounds
    if terms and (is_phrase or len(terms) > 1):
        yield (stem("".join(split_identifier(text))),), {**grounds, "run_together": 1}


def _other_stems(word: str) -> Iterator[Form]:
    root, is_fleeting = _FLEETING_VOWEL.subn("", stem(word))
    return ((root + ending,) for ending in ("к", "ок", "ек", "йк", "ьк") if is_fleeting)
