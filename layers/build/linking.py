"""The second step: resolve the names in a shard's files, where a change may have moved them."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from msgspec.structs import replace

from opora.layers.build.manifest import NEXT, Build, Shard, Subproject, read_build
from opora.layers.build.projects import Sources, checksums
from opora.layers.build.registry import Scope, layers_of
from opora.layers.build.staged import OWNER, StagedTables, scan, with_kept_rows, write_tables
from opora.layers.core import faults
from opora.layers.core.ids import digest
from opora.layers.core.seals import is_whole
from opora.layers.core.table import Key, Table, Tables
from opora.layers.semantics.project import Project

# The linker forgets what it has learnt once it has loaded so many bytes of facts, each of which
# comes to take about twenty. No row depends on what it remembers.
REMEMBERED_BYTES = 36_000_000
# A shard's files need much the same, so within one it holds on for longer.
_WITHIN_A_SHARD = 1.4


class Dependency(NamedTuple):
    path: str
    keys: list[Key]  # their checksums


DEPENDENCIES = Table("dependencies", Dependency)

_LINKED_LAYERS = {layer.table: layer.make for layer in layers_of(Scope.LINKS)}


@dataclass(frozen=True)
class LinkJob:
    folder: Path
    state: str  # of the linker and of every file
    shard: Shard
    paths: frozenset[str]  # to link anew; the others keep their rows


def dependent_paths(folder: Path, shards: list[Shard], changed_keys: Collection[str]) -> set[str]:
    """The files whose links rested on something that has changed."""
    linked = StagedTables(folder / shard.linked for shard in shards if shard.linked)
    if not changed_keys or not linked:
        return set()
    changed = pl.Series(checksums(changed_keys), dtype=pl.UInt64).implode()
    touched = pl.col("keys").list.eval(pl.element().is_in(changed)).list.any()
    rows = scan(linked.staged[DEPENDENCIES.name])
    return set(rows.filter(touched).select("path").collect()["path"])


def link_shard(job: LinkJob) -> Shard:
    name = "linked-" + digest(job.state, job.shard.extracted)
    if is_whole(job.folder / name):
        return replace(job.shard, linked=name, link_faults={})

    paths = [p for p, state in job.shard.files.items() if state.language and p in job.paths]
    with _IN_USE, faults.recording() as failed:
        tables = _link_files(_linker_for(job), paths)
    if failed:  # or the next build would take these rows for the right ones
        name = "linked-" + digest(name, *failed.items())
    kept = job.shard.files.keys() - job.paths
    whole = with_kept_rows(tables, job.folder / job.shard.linked, kept, key=OWNER)
    write_tables(job.folder / name, whole, in_parts=[table.name for table in _LINKED_LAYERS])
    return replace(job.shard, linked=name, link_faults=failed)


def _link_files(linker: "_Linker", paths: list[str]) -> Tables:
    rows: dict[Table, list[Any]] = {table: [] for table in (*_LINKED_LAYERS, DEPENDENCIES)}
    totals: dict[Table, list[int]] = {table: [0] for table in rows}  # after each file
    for path in paths:
        project = linker.project_for(path, starts_a_shard=path == paths[0])
        with project.tracking() as used:
            for table, make in _LINKED_LAYERS.items():
                with faults.confined(path, faults.NOT_LINKED):
                    rows[table] += make(project, path)
        rows[DEPENDENCIES].append((path, checksums(used)))
        for table, own in rows.items():
            totals[table].append(len(own))
    owners, numbers = pl.Series(OWNER, paths, pl.String), np.arange(len(paths))
    return {
        table.name: table.frame(own).with_columns(
            owners.gather(np.repeat(numbers, np.diff(totals[table])))
        )
        for table, own in rows.items()
    }


class _Linker:
    """A project learns as it is used, so a process keeps it between jobs, up to a limit."""

    def __init__(self, folder: Path, build: Build) -> None:
        self._project = Sources(folder, build).open_project(Project, Subproject())
        self._large_folder = ""

    def project_for(self, path: str, starts_a_shard: bool) -> Project:
        project, last_folder = self._project, self._large_folder
        self._large_folder = project.large_folder_of(path) or last_folder
        # Little that one large folder taught it serves the next, so that is the place to forget.
        has_moved_on = last_folder not in ("", self._large_folder)
        max_bytes = REMEMBERED_BYTES * (1 if starts_a_shard else _WITHIN_A_SHARD)
        if has_moved_on or project.loaded_bytes > max_bytes:
            project.forget()
        return project


# Inference is pure Python, so threads lose nothing by taking turns.
_IN_USE = threading.Lock()
_linkers: dict[tuple[Path, str], _Linker] = {}  # one at most


def _linker_for(job: LinkJob) -> _Linker:
    if (job.folder, job.state) not in _linkers:
        forget_linker()
        _linkers[job.folder, job.state] = _Linker(job.folder, read_build(job.folder / NEXT))
    return _linkers[job.folder, job.state]


def forget_linker() -> None:
    _linkers.clear()
