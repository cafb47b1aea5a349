"""Tables (CSV, a sheet, Parquet) to batches: naming the cells under a header."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from opora.layers.core.errors import InputError
from opora.layers.core.frames import json_text
from opora.queries.logs.batch import EMPTY_ROW, Reading, batch_of, skip
from opora.queries.logs.columns import model_column, no_question_column, plain
from opora.queries.logs.exports.registry import exports_with, is_overruled
from opora.queries.logs.feedback import go_together
from opora.queries.logs.files import OpenLog
from opora.queries.logs.headers import nested_fields
from opora.queries.logs.records import RecordReader
from opora.queries.logs.settings import ALSO_EXTRA
from opora.queries.logs.values import as_text, column_as_text, text_series, to_json

CLOCK_COLUMNS = ("time", "время")
# Only what reads back exactly as written: "007" and "1.10" are not numbers.
_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.0|\.[0-9]{0,14}[1-9])?$"


class TableReader:
    """Reads the rows under one header."""

    def __init__(self, header: Sequence[str], log: OpenLog, where: str) -> None:
        self.names = _distinct(header)
        columns = log.columns
        if len(header) > (limit := log.settings.max_columns):
            what = f"the table has {len(header):,} columns, and the limit is {limit:,}"
            next_step = "Drop those that are not needed, or raise max_columns under [log]."
            raise InputError(what, next_step, where)
        names = set(self.names)
        is_export = not all(is_overruled(export, names, columns) for export in exports_with(names))
        is_nested = nested_fields(self.names, columns)
        self._log, self._header = log, [name.strip() for name in header]
        self._records = RecordReader(log) if is_export or is_nested else None
        bound = columns.bind(self.names)
        self._sources = {field: names[0] for field, names in bound.items()}
        self._ratings = bound.get("feedback", [])
        if self._records is None:
            if "query" not in bound:
                raise no_question_column(header, where)
            if len(bound["query"]) > 1:
                first, second = (header[self.names.index(name)] for name in bound["query"][:2])
                columns.refuse_a_tie(first, second, where)

    @property
    def reads_records(self) -> bool:
        return self._records is not None

    def read(self, lines: Sequence[int], cells: pl.DataFrame, raw: Callable[[int], str]) -> Reading:
        """`cells` has the header's columns in order, as text or with types of their own."""
        cells = cells.rename(dict(zip(cells.columns, self.names, strict=True)))
        if passed := dict(self._not_data(cells)):
            yield from (skip(lines[index], why, raw(index)) for index, why in passed.items())
            kept = [index for index in range(len(cells)) if index not in passed]
            yield from self.read([lines[n] for n in kept], cells[kept], lambda n: raw(kept[n]))
            return
        question = cells.schema.get(self._sources.get("query", ""))
        if self._records or (question and question.is_nested()):
            self._records = self._records or RecordReader(self._log)
            stripped = cells.with_columns(pl.col(pl.String).str.strip_chars())
            yield from self._records.read(lines, stripped.to_dicts(), raw)
            return
        fields = {
            field: column_as_text(cells.get_column(name)) for field, name in self._sources.items()
        }
        if go_together(self._ratings, self._log.columns):
            fields["feedback"] = _as_json([cells[name] for name in self._ratings])
        taken = {name for field, name in self._sources.items() if field not in ALSO_EXTRA}
        others = [column for column in cells if column.name not in taken]
        if model := model_column([column.name for column in others]):
            others.append(cells[model].alias("model"))
        clock = next((column for column in others if plain(column.name) in CLOCK_COLUMNS), None)
        if clock is not None and "timestamp" in fields:
            fields["timestamp"] = _with_clock(fields["timestamp"], column_as_text(clock))
        yield batch_of(lines, fields, _as_json(others) if others else None, raw)

    def _not_data(self, cells: pl.DataFrame) -> Iterator[tuple[int, str]]:
        """Empty rows, and the header again where files were joined end to end."""
        name = self._sources.get("query", self.names[0])
        if cells.schema[name] != pl.String:
            return
        heading = self._header[self.names.index(name)]
        suspects = cells[name].fill_null("").is_in(["", " ", heading]).arg_true()
        if suspects.is_empty():
            return
        for index, row in zip(suspects, cells[suspects].rows(), strict=True):
            texts = [(as_text(cell) or "").strip() for cell in row]
            if not any(texts):
                yield index, EMPTY_ROW
            elif texts == self._header:
                yield index, "repeated header"

    def finish(self) -> Reading:
        if self._records:
            yield from self._records.finish()


def text_cells(rows: Sequence[Sequence[Any]]) -> pl.DataFrame:
    columns = zip(*rows, strict=True)
    return pl.DataFrame({str(number): text_series(cells) for number, cells in enumerate(columns)})


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name} ({number})"
        names[name] = None
    return list(names)


def _with_clock(dates: pl.Series, clocks: pl.Series) -> pl.Series:
    """Join a date and a time of day that a table keeps in two columns."""
    date = pl.lit(dates).str.strip_chars().str.replace(r"[T ]00:00:00(\.0+)?$", "")
    clock = pl.lit(clocks).str.strip_chars()
    apart = clock.str.contains(r"^\d{1,2}:\d\d") & date.str.contains(r"^[^:]*\d[^\d:][^:]*$")
    return pl.select(pl.when(apart).then(date + " " + clock).otherwise(pl.lit(dates))).to_series()


def _as_json(columns: list[pl.Series]) -> pl.Series:
    """Each row's filled cells as a JSON object, with keys in order, as a record's would be."""
    columns = sorted(columns, key=lambda column: column.name)
    height, width = len(columns[0]), len(columns)
    # All the cells as one column: a Polars expression for each would cost 100 kB a column.
    owners = np.repeat(np.arange(width), height)
    cells = pl.DataFrame(
        {
            "key": pl.Series([f"{to_json(column.name)}:" for column in columns]).gather(owners),
            "is_json": pl.Series([column.dtype.is_nested() for column in columns]).gather(owners),
            "text": pl.concat(map(column_as_text, columns), rechunk=True),
        }
    )
    text = pl.col("text").str.strip_chars()
    is_bare = pl.col("is_json") | text.str.contains(_NUMBER) | text.is_in(["true", "false"])
    value = pl.when(is_bare).then(text).when(text != "").then(json_text(text))
    members = cells.select(pl.col("key") + value).to_series()
    by_row = members.gather(np.arange(width * height).reshape(width, height).T.ravel())
    return "{" + by_row.reshape((height, width)).arr.join(",", ignore_nulls=True) + "}"
