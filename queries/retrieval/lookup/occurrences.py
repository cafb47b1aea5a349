"""Finds where a word or a phrase stands, by passage and by file."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.core.words import whole_terms
from opora.layers.search.index import SearchIndex
from opora.layers.search.places import IN_FILE_NAME, IN_NAME
from opora.layers.search.store import Floats, Ints, Mask, run_starts

Form = tuple[str, ...]  # the terms of one way to say something
LineBits = NDArray[np.uint64]


class Found(NamedTuple):
    passages: Ints  # in order
    weights: Floats  # of BM25F
    places: NDArray[np.uint8]
    lines: LineBits

    def take(self, which: Mask | NDArray[np.intp]) -> "Found":
        return Found(*(column[which] for column in self))  # type: ignore[arg-type]


NOWHERE = Found(
    np.empty(0, np.int32), np.empty(0, np.float32), np.empty(0, np.uint8), np.empty(0, np.uint64)
)


class Occurrences:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.number = lru_cache(1 << 16)(index.vocabulary.find)
        self._phrase = lru_cache(1 << 14)(self._find_phrase)

    def has(self, form: Form) -> bool:
        if len(form) == 1:
            return self.number(form[0]) is not None
        return bool(len(self._phrase(form).passages))

    def passages_with(self, text: str) -> Ints:
        """The passages that have every word of the text."""
        return self._together(tuple(whole_terms(text))).passages

    def find(self, form: Form) -> Found:
        if len(form) > 1:
            return self._phrase(form)
        if (term := self.number(form[0])) is None:
            return NOWHERE
        postings = self._index.passage_postings
        return Found(*postings.weighted(term), *postings.positions(term))

    def in_files(self, form: Form) -> tuple[Ints, Floats]:
        """The files that have it, and its weight in each."""
        if len(form) == 1 and (term := self.number(form[0])) is not None:
            return self._index.file_postings.weighted(term)
        found = self.find(form)
        files = self._index.passages.column("file")[found.passages]
        firsts = run_starts(files)
        return files[firsts], np.maximum.reduceat(found.weights, firsts)

    def _find_phrase(self, form: Form) -> Found:
        """Its words must share a line or a name: "place order" is not any order in any place."""
        found = self._together(form)
        return found.take((found.lines > 0) | (found.places & (IN_NAME | IN_FILE_NAME) > 0))

    def _together(self, form: Form) -> Found:
        """Where all of a form's terms are, with the weight of the weakest."""
        if not form or None in map(self.number, form):
            return NOWHERE
        each = [self.find((term,)) for term in dict.fromkeys(form)]
        found, *others = sorted(each, key=lambda own: len(own.passages))
        for other in others:
            at = other.passages.searchsorted(found.passages)
            is_shared = other.passages.take(at, mode="clip") == found.passages
            ours, theirs = found.take(is_shared), other.take(at[is_shared])
            found = Found(
                ours.passages,
                np.minimum(ours.weights, theirs.weights),
                ours.places & theirs.places,
                ours.lines & theirs.lines,
            )
        return found
