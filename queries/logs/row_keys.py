"""A question's key: a digest of what identifies it, and of its place among identical rows.

Stored runs are joined on these keys, so the recipe must never change. Labels and extra columns
are not part of it: a log that was labelled or rated afterwards holds the same questions.
"""

import glob
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

IDENTIFYING = ("id", "query", "repo", "conversation_id", "user", "role", "current_file")
MEMORY_LIMIT = "400MB"


class _ArrowStream:
    """Shows DuckDB a frame without pyarrow, which it would import for a Polars object."""

    def __init__(self, frame: pl.DataFrame) -> None:
        self._frame = frame

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any:
        return self._frame.__arrow_c_stream__(requested_schema)


class RowKeys:
    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path) -> None:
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
            paths.append(str(self._scratch / f"identities-{number}.parquet"))
            with Path(paths[-1]).open("wb") as file:
                shard.select("position", "content", "asked_at").write_parquet(
                    file, compression="lz4"
                )
        query = (files("opora.queries.logs") / "sql" / "repeats.sql").read_text(encoding="utf-8")
        identities = list(map(glob.escape, paths))
        self._db.execute(query, {"identities": identities, "repeats": str(self._repeats)})

    def keys(self, shard: pl.DataFrame) -> pl.Series:
        within = pl.col("position").is_between(shard["position"][0], shard["position"][-1])
        repeats = pl.scan_parquet(self._repeats, glob=False).filter(within).collect()
        rows = shard.select("position", "content", "asked_at")
        rows = rows.join(repeats, on="position", how="left", maintain_order="left")
        parts = pl.col("content"), pl.col("asked_at").dt.epoch("us"), pl.col("earlier").fill_null(0)
        joined = pl.concat_str(parts, separator=":", ignore_nulls=True)
        return self._digests(rows.select(text=joined))

    def _digests(self, texts: pl.DataFrame) -> pl.Series:
        digests = self._db.from_arrow(_ArrowStream(texts)).select("md5(text)[:16]")
        return pl.DataFrame(digests).to_series()


@contextmanager
def open_row_keys(scratch: Path) -> Iterator[RowKeys]:
    config: dict[str, Any] = {
        "memory_limit": MEMORY_LIMIT,
        "temp_directory": str(scratch / "spill"),
        # Each thread needs its share of the memory limit, however many cores there are.
        "threads": 2,
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    with duckdb.connect(config=config) as db:
        db.execute("SET enable_progress_bar = false")
        yield RowKeys(db, scratch)
