"""Reading and writing a build's Parquet files."""

import threading
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from opora.layers.build.manifest import Build, Subproject
from opora.layers.core import seals
from opora.layers.core.files import FILES
from opora.layers.core.reads import Read
from opora.layers.core.table import Tables

# A column of linked tables: the file whose linking gave the row, which is mostly its `path`.
OWNER = "linked_path"
# A table in each folder: the `layer` and `part_id` of every part that it offers the publisher.
PARTS = "parts"
_CONTENTS = "contents"
_PART_COLUMNS = pl.Schema({"ordinal": pl.Int32, "part_id": pl.UInt64})
# Most layers read the same few columns, so a process keeps this much of them between jobs.
CACHED_BYTES = 150_000_000
# Beyond that, a column stays once it has been read so often.
_READS_UNCACHED = 3
_BATCH_BYTES = 64_000_000


class Staged(NamedTuple):
    """One folder's rows of one table."""

    file: str
    columns: tuple[str, ...]
    first_path: str
    last_path: str
    size: int  # in bytes of memory
    is_in_parts: bool

    def may_hold(self, paths: Sequence[str]) -> bool:
        """Whether it may have rows for any of these paths, which are in order."""
        at = bisect_left(paths, self.first_path)
        return at < len(paths) and paths[at] <= self.last_path


def write_tables(
    folder: Path,
    tables: Tables,
    in_parts: Collection[str],
    beside: Mapping[str, object] | None = None,
) -> None:
    """The tables named `in_parts` are made ready to publish. Values `beside` them are saved."""
    parts = [pl.DataFrame(schema={"layer": pl.String, "part_id": pl.UInt64})]
    contents = {}
    with seals.sealed_folder(folder) as draft:
        for name, frame in tables.items():
            if not frame["path"].is_sorted():
                frame = frame.sort("path", maintain_order=True)
            columns = tuple(column for column in frame.columns if column != OWNER)
            first, last = (frame["path"][0], frame["path"][-1]) if len(frame) else ("", "")
            size = int(frame.estimated_size())
            contents[name] = Staged(f"{name}.parquet", columns, first, last, size, name in in_parts)
            if name in in_parts and frame.is_empty():
                frame = pl.Schema(frame.schema | _PART_COLUMNS).to_frame()
            elif name in in_parts:
                frame = with_parts(frame)
                parts.append(frame.select(layer=pl.lit(name), part_id=pl.col("part_id").unique()))
            _write(frame, draft / contents[name].file)
        _write(pl.concat(parts), draft / f"{PARTS}.parquet")
        for name, value in {_CONTENTS: contents, **(beside or {})}.items():
            seals.save(draft / name, value)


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
    tables = dict(fresh)
    for name, staged in _contents(before).items():
        if staged.last_path:  # most shards have no rows for half of the tables
            kept = scan([staged]).select(fresh[name].columns).filter(is_kept).collect()
            tables[name] = pl.concat([kept, fresh[name]]).sort(key, maintain_order=True)
    return tables


@lru_cache(maxsize=1 << 14)
def _contents(folder: Path) -> dict[str, Staged]:
    contents = seals.load(folder / _CONTENTS, dict[str, Staged])
    if contents is None:
        raise seals.DamagedError("missing or damaged", "Run this again.", where=folder)
    return {name: each._replace(file=f"{folder}/{each.file}") for name, each in contents.items()}


def scan(staged: Iterable[Staged]) -> pl.LazyFrame:
    # No globbing: the folder is the user's, and may have brackets in its name.
    return pl.scan_parquet([each.file for each in staged], glob=False)


class _Columns:
    """A cache of columns. Once it is full, those that it has stay.

    Dropping the oldest would keep nothing for the second pass over a table larger than the cache.
    """

    def __init__(self, topic: object = None) -> None:
        self.topic = topic
        self._kept: dict[tuple[tuple[Staged, ...], bytes], dict[str, pl.Series]] = defaultdict(dict)
        self._reads: Counter[tuple[Staged, str]] = Counter()
        self._size = 0.0
        self._lock = threading.Lock()

    def of(
        self, batch: tuple[Staged, ...], names: Sequence[str], own: pl.Expr | None
    ) -> pl.DataFrame:
        with self._lock:
            kept = self._kept[batch, b"" if own is None else own.meta.serialize()]
            lacking = [name for name in names if name not in kept]
            found = pl.DataFrame()
            if lacking:
                rows = scan(batch) if own is None else scan(batch).filter(own)
                found = rows.select(lacking).collect().rechunk()
            for column in found:
                self._reads[batch[0], column.name] += 1
                if (
                    self._size < CACHED_BYTES
                    or self._reads[batch[0], column.name] > _READS_UNCACHED
                ):
                    kept[column.name] = column
                    self._size += column.estimated_size()
        return pl.DataFrame([found[name] if name in lacking else kept[name] for name in names])


_columns = _Columns()


def forget_tables(unless_about: object = None) -> None:
    """Empty the cache, unless the last call named the same thing."""
    global _columns
    if unless_about is None or unless_about != _columns.topic:
        _columns = _Columns(unless_about)
        _contents.cache_clear()


class StagedTables(Mapping[str, pl.DataFrame]):
    """The tables in some staged folders, for the rows that are `own`. It records what is read."""

    def __init__(
        self,
        folders: Iterable[Path],
        own: pl.Expr | None = None,
        allowed: Collection[str] | None = None,
        is_read_once: bool = False,
    ) -> None:
        self._folders, self._is_own, self._allowed = list(folders), own, allowed
        self._is_read_once = is_read_once
        self.reads: dict[Read, None] = {}

    @cached_property
    def staged(self) -> dict[str, list[Staged]]:
        by_table: dict[str, list[Staged]] = {}
        for folder in self._folders:
            for name, each in _contents(folder).items():
                by_table.setdefault(name, []).append(each)
        return by_table

    def __getitem__(self, name: str) -> pl.DataFrame:
        return self.read(Read(name))

    def read(self, read: Read) -> pl.DataFrame:
        return read.joined(list(self.batches(read)))

    def batches(self, read: Read) -> Iterator[pl.DataFrame]:
        if self._allowed is not None and read.table not in self._allowed:
            raise KeyError(f"{read.table} is not among this layer's inputs in build/registry.py")
        self.reads[read] = None
        return map(read.of, self._batches(read))

    def _batches(self, read: Read) -> Iterator[pl.DataFrame]:
        """The columns that a read needs. A large table passes through memory in batches."""
        staged = self.staged[read.table]
        if read.where and (paths := read.where.paths) is not None:
            holding = [each for each in staged if each.may_hold(paths)] or staged[:1]
            # Unless they are few, it is better to share the columns that other reads have loaded.
            staged = holding if self._is_read_once or 4 * len(holding) < len(staged) else staged
        names = read.needed_columns or staged[0].columns
        batch, size = [], 0
        for each in staged:
            batch.append(each)
            size += each.size
            if size > _BATCH_BYTES or each is staged[-1]:
                cache = _Columns() if self._is_read_once else _columns
                yield cache.of(tuple(batch), names, self._is_own)
                batch, size = [], 0

    def own_rows(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows if self._is_own is None else rows.filter(self._is_own)

    def __contains__(self, name: object) -> bool:
        return name in self.staged

    def __iter__(self) -> Iterator[str]:
        return iter(self.staged)

    def __len__(self) -> int:
        return len(self.staged)


def rows_of(subproject: Subproject) -> pl.Expr | None:
    if not subproject.folders:
        return None
    is_inside = pl.any_horizontal(map(pl.col("path").str.starts_with, subproject.folders))
    return is_inside if subproject.is_inside else ~is_inside


class FinishedTables(StagedTables):
    """Those of a whole build, whose `files` tell of the faults in later steps too."""

    def __init__(self, folder: Path, build: Build) -> None:
        super().__init__((folder / name for name in build.input_folders()), is_read_once=True)
        self.staged[FILES.name] = [_contents(folder / build.files_folder)[FILES.name]]
