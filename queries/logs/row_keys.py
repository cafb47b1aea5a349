"""A question's key: a digest of what identifies it, and of its place among identical rows.

Stored runs are joined on these keys, so the recipe must never change. Labels and extra columns
are not part of it: a log that was labelled or rated afterwards holds the same questions.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from opora.layers.core.sql_files import SqlFolder, file_list
from opora.layers.warehouse.connections import Connection

sql = SqlFolder(__file__)

IDENTIFYING = ("id", "query", "repo", "conversation_id", "user", "role", "current_file")


class _ArrowStream:
    """Shows DuckDB a frame without pyarrow, which it would import for a Polars object."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._frame.__arrow_c_stream__(requested_schema)


class RowKeys:
    def __init__(self, db: Connection, scratch: Path) -> None:
        self._db, self._scratch = db, scratch
        self._repeats = scratch / "repeats.parquet"

    def contents(self, rows: pl.DataFrame) -> pl.Series:
        """Digests of the rows' text. Taken before masking, whose rules do change."""
        # Tidying removes control characters, so no field holds the separator.
        joined = pl.concat_str(pl.col(IDENTIFYING).fill_null(""), separator="\x1f")
        return self._digests(rows.select(text=joined))

    def count_repeats(self, shards: Iterator[pl.DataFrame]) -> None:
        """Number the identical rows of a whole log, given each row's position, content and time."""
        paths = []
        for number, shard in enumerate(shards):
            paths.append(self._scratch / f"identities-{number}.parquet")
            shard.write_parquet(paths[-1], compression="lz4")
        parameters = {"identities": file_list(paths), "repeats": str(self._repeats)}
        self._db.execute(sql("repeats"), parameters)

    def keys(self, shard: pl.DataFrame) -> pl.Series:
        within = pl.col("position").is_between(shard["position"][0], shard["position"][-1])
        repeats = pl.scan_parquet(self._repeats, glob=False).filter(within).collect()
        rows = shard.select("position", "content", "asked_at")
        rows = rows.join(repeats, on="position", how="left", maintain_order="left")
        parts = pl.col("content"), pl.col("asked_at").dt.epoch("us"), pl.col("earlier").fill_null(0)
        joined = pl.concat_str(parts, separator=":", ignore_nulls=True)
        return self._digests(rows.select(text=joined))

    def _digests(self, texts: pl.DataFrame) -> pl.Series:
        digests = self._db.from_arrow(_ArrowStream(texts)).select("md5(text)")
        return pl.DataFrame(digests).to_series().str.head(16)
