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


def id_numbers(ids: pl.Series) -> pl.Series:
    """The numbers that ids spell, which are far quicker to look up than strings."""
    return ids.str.to_integer(base=16, dtype=pl.UInt64)


class RowNumbers:
    """From a table's keys, such as paths, to its rows. A key that it lacks gives a null."""

    def __init__(self, keys: pl.Series) -> None:
        self._rows = keys.arg_sort().cast(pl.Int32)
        self._keys = keys.gather(self._rows)

    def of(self, keys: pl.Series) -> pl.Series:
        if self._keys.is_empty():
            return pl.repeat(None, len(keys), dtype=pl.Int32, eager=True)
        at = self._keys.search_sorted(keys).clip(upper_bound=len(self._keys) - 1)
        return self._rows.gather(at).set(self._keys.gather(at).ne_missing(keys), None)

    def of_runs(self, keys: pl.Series) -> pl.Series:
        """The same, and quicker where equal keys stand together."""
        runs = keys.rle().struct.unnest()
        run_of_row = np.repeat(np.arange(len(runs)), runs["len"].to_numpy())
        return self.of(runs["value"]).gather(run_of_row)


class SortedKeys:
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
