"""Turns the words of a question into postings: one list for a word and its stand-ins."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from opora.layers.search.index import Postings, SearchIndex
from opora.layers.search.store import Floats, Ints, run_starts
from opora.layers.search.words import split_identifier, stem, whole_terms
from opora.queries.contracts.routing import Term
from opora.queries.retrieval.spelling import Speller

# What a match is worth beside that of a distinctive word as the question wrote it.
SYNONYM_WEIGHT = 0.6
LATER_WEIGHT = 0.9  # of each translation, beside the one before it
EVERYDAY_WEIGHT = 0.5
PAIR_WEIGHT = 0.5


class Weighted(NamedTuple):
    owners: Ints  # passages or files, in order
    gains: Floats


class Concept(NamedTuple):
    word: str
    forms: tuple[tuple[str, ...], ...]  # the terms of each way to say it
    passages: Weighted
    files: Weighted
    rarity: float  # its inverse document frequency; the highest there is, if it is absent
    weight: float = 1
    distinctive: bool = True

    @property
    def is_absent(self) -> bool:
        return not len(self.passages.owners)


_NOTHING = Weighted(np.empty(0, np.int32), np.empty(0, np.float32))


class Lexicon:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._speller = Speller(index.vocabulary)
        self._passage_count = len(index.passages.column("file"))
        self._file_count = int(np.count_nonzero(np.bincount(index.passages.column("file"))))
        self.highest_rarity = _rarity(0, self._passage_count)
        self.number = lru_cache(1 << 16)(index.vocabulary.find)
        self.concept = lru_cache(1 << 12)(self._concept)
        self._pair = lru_cache(1 << 15)(self._run_together)

    def concepts(self, terms: Sequence[Term]) -> list[Concept]:
        """The terms' concepts, then those of their pieces and of neighbours run together."""
        said = [self.concept(t.word, t.distinctive, t.alternatives, t.spellings) for t in terms]
        spellings = [(term.word, *term.alternatives[:2]) for term in terms]
        pieces = [
            self.concept(piece, False)
            for term in terms
            if len(split := split_words(term.word)) > 1
            for piece in split
        ]
        pairs = [
            pair for first, second in pairwise(spellings) if (pair := self._pair(first, second))
        ]
        distinct: dict[object, Concept] = {}
        for concept in (*said, *pieces, *pairs):
            if concept.forms:
                distinct.setdefault(concept.forms[0], concept)
        return list(distinct.values())

    def _run_together(self, first: tuple[str, ...], second: tuple[str, ...]) -> Concept | None:
        # Russian puts the owner last: "загрузка файлов" is a file upload.
        for left, right in ((a, b) for a in first for b in second):
            for joined in (left + right, right + left):
                if joined.isalpha() and self.number(stem(joined)) is not None:
                    return self.concept(joined, False)._replace(weight=PAIR_WEIGHT)
        return None

    def _concept(
        self,
        word: str,
        distinctive: bool,
        alternatives: tuple[str, ...] = (),
        spellings: tuple[str, ...] = (),
    ) -> Concept:
        own = _forms(word)
        others = [
            form for other in alternatives + spellings for form in _forms(other) if form not in own
        ]
        if distinctive and not any(map(self._is_known, own + others)):
            others += self._respelt(own + others)
        passages = self._merge(self._index.passage_postings, self._passage_count, own, others)
        files = self._merge(self._index.file_postings, self._file_count, own, others)
        rarity = _rarity(len(passages.owners), self._passage_count)
        weight = 1 if distinctive else EVERYDAY_WEIGHT
        return Concept(word, (*own, *others), passages, files, rarity, weight, distinctive)

    def _is_known(self, form: tuple[str, ...]) -> bool:
        return all(self.number(term) is not None for term in form)

    def _respelt(self, forms: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
        """The repository's spelling of a mistyped or transliterated word."""
        # Among short words, one slip makes another real word.
        long_terms = [form[0] for form in forms if len(form) == 1 and len(form[0]) >= 6]
        return [(near,) for term in long_terms[:3] for near in self._speller.near(term, 1)]

    def _merge(
        self,
        postings: Postings,
        size: int,
        own: list[tuple[str, ...]],
        others: list[tuple[str, ...]],
    ) -> Weighted:
        said = _strongest(self._together(postings, form) for form in own)
        own_rarity = _rarity(len(said.owners), size)
        lists = [Weighted(said.owners, said.gains * np.float32(own_rarity))]
        if not others:
            return lists[0]
        found = [self._together(postings, form) for form in others]
        shared_rarity = _rarity(len(_strongest([said, *found]).owners), size)
        is_translation = not own or not own[0][0].isascii()
        for place, (owners, weights) in enumerate(found):
            # Halfway, so that an odd but rare translation does not outweigh the usual one.
            rarity = min((_rarity(len(owners), size) + shared_rarity) / 2, own_rarity)
            gain = rarity * (
                max(LATER_WEIGHT**place, SYNONYM_WEIGHT) if is_translation else SYNONYM_WEIGHT
            )
            lists.append(Weighted(owners, weights * np.float32(gain)))
        return _strongest(lists)

    def _together(self, postings: Postings, form: tuple[str, ...]) -> Weighted:
        """Where all of a form's terms are, with the weight of the weakest."""
        found = None
        for term in form:
            if (number := self.number(term)) is None:
                return _NOTHING
            owners, weights = postings.weighted(number)
            if found is not None:
                owners, mine, theirs = np.intersect1d(owners, found.owners, True, True)
                weights = np.minimum(weights[mine], found.gains[theirs])
            found = Weighted(owners, weights)
        return found or _NOTHING

    def passages_with(self, text: str) -> Ints:
        """The passages that have every word of the text."""
        form = tuple(dict.fromkeys(whole_terms(text)))
        return self._together(self._index.passage_postings, form).owners


def split_words(text: str) -> list[str]:
    return [piece for piece in split_identifier(text) if len(piece) > 1]


def _forms(text: str) -> list[tuple[str, ...]]:
    """A phrase may be written as separate words, or as one."""
    terms = tuple(whole_terms(text))
    if len(terms) > 1:
        return [terms, (stem("".join(split_words(text))),)]
    return [terms] if terms else []


def _rarity(having: int, size: int) -> float:
    return math.log(1 + (size - having + 0.5) / (having + 0.5))


def _strongest(lists: Iterable[Weighted]) -> Weighted:
    """Every owner in any of the lists, with its highest gain."""
    filled = [found for found in lists if len(found.owners)]
    if len(filled) < 2:
        return filled[0] if filled else _NOTHING
    owners = np.concatenate([found.owners for found in filled])
    gains = np.concatenate([found.gains for found in filled])
    order = np.argsort(owners, kind="stable")
    owners, gains = owners[order], gains[order]
    firsts = run_starts(owners)
    return Weighted(owners[firsts], np.maximum.reduceat(gains, firsts))
