"""Routing each turn of a conversation in the light of the turn before it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import msgspec
import polars as pl

from opora.layers.core.table import Key, Table
from opora.layers.core.workspace import written_whole
from opora.queries.contracts.routing import RouterResult
from opora.queries.replay.records import key_of
from opora.queries.replay.turns import Context, Past
from opora.queries.replay.workers import Recipe, Worker, worker_for


class Turn(NamedTuple):
    position: int
    route_id: Key
    context: str | None


class Route(NamedTuple):
    route_id: Key
    route: str


@dataclass(frozen=True)
class ConversationJob:
    recipe: Recipe
    turns: Path
    target: Path


def follow_conversations(job: ConversationJob) -> Path:
    follower = _Follower(worker_for(job.recipe))
    turns = [
        turn
        for _, rows in groupby(_in_order(job.turns).iter_rows(), key=itemgetter(0))
        for turn in follower.follow(row[1:] for row in rows)
    ]
    with written_whole(job.target) as draft:
        draft.mkdir()
        Table("turns", Turn).frame(turns).write_parquet(draft / "turns.parquet")
        routes = Table("routes", Route).frame(follower.routes.items())
        routes.write_parquet(draft / "routes.parquet")
    return job.target


def _in_order(folder: Path) -> pl.DataFrame:
    """By time, since exports often run newest first. An undated turn follows the row above it."""
    return (
        pl.read_parquet(sorted(folder.iterdir()), glob=False, hive_partitioning=False)
        .sort("position")
        .with_columns(pl.col("asked_at").forward_fill().over("conversation_id"))
        .sort("conversation_id", "asked_at", "position")
        .select("conversation_id", "position", "query", "current_file", "repo")
    )


class _Follower:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.routes: dict[Key, str] = {}  # as JSON
        self._known: dict[tuple[object, ...], tuple[Key, RouterResult]] = {}

    def follow(self, rows: Iterable[tuple[int, str, str | None, str | None]]) -> Iterator[Turn]:
        """Every turn but the first, which is like a question outside any conversation."""
        past = Past()
        previous_id: object = None
        for position, query, current_file, repo in rows:
            message = past.complete(query, self.worker.pipeline)
            text, route = self.worker.first_route(message, current_file)
            route_id = None
            if previous := past.route:
                # All that the route can depend on, beside the question itself.
                before = route.mode_after(previous) if route.self_contained else previous_id
                key = (text, current_file, before)
                route_id, route = self._route(key, text, current_file, previous)
                context = past.context(text, route, bool(repo) or self.worker.recipe.route_only)
                context.message = "" if message == query else message
                stored = None if context == Context() else msgspec.json.encode(context).decode()
                yield Turn(position, route_id, stored)
            past = past.after(text, route, repo, message)
            previous_id = route_id or (text, current_file)

    def _route(
        self, key: tuple[object, ...], text: str, current_file: str | None, previous: RouterResult
    ) -> tuple[Key, RouterResult]:
        if key not in self._known:
            route = self.worker.pipeline.route(text, current_file, previous)
            stored = route.model_dump_json()
            self.routes[route_id := key_of(stored)] = stored
            self._known[key] = route_id, route
        return self._known[key]
