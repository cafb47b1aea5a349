"""The wording around a mention or a block of code, as the features of data/weights/stance.tsv.

A feature is a zone and a word, such as `clause_before:add`. A word stands for its stem, and for
each class that it is in, so that what is learnt of "заведите" holds for "объявите" too.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from opora.layers.core.words import fold, split_identifier, stem
from opora.queries.audit.cues import MENTION, Classes, known
from opora.queries.audit.reading import Block, Mention, Sentence
from opora.queries.audit.wording import kind_of_noun, list_span, noun_of

Word = tuple[str, ...]  # its stem, then its classes

_WORDS_READ = 30
_CODE_CHARS_READ = 400
_TOKEN = re.compile(rf"[\w']+|[{MENTION},;:()—–?]")
_BREAKS = frozenset([*",;:()—–", "but", "so", "becaus", "while", "which", "но", "а", "котор"])
# A Russian stem has lost what tells an order or a plan from a description.
_ENDING = re.compile(r"(?<=[а-я]{3})(?:те(?:сь)?|ться|тся|ть|[еиуюая]т|[аи]в|[ае]н[аоы]?)$")
_EDGE: Word = ("|",)
_CLASSES = Classes(
    [
        "proposal",
        "making",
        "order",
        "advice",
        "purpose",
        "remedy",
        "can",
        "instruction",
        "creation",
        "change",
        "filled",
        "example",
        "illustration",
        "circumstance",
        "paraphrase",
        "past",
        "condition",
        "present",
        "presupposing",
        "precedent",
        "running",
        "uses",
        "calls",
        "seeing",
        "altering",
        "copying",
        "setting",
        "negation",
        "not_negation",
        "exclusion",
        "lack",
        "denial",
        "absence",
        "reads_not",
        "is_unread",
        "disuse",
        "library",
        "supplied",
    ]
)


def of_mention(mention: Mention) -> set[str]:
    sentence, term, shape = mention.sentence, mention.term, shape_of(mention)
    span = list_span(mention)
    before, after = _sides(sentence, *span)
    neighbours = {
        "mention_before": [own for own in sentence.mentions if own.at < mention.at][-1:],
        "mention_after": [own for own in sentence.mentions if own.at > mention.at][:1],
    }
    marks = {
        "bare": not mention.is_marked,
        "called": term.is_call,
        "with_lines": term.lines,
        "with_a_value": "=" in mention.text,
        "listed": span != (mention.at, mention.at),
        "title_before": re.search(r"[a-zа-я,] [A-Z]\w", sentence.written[: mention.at]),
        "title_after": re.search(r"[a-zа-я,] [A-Z]\w", sentence.written[mention.at :]),
    }
    return {
        f"shape:{shape}",
        f"noun:{noun_of(mention)}",
        *(mark for mark, is_so in marks.items() if is_so),
        *(f"piece:{piece.lower()}" for piece in split_identifier(term.value)[:8]),
        *(f"{side}:{shape_of(own)}" for side, near in neighbours.items() for own in near),
        *_bag(f"before_{shape}", _clause(before)[:4]),
        *_around(before, after),
        *_setting(sentence),
    }


def of_block(block: Block) -> set[str]:
    lead = block.lead
    before, _ = _sides(lead, len(lead.words), len(lead.words))
    before = before[1:] if before[:1] == [(":",)] else before
    code = fold(block.code[:_CODE_CHARS_READ])
    return {
        f"block:{block.language}",
        *(["block_with_a_file"] if block.source else []),
        *(f"code:{word}" for word in re.findall(r"[a-z]+|[а-я]|\.\.\.", code)),
        *(f"lead_has:{shape_of(own)}{':1' * bool(own.term.lines)}" for own in lead.mentions),
        *_bag("lead_ends", _clause(before)[:3]),
        *_bag("lead_starts", before[-2:]),
        *_bag("lead_has", before),
        *_pairs("lead_pair", before[:8]),
        *_bag(
            "block_is_followed_by", _words(lead.following.words)[1][:4] if lead.following else []
        ),
        *_around(before, []),
        *_setting(lead),
    }


def shape_of(mention: Mention) -> str:
    form, value = mention.term.form, mention.term.value
    if form == "command" and value.startswith("-"):
        return "flag"
    if form == "path":
        return "absolute" if value[:1] in "/~" else "path" if "/" in value else "file"
    if form != "name":
        return form
    if value.isupper():
        return "capitals"
    if mark := re.search(r"[.:-]", value) or re.search("_", value):
        return f"a{mark[0]}b"
    if value.islower() or value.istitle():
        return "word" if value.islower() else "Word"
    return "AbCd" if value[0].isupper() else "abCd"


def _around(before: list[Word], after: list[Word]) -> Iterator[str]:
    """Both lists start with the nearest word."""
    nearest = {}
    for side, words in (("before", before), ("after", after)):
        clause = _clause(words)
        own = clause[: clause.index((MENTION,))] if (MENTION,) in clause else clause
        nearest[side] = [*words, _EDGE, _EDGE, _EDGE][:3]
        for distance, word in enumerate(nearest[side], 1):
            yield from _bag(f"{side}_{distance}", [word])
        yield from _bag(f"near_{side}", own)
        yield from _bag(f"clause_{side}", clause)
        yield from _pairs(f"next_{side}", nearest[side])
    yield from _bag("sentence_before", before[len(_clause(before)) :])
    yield from _pairs("between", [nearest["before"][0], nearest["after"][0]])


def _setting(sentence: Sentence) -> Iterator[str]:
    yield "bias"
    if sentence.lead:
        yield from _bag("list", _words(sentence.lead.words)[1])
    elif not sentence.previous:
        yield "first_sentence"
    if not sentence.following:
        yield "last_sentence"


def _bag(zone: str, words: Sequence[Word]) -> list[str]:
    return [f"{zone}:{form}" for word in words[:_WORDS_READ] for form in word]


def _pairs(zone: str, words: Sequence[Word]) -> list[str]:
    return [f"{zone}:{a[end]} {b[end]}" for a, b in pairwise(words) for end in (0, -1)]


def _clause(words: list[Word]) -> list[Word]:
    return words[: next((n for n, word in enumerate(words) if word[0] in _BREAKS), len(words))]


def _sides(sentence: Sentence, first: int, last: int) -> tuple[list[Word], list[Word]]:
    starts, words = _words(sentence.words)
    before, after = words[: bisect_left(starts, first)], words[bisect_left(starts, last + 1) :]
    return before[::-1][:_WORDS_READ], after[:_WORDS_READ]


@lru_cache(maxsize=1 << 8)
def _words(text: str) -> tuple[list[int], list[Word]]:
    """Where each starts, and each with the classes of the phrases that it is a part of."""
    starts, words = [], []
    phrases: list[tuple[str, int]] = []
    for token in _TOKEN.finditer(text):
        at = token.start()
        phrases = [*(own for own in phrases if own[1] > at), *_CLASSES.at(text, at, token[0])]
        classes = [name for name, _ in phrases] if token[0] != MENTION else []
        starts.append(at)
        words.append((*_word(token[0]), *classes))
    return starts, words


@lru_cache(maxsize=1 << 16)
def _word(word: str) -> Word:
    ending, noun = _ENDING.search(word), kind_of_noun(word)
    is_a_tool = word in known("tools") - known("also_words") or word in known("products")
    classes = (ending and f"-{ending[0]}", noun and f"<{noun}>", is_a_tool and "<tool>")
    return (stem(word), *(own for own in classes if own))
