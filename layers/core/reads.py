"""Reading a part of a table in a way that a build can record.

A derived layer is made again only if something that it read has changed. `tables[name]` reads
everything, so any edit counts; `read` names the columns and rows that matter.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from typing import Literal, Protocol, runtime_checkable

import polars as pl
from msgspec import Struct

from opora.layers.core.table import Tables

# A regular expression is three times quicker than `contains_any`, but may not be of any size.
_MAX_ALTERNATIVES = 500
# So few values are quicker to compare one by one than to hash.
_MAX_COMPARED = 3
_ASCII_BOUNDARY = {r"\b": r"(?-u:\b)"}


class Condition(Struct, frozen=True, array_like=True):
    """A test of one row. It is data rather than an expression, so that it is safe to load."""

    test: Literal["among", "ends", "holds", "matches", "true", "null", "all", "any", "not"]
    column: str = ""
    values: tuple[str, ...] = ()
    parts: tuple["Condition", ...] = ()

    def __and__(self, other: "Condition") -> "Condition":
        return Condition("all", parts=(self, other))

    def __or__(self, other: "Condition") -> "Condition":
        return Condition("any", parts=(self, other))

    def __invert__(self) -> "Condition":
        return Condition("not", parts=(self,))

    @property
    def paths(self) -> tuple[str, ...] | None:
        """Those that a row's must be among, in order, if it names any."""
        if self.test == "all":
            return next((part.paths for part in self.parts if part.paths is not None), None)
        return self.values if (self.test, self.column) == ("among", "path") else None

    @property
    def columns(self) -> list[str]:
        return [name for part in self.parts for name in part.columns] or [self.column]

    def stages(self) -> list[pl.Expr]:
        """Filters to apply in turn: all quick tests at once, then each slow one on what is left."""
        tests = self._conjuncts()
        quick = [each.expression() for each in tests if not each._is_slow()]
        slow = [each.expression() for each in tests if each._is_slow()]
        return [pl.all_horizontal(quick), *slow] if quick else slow

    def _conjuncts(self) -> list["Condition"]:
        if self.test != "all":
            return [self]
        return [each for part in self.parts for each in part._conjuncts()]

    def _is_slow(self) -> bool:
        is_search = self.test in ("holds", "matches") or len(self.values) > _MAX_ALTERNATIVES
        return is_search or any(part._is_slow() for part in self.parts)

    def expression(self) -> pl.Expr:
        parts = [part.expression() for part in self.parts]
        match self.test:
            case "all":
                return pl.all_horizontal(parts)
            case "any":
                return pl.any_horizontal(parts)
            case "not":
                return ~parts[0]
        return self._of(pl.col(self.column)).fill_null(False)

    def _of(self, column: pl.Expr) -> pl.Expr:
        values = self.values
        is_few, is_short = (0 < len(values) <= most for most in (_MAX_COMPARED, _MAX_ALTERNATIVES))
        match self.test:
            case "true":
                return column
            case "null":
                return column.is_null()
            case "matches":
                return column.str.contains(values[0])
            case "holds" if is_short:
                return column.str.contains(self._alternatives())
            case "holds" if values:
                return column.str.contains_any(list(values))
            case "ends" if is_few:
                return pl.any_horizontal(
                    (column == v) | column.str.ends_with(f".{v}") for v in values
                )
            case "ends" if is_short:
                return column.str.contains(rf"(?:^|\.)(?:{self._alternatives()})$")
            case "ends":
                column = column.str.split(".").list.last()
            case "among" if is_few:
                return pl.any_horizontal(column == value for value in values)
        return column.is_in(pl.Series(values, dtype=pl.String).implode())

    def _alternatives(self) -> str:
        return "|".join(map(pl.escape_regex, self.values))


def among(column: str, values: Iterable[str]) -> Condition:
    return Condition("among", column, _distinct(values))


def ends_in(column: str, names: Iterable[str]) -> Condition:
    """The last part of a dotted name is one of these."""
    return Condition("ends", column, _distinct(names))


def holds(column: str, words: Iterable[str]) -> Condition:
    return Condition("holds", column, _distinct(words))


def matches(column: str, pattern: str) -> Condition:
    """In a pattern that is all ASCII, a word's boundary is that of an ASCII word."""
    # Unicode's would make the search of any text with other letters thirty times slower.
    if pattern.isascii():
        pattern = re.sub(r"\\.", lambda escape: _ASCII_BOUNDARY.get(escape[0], escape[0]), pattern)
    return Condition("matches", column, (pattern,))


def is_true(column: str) -> Condition:
    return Condition("true", column)


def is_null(column: str) -> Condition:
    return Condition("null", column)


def _distinct(values: Iterable[str]) -> tuple[str, ...]:
    if isinstance(values, pl.Series):
        return tuple(values.drop_nulls().unique().sort().to_list())
    return tuple(sorted(set(values)))


class Read(Struct, frozen=True, array_like=True):
    table: str
    columns: tuple[str, ...] = ()  # all, if none is named
    where: Condition | None = None
    is_distinct: bool = False

    @property
    def needed_columns(self) -> tuple[str, ...]:
        """With those that its condition tests. All, if there are none."""
        tested = self.where.columns if self.where and self.columns else ()
        return tuple(dict.fromkeys([*self.columns, *tested]))

    def of(self, rows: pl.DataFrame) -> pl.DataFrame:
        if self.where is None:
            return rows.select(self.columns) if self.columns else rows
        found = reduce(pl.LazyFrame.filter, self.where.stages(), rows.lazy())
        # The optimiser would join the stages, and so put every test to every row.
        as_written = pl.QueryOptFlags.none()
        return found.select(self.columns or "*").collect(
            engine="in-memory", optimizations=as_written
        )

    def may_find(self, paths: Collection[str]) -> bool:
        """Whether a row of one of these files could be in the answer."""
        named = self.where.paths if self.where else None
        return bool(paths) and (named is None or not set(paths).isdisjoint(named))

    def joined(self, pieces: list[pl.DataFrame]) -> pl.DataFrame:
        """The answer, from what `of` gave for each piece of the table."""
        rows = pl.concat(pieces)
        return rows.unique().sort(rows.columns) if self.is_distinct else rows


@runtime_checkable
class _Recording(Protocol):
    def read(self, read: Read) -> pl.DataFrame: ...

    def batches(self, read: Read) -> Iterator[pl.DataFrame]: ...


def read(tables: Tables, table: str, *columns: str, where: Condition | None = None) -> pl.DataFrame:
    """Some columns of the rows that meet a condition, in their order."""
    return _answer(tables, Read(table, columns, where))


def distinct(tables: Tables, table: str, column: str, where: Condition | None = None) -> pl.Series:
    """A column's values, sorted. Another row with a value that its shard has is no change."""
    return _answer(tables, Read(table, (column,), where, is_distinct=True)).to_series()


def batches(
    tables: Tables, table: str, *columns: str, where: Condition | None = None
) -> Iterator[pl.DataFrame]:
    """The same as `read`, in one or more pieces that need not be in memory together."""
    wanted = Read(table, columns, where)
    if isinstance(tables, _Recording):
        return tables.batches(wanted)
    return iter([wanted.of(tables[table])])


def _answer(tables: Tables, wanted: Read) -> pl.DataFrame:
    if isinstance(tables, _Recording):
        return tables.read(wanted)
    return wanted.joined([wanted.of(tables[wanted.table])])
