"""The third step: the layers that rest on many files.

Each folder of such a layer holds a record of what was read to make it. The next build puts the
same reads to the changed files' old and new rows, which takes time in proportion to the change,
and keeps the layer if they find the same.
"""

import gc
from dataclasses import dataclass
from inspect import signature
from pathlib import Path

import polars as pl
from msgspec import Struct

from opora.layers.build.difference import Difference
from opora.layers.build.manifest import NEXT, Build, Derived, Subproject, read_build
from opora.layers.build.projects import Sources, checksums
from opora.layers.build.registry import DERIVED, FILES
from opora.layers.build.staged import StagedTables, forget_tables, rows_of, write_tables
from opora.layers.build.subprojects import shard_folders, shards_of
from opora.layers.core import faults, seals
from opora.layers.core.ids import digest
from opora.layers.core.reads import Read, read
from opora.layers.semantics.watching import WatchedProject

RECORD = "record"


class _Record(Struct):
    """All that a layer's rows depended on."""

    reads: list[Read]
    keys: list[int]  # checksums of the linker's keys
    coverage_id: str | None  # None where the layer takes no coverage file


@dataclass(frozen=True)
class Change:
    """What sets a build apart from the one before."""

    gone: list[str]  # staged folders
    come: list[str]
    keys: list[int]  # checksums


@dataclass(frozen=True)
class LayerJob:
    folder: Path
    layer: str
    subproject: Subproject
    inputs: list[Derived]
    before: Derived | None  # of the same version, and without faults
    change: Change
    coverage: Path | None
    coverage_id: str


def derive_layer(job: LayerJob) -> Derived:
    if job.before and _still_holds(job, job.before):
        return job.before
    build = read_build(job.folder / NEXT)
    forget_tables(unless_about=(job.folder, build.content_id, job.subproject))
    rows, record = DERIVED[job.layer].table.frame(), None
    loss = f"{faults.NOT_DERIVED}: {job.layer}"
    with faults.recording() as all_failed, faults.confined(faults.ANY_FILE, loss):
        rows, record = _derive(job, build)
    failed = _own_faults(all_failed, job.subproject, build)
    inputs = (*build.input_folders(), *(each.folder for each in job.inputs), job.coverage_id)
    state = digest(build.versions.derived[job.layer], job.subproject, *inputs, *failed.items())
    name = f"{job.layer}-{state}"
    write_tables(job.folder / name, {job.layer: rows}, [job.layer], beside={RECORD: record})
    if build.large_folders:
        gc.collect()  # a worker's collector is off, and layers' caches refer to themselves
    return Derived(job.layer, job.subproject, name, failed)


def _own_faults(failed: faults.Faults, subproject: Subproject, build: Build) -> faults.Faults:
    """Those of the subproject's files. A fault outside any file goes to its first parsed one."""
    if reason := failed.pop(faults.ANY_FILE, None):
        files = {path: state for path, state in build.files().items() if subproject.has(path)}
        for first in sorted(files, key=lambda path: not files[path].language)[:1]:
            failed[first] = reason
    return {path: why for path, why in sorted(failed.items()) if subproject.has(path)}


def _still_holds(job: LayerJob, before: Derived) -> bool:
    record = seals.load(job.folder / before.folder / RECORD, _Record)
    if record is None or record.coverage_id not in (None, job.coverage_id):
        return False
    if not set(job.change.keys).isdisjoint(record.keys):
        return False
    difference = Difference(job.folder, job.change.gone, job.change.come)
    try:
        return all(
            difference.leaves_alone(
                table,
                (each for each in record.reads if each.table == table),
                set(filter(job.subproject.has, difference.paths(table))),
            )
            for table in dict.fromkeys(each.table for each in record.reads)
        )
    except pl.exceptions.PolarsError:
        return False  # an upgrade has changed an input's columns


def _derive(job: LayerJob, build: Build) -> tuple[pl.DataFrame, _Record]:
    layer = DERIVED[job.layer]
    folders = shard_folders(job.folder, shards_of(job.subproject, build.shards))
    folders += [job.folder / each.folder for each in job.inputs]
    tables = StagedTables(folders, rows_of(job.subproject), allowed=layer.inputs)
    parameters = signature(layer.make).parameters
    arguments = {"coverage": job.coverage} if "coverage" in parameters else {}
    keys: set[str] = set()
    if "project" in parameters:
        read(tables, FILES, "path", "language", "reason")  # a project lists them unrecorded
        # A fresh one: a remembered answer would hide which files it came from.
        project = Sources(job.folder, build).open_project(WatchedProject, job.subproject)
        with project.tracking() as keys:
            rows = layer.make(tables=tables, project=project, **arguments)
        project.forget()
    else:
        rows = layer.make(tables=tables, **arguments)
    coverage_id = job.coverage_id if arguments else None
    record = _Record(list(tables.reads), checksums(keys), coverage_id)
    return tables.own_rows(layer.table.conform(rows)), record


def stage_files(folder: Path, build: Build) -> str:
    """Stage `files` as it is published, with the faults of every step. Returns its folder."""
    failed = build.faults()
    extracted = [shard.extracted for shard in build.shards]
    name = f"{FILES}-" + digest(*extracted, *sorted(failed.items()))
    if not seals.is_whole(folder / name):
        fault = pl.col("path").replace_strict(failed, default=None, return_dtype=pl.String)
        files = StagedTables(folder / each for each in extracted)[FILES].with_columns(
            status=pl.when(fault.is_null()).then("status").otherwise(pl.lit("partial")),
            reason=pl.coalesce(fault + "; " + pl.col("reason"), fault, "reason"),
        )
        write_tables(folder / name, {FILES: files}, in_parts=[FILES])
    return name
