"""Parquet, a slice at a time."""

from functools import partial
from typing import IO

import polars as pl

from opora.layers.core.errors import InputError
from opora.queries.logs.batch import Reading
from opora.queries.logs.decoding import MARK_ERRORS
from opora.queries.logs.files import OpenLog
from opora.queries.logs.tables import TableReader
from opora.queries.logs.values import to_json

SLICE_ROWS = 25_000
EXPORT_SLICE_ROWS = 500  # a trace holds whole prompts and answers, and becomes Python objects


def read_parquet(log: OpenLog) -> Reading:
    with log.on_disk() as file:
        try:
            yield from _read(file, log)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            what = f"not a readable Parquet file ({str(error).splitlines()[0]})"
            raise InputError(what, "Export it again.", log.name) from None


def _read(file: IO[bytes], log: OpenLog) -> Reading:
    scan = pl.scan_parquet(file)
    table = TableReader(scan.collect_schema().names(), log, log.name)
    scan = scan.with_columns(pl.col(pl.Duration).dt.to_string())
    first = 1
    size = EXPORT_SLICE_ROWS if table.reads_records else SLICE_ROWS
    for cells in scan.collect_batches(chunk_size=size):
        # Hive and Impala store text as bytes.
        cells = cells.with_columns(_decoded(cell) for cell in cells if cell.dtype == pl.Binary)
        yield from table.read(range(first, first + len(cells)), cells, partial(_raw, cells))
        first += len(cells)
    yield from table.finish()


def _decoded(column: pl.Series) -> pl.Series:
    texts = [None if value is None else value.decode("utf-8", MARK_ERRORS) for value in column]
    return pl.Series(column.name, texts, dtype=pl.String)


def _raw(cells: pl.DataFrame, index: int) -> str:
    return to_json(cells.row(index, named=True))
