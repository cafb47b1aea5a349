"""A build as the linker sees it."""

import threading
from functools import lru_cache
from pathlib import Path

import polars as pl

from opora.layers.code.c0_source_chunks import C0
from opora.layers.indexing.build import Build, FileState, read_build
from opora.layers.indexing.facts_cache import FactsCache
from opora.layers.indexing.staged import StagedTables, scan
from opora.layers.languages.facts import FileFacts
from opora.layers.linking.project import Project

# A project learns as it is used, so a worker keeps its own from one task to the next.
_worker = threading.local()


def keep_facts(version: str, state: FileState, facts: FileFacts) -> None:
    """Whoever parses a file is likely to link it too, and need not read it back."""
    vars(_worker).setdefault("parsed", {})[version, state.content_id] = facts


def open_project(build_file: Path, snapshot_id: str) -> Project:
    key = (build_file.parent, snapshot_id)
    if getattr(_worker, "key", None) != key:
        _worker.project = _project(build_file, vars(_worker).pop("parsed", {}))
        _worker.key, _worker.frames = key, {}
    project: Project = _worker.project
    return project


def open_tables(build_file: Path) -> tuple[Build, Project, StagedTables]:
    """For a build that is linked. Most layers read the same few tables, so those are kept too."""
    build = read_build(build_file)
    project = open_project(build_file, build.snapshot_id)
    return build, project, StagedTables(build_file.parent, build, _worker.frames)


def forget_project() -> None:
    vars(_worker).clear()


def _project(build_file: Path, parsed: dict[tuple[str, str], FileFacts]) -> Project:
    folder, build = build_file.parent, read_build(build_file)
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

    def load_facts(path: str) -> FileFacts | None:
        state = files[path]
        return parsed.get((build.version, state.content_id)) or cache.get(state)

    languages = {path: state.language for path, state in files.items()}
    return Project(build.repo, languages, load_facts, read_text)
