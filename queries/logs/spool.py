"""Rows on their way to disk, so that memory holds one shard at most."""

from collections import Counter
from pathlib import Path

import polars as pl

from opora.queries.logs.batch import BATCH_ROWS, Unused
from opora.queries.logs.redaction import masked_raw

# Rows with whole answers in their extra columns would make a full shard gigabytes large.
MAX_PART_BYTES = 128 * 2**20
UNUSED_SCHEMA = pl.Schema(
    {
        "kind": pl.String,
        "source": pl.String,
        "line": pl.Int64,
        "reason": pl.String,
        "raw": pl.String,
    }
)


class Spool:
    """Writes frames out as numbered Arrow files of `part_rows` rows."""

    def __init__(self, stem: Path, part_rows: int) -> None:
        self._stem, self._part_rows = stem, part_rows
        self._parts: list[pl.LazyFrame] = []
        self._held: list[pl.DataFrame] = []
        self._rows = self._bytes = 0

    def add(self, frame: pl.DataFrame) -> None:
        while len(frame):
            room = self._part_rows - self._rows
            head, frame = frame[:room], frame[room:]
            self._held.append(head)
            self._rows += len(head)
            self._bytes += int(head.estimated_size())
            if self._rows == self._part_rows or self._bytes > MAX_PART_BYTES:
                self._write()

    def parts(self) -> list[pl.LazyFrame]:
        """All that was added, in order."""
        if self._held:
            self._write()
        return self._parts

    def _write(self) -> None:
        path = self._stem.with_name(f"{self._stem.name}-{len(self._parts)}.arrow")
        rows = pl.concat(self._held)
        # A log has few of the fields, and an empty column of text would take 16 bytes a row.
        empty = {c.name: c.dtype for c in rows if c.null_count() == len(c)}
        rows.drop(empty).write_ipc(path)
        part = pl.scan_ipc(path, glob=False, hive_partitioning=False)
        restored = (pl.lit(None, dtype).alias(name) for name, dtype in empty.items())
        self._parts.append(part.with_columns(restored).select(rows.columns))
        self._held, self._rows, self._bytes = [], 0, 0


class UnusedRows:
    """The rejects and skips of a log."""

    def __init__(self, scratch: Path) -> None:
        self.counts: Counter[str] = Counter()
        self.skip_reasons: Counter[str] = Counter()
        self.examples: dict[str, tuple[str, Unused]] = {}
        self._spool = Spool(scratch / "unused", BATCH_ROWS)
        self._held: list[tuple[str, str, int | None, str, str]] = []

    def add(self, source: str, row: Unused) -> None:
        self.counts[row.kind] += 1
        if row.kind == "skip":
            self.skip_reasons[row.reason] += 1
        self.examples.setdefault(row.kind, (source, row))
        self._held.append((row.kind, source, row.line, row.reason, masked_raw(row.raw)))
        if len(self._held) >= BATCH_ROWS:
            self._flush()

    def write(self, path: Path) -> Path:
        self._flush()
        if parts := self._spool.parts():
            pl.concat(parts).sink_parquet(path)
        else:
            UNUSED_SCHEMA.to_frame().write_parquet(path)
        return path

    def _flush(self) -> None:
        rows = pl.DataFrame(self._held, UNUSED_SCHEMA, orient="row")
        self._spool.add(rows.sort("source", "line", maintain_order=True))
        self._held = []
