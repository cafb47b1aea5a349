"""A build as the linker sees it."""

import threading
from functools import lru_cache
from pathlib import Path

import polars as pl

from opora.layers.code.c0_source_chunks import C0
from opora.layers.indexing.build import Build, read_build
from opora.layers.indexing.facts_cache import FactsCache
from opora.layers.indexing.staged import StagedTables, scan
from opora.layers.linking.project import Project

# A project learns as it is used, so a worker keeps its own from one task to the next.
_worker = threading.local()


def open_project(build_file: Path) -> tuple[Build, Project]:
    build = read_build(build_file)
    key = (build_file.parent, build.snapshot_id)
    if getattr(_worker, "key", None) != key:
        _worker.key, _worker.project, _worker.frames = key, _project(build_file.parent, build), {}
    return build, _worker.project


def open_tables(build_file: Path) -> tuple[Build, Project, StagedTables]:
    """For a build that is linked. Most layers read the same few tables, so those are kept too."""
    build, project = open_project(build_file)
    return build, project, StagedTables(build_file.parent, build, _worker.frames)


def forget_project() -> None:
    _worker.__dict__.clear()


def _project(folder: Path, build: Build) -> Project:
    files = build.files()
    extracted_in = {path: shard.extracted for shard in build.shards for path in shard.files}
    cache = FactsCache(folder, build.version)

    @lru_cache(maxsize=4)
    def chunks(extracted: str) -> pl.DataFrame:
        return scan([folder / extracted / f"{C0.name}.parquet"]).select("path", "text").collect()

    def read_text(path: str) -> str:
        if path not in extracted_in:
            return ""
        return "\n".join(chunks(extracted_in[path]).filter(pl.col("path") == path)["text"])

    languages = {path: state.language for path, state in files.items()}
    return Project(build.repo, languages, lambda path: cache.get(files.get(path)), read_text)
