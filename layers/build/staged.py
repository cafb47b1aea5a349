"""Reading and writing a build's Parquet files."""

import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

import polars as pl

from opora.layers.build.manifest import Build, Subproject
from opora.layers.core.reads import Read
from opora.layers.core.seals import save, sealed_folder
from opora.layers.core.table import Tables

# A column of linked tables: the file whose linking gave the row, which is mostly its `path`.
OWNER = "linked_path"
# A table in each folder: the `layer` and `part_id` of every part that it offers the publisher.
PARTS = "parts"
_PART_COLUMNS = ("ordinal", "part_id")
# Most layers read the same few tables, so a process keeps this much of them between jobs.
CACHED_BYTES = 200_000_000
_BATCH_BYTES = 64_000_000
_STREAMED_SCANS = 6


def table_file(folder: Path, table: str) -> Path:
    return folder / f"{table}.parquet"


def write_tables(
    folder: Path,
    tables: Tables,
    in_parts: Collection[str],
    beside: Mapping[str, object] | None = None,
) -> None:
    """The tables named `in_parts` are made ready to publish. Values `beside` them are saved."""
    parts = [pl.DataFrame(schema={"layer": pl.String, "part_id": pl.UInt64})]
    with sealed_folder(folder) as draft:
        for name, frame in tables.items():
            if not frame["path"].is_sorted():
                frame = frame.sort("path", maintain_order=True)
            if name in in_parts:
                frame = with_parts(frame)
                parts.append(frame.select(layer=pl.lit(name), part_id=pl.col("part_id").unique()))
            _write(frame, table_file(draft, name))
        _write(pl.concat(parts), table_file(draft, PARTS))
        for name, value in (beside or {}).items():
            save(draft / name, value)


def _write(frame: pl.DataFrame, file: Path) -> None:
    frame.write_parquet(file, compression="lz4", statistics=False)


def with_parts(frame: pl.DataFrame) -> pl.DataFrame:
    """Name each file's rows by their content, so that the publisher can skip those it has."""
    # Polars' hash may change with its version. That costs some sharing, never a wrong row.
    numbered = frame.with_columns(ordinal=pl.int_range(pl.len(), dtype=pl.Int32).over("path"))
    hashed = numbered.with_columns(part_id=numbered.drop(OWNER, strict=False).hash_rows())
    return hashed.with_columns(pl.col("part_id").bitwise_xor().over("path"))


def with_kept_rows(fresh: Tables, before: Path, kept_paths: Collection[str], key: str) -> Tables:
    """Add to each table the rows that an earlier folder holds for some files."""
    if not kept_paths:
        return fresh
    is_kept = pl.col(key).is_in(pl.Series(list(kept_paths)).implode())
    tables = {}
    for name, frame in fresh.items():
        kept = read_file(table_file(before, name)).filter(is_kept)
        tables[name] = pl.concat([kept, frame]).sort(key, maintain_order=True)
    return tables


class _Cache:
    """The first files to be read stay. Putting out the oldest would fail every scan of more."""

    def __init__(self) -> None:
        self.frames: dict[tuple[Path, int], pl.DataFrame] = {}
        self.size = 0.0
        self.lock = threading.Lock()
        self.topic: object = None


_cache = _Cache()


def read_file(file: Path) -> pl.DataFrame:
    key = file, file.stat().st_ctime_ns
    if (frame := _cache.frames.get(key)) is None:
        # No globbing: the folder is the user's, and may have brackets in its name.
        frame = pl.scan_parquet(file, glob=False).drop(_PART_COLUMNS, strict=False).collect()
        with _cache.lock:
            if _cache.size < CACHED_BYTES:
                _cache.frames[key] = frame
                _cache.size += frame.estimated_size()
    return frame


def forget_tables(unless_about: object = None) -> None:
    """Empty the cache, unless the last call named the same thing."""
    with _cache.lock:
        if unless_about is None or unless_about != _cache.topic:
            _cache.frames, _cache.size, _cache.topic = {}, 0, unless_about


class StagedTables(Mapping[str, pl.DataFrame]):
    """The tables in some staged folders, for the rows that are `own`. It records what is read."""

    def __init__(
        self,
        folders: Iterable[Path],
        own: pl.Expr | None = None,
        allowed: Collection[str] | None = None,
    ) -> None:
        self._folders, self._is_own, self._allowed = list(folders), own, allowed
        self._files: dict[str, list[Path]] = {}
        self._spans: dict[Path, tuple[str, str]] = {}  # a file's first and last path
        self._kept: dict[str, pl.DataFrame] = {}
        self._scans: Counter[str] = Counter()
        self.reads: dict[Read, None] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self.read(Read(name))

    def read(self, read: Read) -> pl.DataFrame:
        if self._allowed is not None and read.table not in self._allowed:
            raise KeyError(f"{read.table} is not among this layer's inputs in build/registry.py")
        if not self.files(read.table):
            raise KeyError(read.table)
        self.reads[read] = None
        paths = read.where and read.where.paths
        if paths and len(paths) == 1:
            batches = self._batches(self._files_with(read.table, paths[0]))
        else:
            batches = self._table(read)
        return read.joined([read.of(rows) for rows in batches])

    def batches(self, table: str) -> Iterator[pl.DataFrame]:
        self.reads[Read(table)] = None
        return self._batches(self.files(table))

    def _table(self, read: Read) -> Iterator[pl.DataFrame]:
        """A large table passes through memory in batches, unless it is wanted whole or often."""
        self._scans[read.table] += 1
        if read.table in self._kept:
            yield self._kept[read.table]
            return
        is_kept = read == Read(read.table) or self._scans[read.table] > _STREAMED_SCANS
        kept: list[pl.DataFrame] = []
        for number, rows in enumerate(self._batches(self.files(read.table))):
            kept = [*kept, rows] if is_kept or not number else []
            yield rows
        if kept:
            self._kept[read.table] = pl.concat(kept)

    def _batches(self, files: list[Path]) -> Iterator[pl.DataFrame]:
        batch, size = [], 0.0
        for file in files:
            batch.append(read_file(file))
            size += batch[-1].estimated_size()
            if size > _BATCH_BYTES or file is files[-1]:
                yield self.own_rows(pl.concat(batch).drop(OWNER, strict=False))
                batch, size = [], 0

    def _files_with(self, table: str, path: str) -> list[Path]:
        files = self.files(table)
        for file in files:
            if file not in self._spans:
                paths = pl.scan_parquet(file, glob=False).select("path").collect()["path"]
                self._spans[file] = (paths[0], paths[-1]) if len(paths) else ("", "")
        return [f for f in files if self._spans[f][0] <= path <= self._spans[f][1]] or files[:1]

    def own_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows if self._is_own is None else rows.filter(self._is_own)

    def files(self, table: str) -> list[Path]:
        if table not in self._files:
            files = (table_file(folder, table) for folder in self._folders)
            self._files[table] = [file for file in files if file.exists()]
        return self._files[table]

    def __iter__(self) -> Iterator[str]:
        files = (file for folder in self._folders for file in sorted(folder.glob("*.parquet")))
        return iter({file.stem: None for file in files if file.stem != PARTS})

    def __len__(self) -> int:
        return sum(1 for _ in self)


def rows_of(subproject: Subproject) -> pl.Expr | None:
    if not subproject.folders:
        return None
    is_inside = pl.any_horizontal(map(pl.col("path").str.starts_with, subproject.folders))
    return is_inside if subproject.is_inside else ~is_inside


class FinishedTables(StagedTables):
    """Those of a whole build, whose `files` tell of the faults in later steps too."""

    def __init__(self, folder: Path, build: Build) -> None:
        super().__init__(folder / name for name in build.input_folders())
        self._files["files"] = [table_file(folder / build.files_folder, "files")]
