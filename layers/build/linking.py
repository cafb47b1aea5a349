"""The second step: resolve the names in a shard's files, where a change may have moved them."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import polars as pl
from msgspec.structs import replace

from opora.layers.build.manifest import Shard
from opora.layers.build.projects import open_project
from opora.layers.build.staged import scan, with_kept_rows, write_tables
from opora.layers.code.c2_symbol_relations import C2, Relation, relate_file
from opora.layers.code.c6_code_facts.layer import C6, CodeFact, state_facts
from opora.layers.core.ids import digest
from opora.layers.core.table import Table, Tables
from opora.layers.semantics.project import Project

log = logging.getLogger(__name__)


class Dependency(NamedTuple):
    path: str
    keys: str  # each between NULs, which no path or name holds


DEPENDENCIES = Table("dependencies", Dependency)


@dataclass(frozen=True)
class LinkJob:
    build_file: Path
    snapshot_id: str
    shard: Shard
    paths: frozenset[str]  # to link anew; the others keep their rows


def dependent_paths(folder: Path, shards: list[Shard], changed_keys: set[str]) -> set[str]:
    """The files whose links rested on something that has changed."""
    files = [folder / s.linked / f"{DEPENDENCIES.name}.parquet" for s in shards if s.linked]
    if not files or not changed_keys:
        return set()
    touched = pl.col("keys").str.contains_any([f"\0{key}\0" for key in changed_keys])
    return set(scan(files).filter(touched).select("path").collect()["path"])


def link_shard(job: LinkJob) -> Shard:
    folder = job.build_file.parent
    name = "linked-" + digest(job.snapshot_id, job.shard.extracted)
    if (folder / name).exists():
        return replace(job.shard, linked=name)

    with open_project(job.build_file, job.snapshot_id) as project:
        parsed = (path for path, state in job.shard.files.items() if state.language)
        tables = _link_files(project, [path for path in parsed if path in job.paths])
    kept = job.shard.files.keys() - job.paths
    write_tables(folder / name, with_kept_rows(tables, folder / job.shard.linked, kept))
    return replace(job.shard, linked=name)


def _link_files(project: Project, paths: list[str]) -> Tables:
    relations: list[Relation] = []
    facts: list[CodeFact] = []
    dependencies: list[tuple[str, str]] = []
    for path in paths:
        with project.tracking() as used:
            try:
                relations += relate_file(project, path)
                facts += state_facts(project, path)
            except Exception as error:  # no one file may stop the run
                log.warning("%s: its names were not resolved: %r", path, error)
        dependencies.append((path, "\0".join(["", *used, ""])))
    return {
        C2.name: C2.frame(relations),
        C6.name: C6.frame(facts),
        DEPENDENCIES.name: DEPENDENCIES.frame(dependencies),
    }
