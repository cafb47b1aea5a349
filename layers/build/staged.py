"""Reading and writing a build's Parquet files."""

import threading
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
                frame = _with_parts(frame)
                parts.append(frame.select(layer=pl.lit(name), part_id=pl.col("part_id").unique()))
            _write(frame, table_file(draft, name))
        _write(pl.concat(parts), table_file(draft, PARTS))
        for name, value in (beside or {}).items():
            save(draft / name, value)


def _write(frame: pl.DataFrame, file: Path) -> None:
    frame.write_parquet(file, compression="lz4", statistics=False)


def _with_parts(frame: pl.DataFrame) -> pl.DataFrame:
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
    """The tables in some staged folders, as far as a subproject goes. It records what is read."""

    def __init__(
        self,
        folders: Iterable[Path],
        subproject: Subproject | None = None,
        allowed: Collection[str] | None = None,
    ) -> None:
        self._folders, self._allowed = list(folders), allowed
        self._is_own = None
        if subproject and subproject.folders:
            is_inside = pl.any_horizontal(map(pl.col("path").str.starts_with, subproject.folders))
            self._is_own = is_inside == subproject.is_inside
        self._whole: dict[str, pl.DataFrame] = {}
        self.reads: dict[Read, None] = {}

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._whole:
            self._whole[name] = self.read(Read(name))
        return self._whole[name]

    def read(self, read: Read) -> pl.DataFrame:
        if self._allowed is not None and read.table not in self._allowed:
            raise KeyError(f"{read.table} is not among this layer's inputs in build/registry.py")
        if not (pieces := self.pieces(read)):
            raise KeyError(read.table)
        self.reads[read] = None
        return pl.concat(pieces)

    def pieces(self, read: Read) -> list[pl.DataFrame]:
        """What a read finds, a few folders at a time: the rest need not be in memory at once."""
        found, batch, size = [], [], 0.0
        files = self.files(read.table)
        for file in files:
            batch.append(read_file(file).drop(OWNER, strict=False))
            size += batch[-1].estimated_size()
            if size > CACHED_BYTES / 4 or file is files[-1]:
                found.append(read.of(self.own_rows(pl.concat(batch))))
                batch, size = [], 0
        return found

    def own_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows if self._is_own is None else rows.filter(self._is_own)

    def files(self, table: str) -> list[Path]:
        files = (table_file(folder, table) for folder in self._folders)
        return [file for file in files if file.exists()]

    def __iter__(self) -> Iterator[str]:
        files = (file for folder in self._folders for file in sorted(folder.glob("*.parquet")))
        return iter({file.stem: None for file in files if file.stem != PARTS})

    def __len__(self) -> int:
        return sum(1 for _ in self)


class FinishedTables(StagedTables):
    """Those of a whole build, whose `files` tell of the faults in later steps too."""

    def __init__(self, folder: Path, build: Build) -> None:
        super().__init__(folder / name for name in build.input_folders())
        self._files = table_file(folder / build.files_folder, "files")

    def files(self, table: str) -> list[Path]:
        return [self._files] if table == "files" else super().files(table)
