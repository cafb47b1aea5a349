"""The third step: the layers that rest on a whole repository."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from opora.layers.build.manifest import read_build
from opora.layers.build.projects import open_project
from opora.layers.build.staged import StagedTables, write_tables
from opora.layers.code.c3_entrypoints.layer import C3, find_entrypoints
from opora.layers.code.c4_execution_paths.layer import C4, trace_paths
from opora.layers.code.c5_test_mappings.coverage_contexts import measured_tests, merge_measured
from opora.layers.code.c5_test_mappings.layer import C5, map_tests
from opora.layers.core.table import Tables
from opora.layers.documents.d5_doc_relations import D5, relate_documents
from opora.layers.documents.d6_doc_code_links import D6, link_mentions
from opora.layers.warehouse.tables import LAYERS

# The layers of one round read those of the rounds before, and not each other.
ROUNDS = ((C3.name, D5.name), (C5.name, D6.name, C4.name))
_FROM_TABLES_ALONE = {C4.name: trace_paths, D5.name: relate_documents, D6.name: link_mentions}


@dataclass(frozen=True)
class LayerJob:
    build_file: Path
    layer: str
    coverage_file: Path | None = None


def derive_layer(job: LayerJob) -> str:
    """Stage one layer, and return its folder's name."""
    build = read_build(job.build_file)
    target = job.build_file.with_name(f"{job.layer}-{build.snapshot_id}")
    if not target.exists():
        frame = _derive(job, build.snapshot_id, StagedTables(job.build_file.parent, build))
        write_tables(target, {job.layer: LAYERS[job.layer].conform(frame)})
    return target.name


def _derive(job: LayerJob, snapshot_id: str, tables: Tables) -> pl.DataFrame:
    if job.layer == C3.name:
        with open_project(job.build_file, snapshot_id) as project:
            return find_entrypoints(project, tables)
    if job.layer == C5.name:
        return _tests(tables, job.coverage_file)
    return _FROM_TABLES_ALONE[job.layer](tables)


def _tests(tables: Tables, coverage_file: Path | None) -> pl.DataFrame:
    inferred = map_tests(tables)
    if coverage_file is None:
        return inferred
    return merge_measured(inferred, measured_tests(coverage_file, tables), tables)
