"""Several questions and their candidates as arrays, with the axes keyword, question, candidate.

A question must get the same numbers, to the last bit, whatever else is in its batch. So sums over
keywords go through `total`, and only matrices of whole numbers are multiplied.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.store import Floats, Ints
from opora.queries.retrieval.question.keywords import Keyword
from opora.queries.retrieval.rank.concepts import SIGNS, Concept
from opora.queries.retrieval.rank.query import Query

TINY = 1e-6


class Batch:
    """A question with fewer keywords than the others has further ones that weigh nothing.

    A short list of candidates is filled up with its first, so only sums over it need `is_real`.
    """

    def __init__(
        self, queries: Sequence[Query], shortlists: Sequence[Ints], width: int, file_of: Ints
    ) -> None:
        self.queries = queries
        # By question and candidate.
        self.passages = np.empty((len(queries), width), np.int32)
        for row, shortlist in zip(self.passages, shortlists, strict=True):
            row[: len(shortlist)], row[len(shortlist) :] = shortlist, shortlist[0]
        self.files = file_of.take(self.passages)
        self.is_real = np.arange(width) < np.array(list(map(len, shortlists)))[:, None]

        # By keyword and question, with a last axis of one.
        self.needs = _by_keyword([query.needs for query in queries])
        self.trusts = self.of_concepts(lambda concept: concept.trust)
        self.masses = self.needs * self.of_concepts(lambda concept: concept.rarity)
        # The mass of a passage that had the best form of every keyword.
        self.attainable = np.maximum(total(self.masses * self.trusts), TINY)
        self.shares = self.masses / self.attainable
        self.kinds = np.array([query.kinds for query in queries], np.float32)

        # By keyword, question and candidate.
        shape = len(self.needs), *self.passages.shape
        self.gains, self.file_gains = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self.lines = np.zeros(shape, np.uint64)
        self.signs = dict(zip(SIGNS, self._match(), strict=True))

    def of_keywords(self, value: Callable[[Keyword], float]) -> Floats:
        return _by_keyword([list(map(value, query.keywords)) for query in self.queries])

    def of_concepts(self, value: Callable[[Concept], float]) -> Floats:
        return _by_keyword([list(map(value, query.concepts)) for query in self.queries])

    def marked(self, mark: str) -> Floats:
        return _by_keyword([[k.marks.get(mark, 0) for k in q.keywords] for q in self.queries])

    def mean(self, values: NDArray[Any]) -> Floats:
        """Over each question's real candidates."""
        real = self.is_real.astype(np.float32)
        return (values * real).sum(-1, keepdims=True) / real.sum(-1, keepdims=True)  # type: ignore[no-any-return]

    def _match(self) -> Floats:
        """Fill in the gains and the lines, and return the signs."""
        signs = np.zeros((*self.gains.shape, len(SIGNS)), np.float32)
        found, found_files = np.full((2, *self.gains.shape), -1, np.int32)
        for column, query in enumerate(self.queries):
            passages, files = self.passages[column], self.files[column]
            for row, concept in enumerate(query.concepts):
                if concept.trust:
                    owners, gains, _ = concept.passages
                    at, here = owners.searchsorted(passages), (row, column)
                    owners.take(at, None, found[here], "clip")
                    gains.take(at, None, self.gains[here], "clip")
                    concept.lines.take(at, None, self.lines[here], "clip")
                    signs[here] = concept.signs.take(at, 0, None, "clip")
                    owners, gains, _ = concept.files
                    at = owners.searchsorted(files)
                    owners.take(at, None, found_files[here], "clip")
                    gains.take(at, None, self.file_gains[here], "clip")
        has = found == self.passages
        self.gains *= has
        self.lines *= has
        self.file_gains *= found_files == self.files
        by_sign: Floats = np.ascontiguousarray(np.moveaxis(signs, -1, 0)) * has
        return by_sign


def total(values: NDArray[Any]) -> Floats:
    """The sum over the first axis, added up in order."""
    # NumPy adds in pairs along an axis that is unbroken in memory, and in order across one.
    if values.size == len(values):
        return values.cumsum(axis=0)[-1]  # type: ignore[no-any-return]
    return np.add.reduce(np.ascontiguousarray(values))  # type: ignore[no-any-return]


def _by_keyword(values: list[list[float]]) -> Floats:
    return np.array(list(zip_longest(*values, fillvalue=0)), np.float32)[:, :, None]
