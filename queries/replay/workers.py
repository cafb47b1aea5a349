"""What a worker keeps from one shard of a replay to the next."""

import gc
import threading
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from opora.layers.search.index import SearchIndex
from opora.queries.contracts.routing import RouterResult
from opora.queries.pipeline import Pipeline
from opora.queries.retrieval.retriever import Retriever
from opora.queries.settings import QuerySettings

# About 4 KB each.
MAX_KEPT_ROUTES = 50_000


@dataclass(frozen=True)
class Recipe:
    """How questions are worked out. Equal fingerprints give equal outcomes."""

    settings: QuerySettings
    fingerprint: str


class Worker:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.pipeline = Pipeline(recipe.settings)
        self.retriever = lru_cache(maxsize=1)(self._retriever)
        self.first_route = lru_cache(maxsize=MAX_KEPT_ROUTES)(self._first_route)

    def _retriever(self, search_folder: Path) -> Retriever:
        return Retriever(SearchIndex(search_folder), self.recipe.settings.retrieval)

    def _first_route(self, query: str, current_file: str | None) -> tuple[str, RouterResult]:
        """A question without its addressee, and its route as the first of a conversation."""
        text = self.pipeline.team.address(query).text
        return text, self.pipeline.route(text, current_file)


_kept = threading.local()


def worker_for(recipe: Recipe) -> Worker:
    worker: Worker | None = getattr(_kept, "worker", None)
    if worker is None or worker.recipe.fingerprint != recipe.fingerprint:
        worker = _kept.worker = Worker(recipe)
    if recipe.settings.router.plugin:
        gc.collect()  # steps run without the collector, and a user's router may leave cycles
    return worker
