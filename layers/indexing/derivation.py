"""The third step: the layers that rest on a whole repository."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from opora.layers.catalog import LAYERS
from opora.layers.code.c3_entrypoints import C3, find_entrypoints
from opora.layers.code.c4_execution_paths import C4, trace_paths
from opora.layers.code.c5_test_mappings import C5, map_tests
from opora.layers.code.coverage_contexts import measured_tests, merge_measured
from opora.layers.documents.d5_doc_relations import D5, relate_documents
from opora.layers.documents.d6_doc_code_links import D6, link_mentions
from opora.layers.indexing.projects import open_tables
from opora.layers.indexing.staged import write_tables
from opora.layers.linking.project import Project
from opora.layers.table import Tables

# The layers of one round read those of the rounds before, and not each other.
ROUNDS = ((C3.name, D5.name), (C5.name, C4.name, D6.name))


@dataclass(frozen=True)
class LayerJob:
    build_file: Path
    layer: str
    coverage_file: Path | None = None


def derive_layer(job: LayerJob) -> str:
    """Stage one layer, and return its folder's name."""
    build, project, tables = open_tables(job.build_file)
    target = job.build_file.with_name(f"{job.layer}-{build.snapshot_id}")
    if not target.exists():
        frame = _derive(job, project, tables)
        write_tables(target, {job.layer: LAYERS[job.layer].conform(frame)})
    return target.name


def _derive(job: LayerJob, project: Project, tables: Tables) -> pl.DataFrame:
    builders: dict[str, Callable[[], pl.DataFrame]] = {
        C3.name: lambda: find_entrypoints(project, tables),
        C4.name: lambda: trace_paths(tables),
        C5.name: lambda: _tests(tables, job.coverage_file),
        D5.name: lambda: relate_documents(tables),
        D6.name: lambda: link_mentions(tables),
    }
    return builders[job.layer]()


def _tests(tables: Tables, coverage_file: Path | None) -> pl.DataFrame:
    inferred = map_tests(tables)
    if coverage_file is None:
        return inferred
    return merge_measured(inferred, measured_tests(coverage_file, tables), tables)
