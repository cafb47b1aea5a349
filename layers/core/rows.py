"""Rows of whole numbers, held as one array for each column.

C5 and the search terms sort and join millions of them. Packed into one number, a row sorts several
times quicker than a data frame's.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

Numbers = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]


def numbers(column: pl.Series) -> Numbers:
    return column.cast(pl.Int32).to_numpy()


def sort_rows(*columns: Numbers) -> list[Numbers]:
    """The same columns, sorted by the first, then the second, and so on. None may be negative."""
    widths = [int(column.max(initial=0)).bit_length() for column in columns]
    if sum(widths) > 63:
        return pick(columns, np.lexsort(columns[::-1]))
    packed = columns[0].astype(np.int64)
    for column, width in zip(columns[1:], widths[1:], strict=True):
        packed <<= width
        packed |= column
    packed.sort()
    unpacked = []
    for width in reversed(widths[1:]):
        unpacked.append(packed.astype(np.int32) & (1 << width) - 1)
        packed >>= width
    return [packed.astype(np.int32), *reversed(unpacked)]


def pick(columns: Sequence[Numbers], rows: Mask | Numbers) -> list[Numbers]:
    positions = np.flatnonzero(rows) if rows.dtype == bool else rows
    return [column[positions] for column in columns]


def stack(*tables: Sequence[Numbers]) -> list[Numbers]:
    """The rows of several tables that have the same columns."""
    return [np.concatenate(columns, dtype=np.int32) for columns in zip(*tables, strict=True)]


def among_first(count: int, *keys: Numbers) -> Mask:
    """Which rows are among the first `count` with their keys. The rows are sorted by the keys."""
    found = np.zeros(len(keys[0]), bool)
    found[:count] = True
    for key in keys:
        found[count:] |= key[count:] != key[:-count]
    return found


class Lookup:
    """Finds rows by the column that they are sorted by, whose values are below `size`."""

    def __init__(self, keys: Numbers, size: int) -> None:
        self._counts = np.bincount(keys, minlength=size)
        self._starts = np.cumsum(self._counts) - self._counts

    def join(self, wanted: Numbers) -> tuple[Numbers, Numbers]:
        """For each match, its position among the wanted keys and the row that has that key."""
        counts = self._counts[wanted]
        asking = np.repeat(np.arange(len(wanted)), counts)
        offsets = self._starts[wanted] - np.cumsum(counts) + counts
        return asking, np.arange(len(asking)) + offsets[asking]
