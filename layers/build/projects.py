"""A build as the linker sees it. It learns as it is used, so a process keeps it between jobs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import polars as pl

from opora.layers.build.facts_cache import FactsCache
from opora.layers.build.manifest import FileState, read_build
from opora.layers.build.staged import scan
from opora.layers.code.c0_source_chunks import C0
from opora.layers.semantics.project import Project
from opora.layers.syntax.facts import FileFacts

# Inference is pure Python, so threads lose nothing by taking turns.
_IN_USE = threading.Lock()
_parsed: dict[tuple[str, str], FileFacts] = {}  # since the last project was opened


def keep_facts(version: str, state: FileState, facts: FileFacts) -> None:
    """Whoever parses a file is likely to link it too, and need not read it back."""
    _parsed[version, state.content_id] = facts


@contextmanager
def open_project(build_file: Path, snapshot_id: str) -> Iterator[Project]:
    with _IN_USE:
        yield _project(build_file, snapshot_id)


def forget_project() -> None:
    _parsed.clear()
    _project.cache_clear()


@lru_cache(maxsize=1)
def _project(build_file: Path, _snapshot_id: str) -> Project:
    parsed = _parsed.copy()
    _parsed.clear()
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
