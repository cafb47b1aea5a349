"""Reading and writing a build's Parquet files."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

import polars as pl

from opora.layers.build.manifest import Build
from opora.layers.core.table import Tables
from opora.layers.core.workspace import written_whole
from opora.layers.warehouse.tables import LAYERS

_PART_COLUMNS = ("ordinal", "part_id")


def write_tables(folder: Path, tables: Tables) -> None:
    with written_whole(folder) as draft:
        draft.mkdir()
        for name, frame in tables.items():
            ordered = (
                frame if frame["path"].is_sorted() else frame.sort("path", maintain_order=True)
            )
            staged = _with_parts(ordered) if name in LAYERS else ordered
            staged.write_parquet(draft / f"{name}.parquet", compression="lz4", statistics=False)


def with_kept_rows(fresh: Tables, before: Path, kept_paths: Collection[str]) -> Tables:
    """Add to each table the rows that an earlier folder holds for some files."""
    if not kept_paths:
        return fresh
    is_kept = pl.col("path").is_in(list(kept_paths))
    return {
        name: pl.concat([scan([before / f"{name}.parquet"]).filter(is_kept).collect(), frame])
        for name, frame in fresh.items()
    }


def scan(files: list[Path]) -> pl.LazyFrame:
    # No globbing: the folder is the user's, and may have brackets in its name.
    return pl.scan_parquet(files, glob=False).drop(_PART_COLUMNS, strict=False)


class StagedTables(Mapping[str, pl.DataFrame]):
    """A build's tables, each read when it is first asked for."""

    def __init__(self, folder: Path, build: Build) -> None:
        self._folder, self._build = folder, build
        self._frames = _frames_read(folder, build.snapshot_id)

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self._frames:
            files = self._build.table_files(self._folder, name)
            if not files:
                raise KeyError(name)
            self._frames[name] = scan(files).collect()
        return self._frames[name]

    def __iter__(self) -> Iterator[str]:
        folders = (self._folder / name for name in self._build.staged_folders())
        return iter({file.stem: None for folder in folders for file in sorted(folder.iterdir())})

    def __len__(self) -> int:
        return sum(1 for _ in self)


def forget_tables() -> None:
    _frames_read.cache_clear()


@lru_cache(maxsize=1)
def _frames_read(_folder: Path, _snapshot_id: str) -> dict[str, pl.DataFrame]:
    """Most layers read the same few tables, so a process keeps them between jobs."""
    return {}


def _with_parts(frame: pl.DataFrame) -> pl.DataFrame:
    """Name each file's rows by their content, so that the publisher can skip those it has."""
    # Polars' hash may change with its version. That costs some sharing, never a wrong row.
    numbered = frame.with_columns(ordinal=pl.int_range(pl.len(), dtype=pl.Int32).over("path"))
    hashed = numbered.with_columns(part_id=numbered.hash_rows())
    return hashed.with_columns(pl.col("part_id").bitwise_xor().over("path"))
