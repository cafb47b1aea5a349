"""The last step: a snapshot's search index, from its staged tables or else from the warehouse."""

import logging
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from opora.layers.build.extraction import TERMS
from opora.layers.build.manifest import LATEST, read_build
from opora.layers.build.staged import FinishedTables, forget_tables
from opora.layers.core.seals import sealed_folder
from opora.layers.core.table import Tables
from opora.layers.core.workspace import Workspace, delete
from opora.layers.search.building import write_search_index
from opora.layers.search.terms import count_terms
from opora.layers.warehouse.connections import sql
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.tables import LAYERS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SearchIndexJob:
    build_folder: Path
    target: Path


def index_for_search(job: SearchIndexJob) -> None:
    tables = FinishedTables(job.build_folder, read_build(job.build_folder / LATEST))
    delete(job.target)
    _write(tables, tables[TERMS], job.target)
    forget_tables()  # this was their last use


def restore_search_index(workspace: Workspace, snapshot_id: str, target: Path) -> None:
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
    _write(tables, count_terms(tables), target)


def _write(tables: Tables, terms: pl.DataFrame, target: Path) -> None:
    with sealed_folder(target) as draft:
        write_search_index(tables, terms, draft)
