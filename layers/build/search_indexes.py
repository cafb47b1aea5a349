"""A snapshot's search index, from its staged tables or else from the warehouse."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import polars as pl

from opora.layers.build.difference import Difference
from opora.layers.build.manifest import LATEST, Build, Predecessor, read_build
from opora.layers.build.registry import FILES, TERMS
from opora.layers.build.search_folders import SEGMENTS, is_ready, search_folder, search_version
from opora.layers.build.staged import FinishedTables, StagedTables, forget_tables
from opora.layers.core.ids import digest
from opora.layers.core.seals import is_whole, save, sealed_folder
from opora.layers.core.table import Tables
from opora.layers.core.workspace import Workspace, delete
from opora.layers.search.building import Earlier, write_search_index
from opora.layers.search.segments import write_segment
from opora.layers.search.terms import count_terms

log = logging.getLogger(__name__)

# On average, and more where that would make too many segments: a reader keeps each one open.
FILES_PER_SEGMENT = 512
MAX_SEGMENTS = 64


@dataclass(frozen=True)
class SegmentJob:
    staged: list[Path]
    first_path: str
    last_path: str
    target: Path


@dataclass(frozen=True)
class SearchIndexJob:
    workspace: Workspace
    repo: str
    earlier: Predecessor | None


def segment_jobs(workspace: Workspace, build: Build) -> list[SegmentJob]:
    """For all of a build's segments, in order. They need only the extracted rows."""
    files, folder = build.files(), workspace.build_folder(build.repo)
    versions = search_version(workspace), build.versions.extracted, build.versions.terms
    spans = [
        (s.extracted, next(iter(s.files)), next(reversed(s.files))) for s in build.shards if s.files
    ]
    jobs = []
    for paths in _runs(list(files)):
        first, last = (paths[0], paths[-1]) if paths else ("", "")
        staged = [name for name, start, end in spans if start <= last and first <= end]
        name = "segment-" + digest(*versions, *(f"{p}\0{files[p].content_id}" for p in paths))
        folders = [folder / each for each in staged or [build.shards[0].extracted]]
        jobs.append(SegmentJob(folders, first, last, workspace.search_indexes(build.repo) / name))
    return jobs


def _runs(paths: list[str]) -> list[list[str]]:
    """A path's own checksum says whether it starts a run, so other files' changes move no start."""
    spacing = FILES_PER_SEGMENT
    while spacing * MAX_SEGMENTS < len(paths):
        spacing *= 2
    starts = [at for at, path in enumerate(paths) if at and not crc32(path.encode()) % spacing]
    return [paths[start:stop] for start, stop in pairwise([0, *starts, len(paths)])]


def index_segment(job: SegmentJob) -> None:
    tables = StagedTables(job.staged, _between(job.first_path, job.last_path), is_read_once=True)
    with sealed_folder(job.target) as draft:
        write_segment(tables, tables[TERMS], draft)


def _between(first_path: str, last_path: str) -> pl.Expr:
    return pl.col("path").is_between(pl.lit(first_path), pl.lit(last_path))


def index_for_search(job: SearchIndexJob) -> None:
    folder = job.workspace.build_folder(job.repo)
    build = read_build(folder / LATEST)
    forget_tables()  # the derived layers' columns, whose memory this needs
    segments = segment_jobs(job.workspace, build)
    for segment in segments:
        if not is_whole(segment.target):
            index_segment(segment)
    target = search_folder(job.workspace, job.repo, build.snapshot_id)
    tables = FinishedTables(folder, build)
    _write(tables, [segment.target for segment in segments], target, _earlier(job, build))
    forget_tables()


def _earlier(job: SearchIndexJob, build: Build) -> Earlier | None:
    """The index of the build before, if it is still there."""
    if not job.earlier or job.earlier.snapshot_id == build.snapshot_id:
        return None
    index = search_folder(job.workspace, job.repo, job.earlier.snapshot_id)
    folder = job.workspace.build_folder(job.repo)
    in_steps = Difference(folder, job.earlier.input_folders, build.input_folders())
    in_files = Difference(folder, [job.earlier.files_folder], [build.files_folder])

    def changed_paths(table: str) -> frozenset[str]:
        return (in_files if table == FILES else in_steps).paths(table)

    return Earlier(index, changed_paths) if is_whole(index) else None


def restore_search_index(workspace: Workspace, snapshot_id: str, target: Path) -> None:
    from opora.layers.warehouse.connections import sql
    from opora.layers.warehouse.reader import open_warehouse
    from opora.layers.warehouse.tables import LAYERS

    log.info("Rebuilding the search index of snapshot %s.", snapshot_id)
    with open_warehouse(workspace.warehouse) as db:
        tables = {
            name: table.conform(
                pl.DataFrame(
                    db.sql(sql("snapshot_layer", layer=name), params={"snapshot": snapshot_id})
                )
            )
            for name, table in LAYERS.items()
        }
    segments = []
    for paths in _runs(tables[FILES]["path"].to_list()):
        segments.append(target.with_name("segment-" + digest(target.name, *paths[:1])))
        is_own = _between(paths[0], paths[-1]) if paths else pl.lit(False)
        own = {name: rows.filter(is_own) for name, rows in tables.items()}
        with sealed_folder(segments[-1]) as draft:
            write_segment(own, count_terms(own), draft)
    _write(tables, segments, target)


def _write(
    tables: Tables, segments: Sequence[Path], target: Path, earlier: Earlier | None = None
) -> None:
    if is_whole(target) and not is_ready(target):
        delete(target)  # it names segments that are lost, and may not be these
    with sealed_folder(target) as draft:
        write_search_index(tables, segments, draft, earlier)
        save(draft / SEGMENTS, [segment.name for segment in segments])
