"""Each format's shape of a row, and its writer, which takes batches and holds none of them."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl
import polars.selectors as cs

from opora.layers.core.frames import json_text
from opora.layers.core.sql_files import file_list, quoted
from opora.layers.warehouse.connections import connect
from opora.queries.analytics.cells import FORMULA_STARTS
from opora.queries.analytics.export import tuning
from opora.queries.analytics.export.request import Format

Append = Callable[[pl.DataFrame], object]

# A reader holds a whole row group, and the contexts make rows large.
ROW_GROUP_ROWS = 8_192


class FileFormat(NamedTuple):
    shape: Callable[[pl.DataFrame], pl.DataFrame]
    writer: Callable[[Path], AbstractContextManager[Append]]


@contextmanager
def _parquet_writer(file: Path) -> Iterator[Append]:
    # Polars cannot append to a Parquet file, so batches wait on disk and DuckDB joins them.
    with TemporaryDirectory(prefix="opora-") as folder:
        pieces: list[Path] = []

        def append(batch: pl.DataFrame) -> None:
            pieces.append(Path(folder, f"{len(pieces)}.parquet"))
            batch.write_parquet(pieces[-1], compression="lz4", statistics=False)

        yield append
        options = f"FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE {ROW_GROUP_ROWS}"
        with connect(Path(folder, "spill")) as db:
            db.execute("SET threads = 1")
            db.execute(
                f"COPY (FROM read_parquet(?)) TO {quoted(file)} ({options})", [file_list(pieces)]
            )


@contextmanager
def _jsonl_writer(file: Path) -> Iterator[Append]:
    with file.open("wb") as stream:
        yield lambda batch: batch.write_ndjson(stream)


@contextmanager
def _csv_writer(file: Path) -> Iterator[Append]:
    with file.open("wb") as stream:
        yield lambda batch: batch.write_csv(stream, include_header=stream.tell() == 0)


def _as_records(batch: pl.DataFrame) -> pl.DataFrame:
    return batch.with_columns(pl.col("asked_at").dt.strftime("%Y-%m-%dT%H:%M:%S%.fZ"))


def _as_cells(batch: pl.DataFrame) -> pl.DataFrame:
    lists = [name for name, kind in batch.schema.items() if isinstance(kind, pl.List)]
    as_json = {name: json_text(pl.col(name)) for name in lists}
    return _as_records(batch).with_columns(_as_text_cells(cs.string()), **as_json)


def _as_text_cells(texts: pl.Expr) -> pl.Expr:
    formula_start = "|".join(map(pl.escape_regex, FORMULA_STARTS))
    return texts.str.replace(f"^(?:{formula_start})", "'$0")


FORMATS: dict[Format, FileFormat] = {
    "parquet": FileFormat(lambda batch: batch, _parquet_writer),
    "jsonl": FileFormat(_as_records, _jsonl_writer),
    "csv": FileFormat(_as_cells, _csv_writer),
    "chat": FileFormat(lambda batch: tuning.as_chats(_as_records(batch)), _jsonl_writer),
    "yandex": FileFormat(tuning.as_yandex, _jsonl_writer),
    "ragas": FileFormat(tuning.as_ragas, _jsonl_writer),
}
