"""Writes a search index's tables from an earlier index's rows and some fresh ones.

The rows that stay are copied as arrays, and no string of theirs is hashed or sorted again. With no
earlier index every row is fresh, so a first index is written by the same code.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.numbering import numbered, running_total, stable_order
from opora.layers.search.store import Ints, Store
from opora.layers.search.store_writer import StoreWriter, encoded

NONE = -1
# So many runs are quicker to copy whole than row by row.
_MAX_COPIED_RUNS = 1_000
Columns = dict[str, NDArray[Any]]


def ints(column: pl.Series) -> Ints:
    return column.cast(pl.Int32).fill_null(NONE).to_numpy()


def through(numbers: Ints, values: NDArray[Any]) -> Ints:
    """Each value's new number. NONE stays so."""
    return np.append(numbers, np.int32(NONE)).take(values)


class Splice:
    """Merges earlier and fresh rows, both in the order of a key. A negative key drops a row."""

    def __init__(self, earlier_keys: NDArray[Any], fresh_keys: NDArray[Any]) -> None:
        self._earlier_count = len(earlier_keys)
        kept = np.flatnonzero(earlier_keys >= 0)
        fresh = np.arange(len(fresh_keys)) + self._earlier_count
        self._order = np.insert(kept, earlier_keys.take(kept).searchsorted(fresh_keys), fresh)

    def __len__(self) -> int:
        return len(self._order)

    def joined(self, earlier: NDArray[Any], fresh: NDArray[Any]) -> NDArray[Any]:
        if not self._earlier_count:
            return fresh
        if len(self._breaks) > _MAX_COPIED_RUNS:
            return np.concatenate([earlier, fresh], dtype=fresh.dtype).take(self._order)
        runs = ((earlier, fresh)[is_fresh][first:stop] for is_fresh, first, stop in self.runs)
        return np.concatenate([fresh[:0], *runs], dtype=fresh.dtype)

    @cached_property
    def numbers(self) -> tuple[Ints, Ints]:
        """Where each earlier row has gone, and each fresh one."""
        numbers = np.full(max(self._earlier_count, self._order.max(initial=-1) + 1), NONE, np.int32)
        numbers[self._order] = np.arange(len(self), dtype=np.int32)
        return numbers[: self._earlier_count], numbers[self._earlier_count :]

    @cached_property
    def _breaks(self) -> NDArray[np.intp]:
        order = self._order
        return np.flatnonzero((np.diff(order) != 1) | (order[1:] == self._earlier_count)) + 1

    @cached_property
    def runs(self) -> list[tuple[bool, int, int]]:
        """Of rows that stay together: whether they are fresh, the first, and where they stop."""
        order, count, breaks = self._order, self._earlier_count, self._breaks
        runs = []
        for start, stop in pairwise([0, *breaks.tolist(), len(self)] if len(self) else []):
            is_fresh = bool(order[start] >= count)
            first = int(order[start]) - count * is_fresh
            runs.append((is_fresh, first, first + stop - start))
        return runs


class Splicer:
    def __init__(self, writer: StoreWriter, earlier: Store | None) -> None:
        self.writer, self._earlier = writer, earlier

    def earlier(self, name: str) -> NDArray[Any]:
        return self._earlier.array(name) if self._earlier else np.zeros(0, np.int32)

    def earlier_labels(self, name: str) -> list[str]:
        return self._earlier.labels[name] if self._earlier else []

    def earlier_owners(self, starts: str) -> Ints:
        """For each of the rows in some groups, its group."""
        sizes = np.diff(self.earlier(starts))
        return np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)

    def table(
        self,
        name: str,
        splice: Splice,
        fresh: pl.DataFrame,
        fields: Iterable[str],
        labels: Collection[str] = (),
        renumbered: Mapping[str, Ints] | None = None,
    ) -> Columns:
        """A null becomes "" or NONE. Returns the columns of numbers.

        `renumbered` is for the columns that refer to other rows, and says where those have gone.
        """
        columns = {}
        for field in fields:
            column, values = f"{name}.{field}", fresh[field]
            if field in labels:
                self._labels(column, splice, values)
            elif values.dtype == pl.String:
                self._strings(column, splice, values)
            else:
                earlier = self.earlier(column)
                if renumbered and field in renumbered:
                    earlier = through(renumbered[field], earlier)
                own = (
                    ints(values)
                    if values.dtype.is_integer()
                    else values.fill_null(False).to_numpy()
                )
                columns[field] = splice.joined(earlier, own)
                self.writer.array(column, columns[field])
        return columns

    def _strings(self, name: str, splice: Splice, fresh: pl.Series) -> None:
        sides = (self.earlier(name).data, self.earlier(f"{name}:offsets")), encoded(fresh)
        pieces, moved, row = [], np.zeros(len(splice) + 1, np.int64), 0
        for is_fresh, first, stop in splice.runs:
            content, offsets = sides[is_fresh]
            pieces.append(content[offsets[first] : offsets[stop]])
            # A run's offsets all move by as much as its start does.
            own = moved[row : row + stop - first + 1]
            np.add(offsets[first : stop + 1], own[0] - offsets[first], out=own)
            row += stop - first
        self.writer.text(name, pieces, moved)

    def _labels(self, name: str, splice: Splice, fresh: pl.Series) -> None:
        """A column of a few distinct strings, kept as codes."""
        distinct, codes = numbered(fresh.fill_null(""))
        known = [*self.earlier_labels(name), *distinct]
        codes = splice.joined(self.earlier(name), codes + len(self.earlier_labels(name)))
        labels = sorted({known[code] for code in np.flatnonzero(np.bincount(codes))})
        recoded = [labels.index(each) if each in labels else 0 for each in known]
        self.writer.names(name, labels)
        self.writer.array(name, np.array(recoded, np.uint16).take(codes))

    def groups(self, name: str, keys: Ints, size: int) -> None:
        """Group the keys' positions by a number below `size`. Order is kept."""
        rows = np.flatnonzero(keys != NONE).astype(np.int32)
        keys = keys.take(rows)
        if (keys[1:] < keys[:-1]).any():
            rows = rows.take(stable_order(keys))
        self.writer.array(f"{name}:starts", running_total(np.bincount(keys, minlength=size)))
        self.writer.array(f"{name}:rows", rows)

    def lookup(self, name: str, splice: Splice, fresh: pl.Series) -> None:
        """Group a table's rows by a string or by each string of a list, given for the fresh."""
        earlier_rows, fresh_rows = splice.numbers
        pairs = pl.DataFrame({"key": fresh, "row": fresh_rows})
        if fresh.dtype == pl.List:
            pairs = pairs.with_columns(pl.col("key").list.unique()).explode("key")
        key = pl.col("key")
        pairs = pairs.filter(key != "", ~key.str.contains("\n", literal=True))
        kept = earlier_rows.take(self.earlier(f"{name}:rows"))
        columns = {f"{name}:rows": (kept, ints(pairs["row"]))}
        self.by_key(f"{name}:keys", f"{name}:starts", pairs["key"], columns)

    def by_key(
        self,
        keys_name: str,
        starts_name: str,
        fresh_keys: pl.Series,
        columns: Mapping[str, tuple[NDArray[Any], NDArray[Any]]],
    ) -> None:
        """Write sorted strings, where the rows of each start, and those rows.

        Each column comes as its earlier values and its fresh ones. The first orders a string's
        rows, and drops those where it is NONE.
        """
        distinct, places = numbered(fresh_keys)
        keys, of_earlier, of_fresh = _united(self._earlier_keys(keys_name), distinct)
        earlier_ranks, fresh_ranks = next(iter(columns.values()))
        earlier = of_earlier.take(self.earlier_owners(starts_name)) << 32 | earlier_ranks
        order = stable_order(places)
        fresh = (of_fresh.take(places) << 32 | fresh_ranks).take(order)
        splice = Splice(earlier, fresh)
        sizes = np.bincount(splice.joined(earlier, fresh) >> 32, minlength=len(keys))
        self.writer.strings(keys_name, keys.filter(sizes > 0))
        self.writer.array(starts_name, running_total(sizes[sizes > 0]))
        for name, (kept, own) in columns.items():
            self.writer.array(name, splice.joined(kept, own.take(order)))

    def _earlier_keys(self, name: str) -> pl.Series:
        text = pl.Series([self.earlier(name).tobytes()], dtype=pl.Binary).cast(pl.String)
        return text.str.split("\n").explode(empty_as_null=False)[:-1]


def _united(
    many: pl.Series, others: pl.Series
) -> tuple[pl.Series, NDArray[np.int64], NDArray[np.int64]]:
    """The strings of two sorted sets in order, and where those of each set are among them."""
    if many.is_empty():
        return others, np.zeros(0, np.int64), np.arange(len(others))
    at = many.search_sorted(others).to_numpy().astype(np.int64)
    is_new = (many.gather(np.minimum(at, len(many) - 1)) != others).to_numpy()
    order = np.insert(np.arange(len(many)), at[is_new], len(many) + np.flatnonzero(is_new))
    places = np.zeros(len(many) + len(others), np.int64)
    places[order] = np.arange(len(order))
    of_others = np.where(is_new, places[len(many) :], places.take(at))
    return pl.concat([many, others]).gather(order), places[: len(many)], of_others
