"""What a worker keeps from one shard of a replay to the next."""

import gc
import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.history import History
from opora.queries.company.company import Company
from opora.queries.contracts.routing import RouterResult
from opora.queries.pipeline import Pipeline
from opora.queries.settings import QuerySettings

if TYPE_CHECKING:
    from opora.queries.audit.auditor import Auditor

# About 4 KB each.
MAX_KEPT_ROUTES = 50_000


@dataclass(frozen=True)
class Recipe:
    """How questions are worked out. Equal fingerprints give equal outcomes."""

    settings: QuerySettings
    workspace: Workspace
    history: History
    route_only: bool
    fingerprint: str


@dataclass(frozen=True)
class ShardJob:
    """A stretch of a Parquet file's rows, and the folder in which to stage what comes of them."""

    recipe: Recipe
    file: Path
    start: int
    count: int
    folder: Path

    def read(self) -> pl.DataFrame:
        rows = pl.scan_parquet(self.file, glob=False, hive_partitioning=False)
        return rows.slice(self.start, self.count).collect()


class Worker:
    """Its pipeline and open indexes are costly to make, and their caches serve later shards."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.pipeline = Pipeline(recipe.settings)
        self.first_route = lru_cache(maxsize=MAX_KEPT_ROUTES)(self._first_route)

    @cached_property
    def company(self) -> Company:
        return Company(self.recipe.workspace, self.recipe.history, self.recipe.settings)

    @cached_property
    def auditor(self) -> "Auditor":
        from opora.queries.audit.auditor import Auditor

        return Auditor(self.recipe.workspace, self.recipe.history, self.recipe.settings.audit)

    def _first_route(self, query: str, current_file: str | None) -> tuple[str, RouterResult]:
        """A question without its addressee, and its route as the first of a conversation."""
        text = self.pipeline.team.address(query).text
        return text, self.pipeline.route(text, current_file)


_kept = threading.local()


def worker_for(recipe: Recipe) -> Worker:
    worker: Worker | None = getattr(_kept, "worker", None)
    if worker is None or worker.recipe != recipe:
        worker = _kept.worker = Worker(recipe)
    if recipe.settings.router.plugin:
        gc.collect()  # steps run without the collector, and a user's router may leave cycles
    return worker
