"""A segment's term counts as flat arrays, from which its postings and its vectors are made."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.numbering import numbered
from opora.layers.search.store import Ints


class TermCounts(NamedTuple):
    """The arrays have an item for each term of each passage, in the order of the passages."""

    vocabulary: pl.Series  # sorted
    passage_count: int
    passages: Ints
    terms: Ints  # positions in the vocabulary
    counts: NDArray[np.uint8]
    places: NDArray[np.uint8]
    lines: NDArray[np.uint64]

    @classmethod
    def of(cls, passages: pl.DataFrame) -> "TermCounts":
        """From rows of `count_terms`."""
        terms, *others = (
            passages[name].explode(empty_as_null=False)
            for name in ("terms", "counts", "places", "lines")
        )
        vocabulary, numbers = numbered(terms)
        sizes = passages["counts"].list.len().to_numpy()
        owners = np.repeat(np.arange(len(passages), dtype=np.int32), sizes)
        return cls(vocabulary, len(passages), owners, numbers, *(e.to_numpy() for e in others))
