"""Working out one shard of a replay's distinct questions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from opora.layers.core.ids import digest
from opora.layers.core.table import Key
from opora.queries.contracts.outcome import Outcome, Query
from opora.queries.contracts.routing import RouterResult
from opora.queries.pipeline import with_replies
from opora.queries.replay.conversations import Context
from opora.queries.replay.records import Records
from opora.queries.replay.workers import Recipe, worker_for

if TYPE_CHECKING:
    from opora.queries.llm.chain import ModelChain


@dataclass(frozen=True)
class AnswerJob:
    recipe: Recipe
    queries: Path
    start: int
    count: int
    search_folders: Mapping[str, Path]  # by snapshot; none for routing alone
    folder: Path


def answer_shard(job: AnswerJob, chain: ModelChain | None = None) -> Path:
    """Stage the shard's outcomes, unless an interrupted attempt has already."""
    queries = _read(job)
    target = job.folder / digest(job.recipe.fingerprint, *queries["query_key"])
    if not target.exists():
        outcomes = _work_out(job, queries)
        records = Records()
        for query_key, outcome in zip(
            queries["query_key"],
            with_replies(outcomes, chain) if chain else outcomes,
            strict=True,
        ):
            records.add(Key(query_key), outcome)
        records.write(target)
    return target


def shard_outcomes(job: AnswerJob) -> Iterator[Outcome]:
    return _work_out(job, _read(job))


def _read(job: AnswerJob) -> pl.DataFrame:
    shard = pl.scan_parquet(job.queries, glob=False, hive_partitioning=False)
    return shard.slice(job.start, job.count).collect()


def _work_out(job: AnswerJob, queries: pl.DataFrame) -> Iterator[Outcome]:
    worker = worker_for(job.recipe)
    for _, snapshot_id, query, current_file, role, route, context in queries.iter_rows():
        past = msgspec.json.decode(context, type=Context) if context else Context()
        asked = Query(
            text=query,
            current_file=current_file,
            role=role,
            history=past.history,
            earlier_ideas=past.earlier_ideas,
        )
        retriever = (
            worker.retriever(job.search_folders[snapshot_id]) if job.search_folders else None
        )
        routed = RouterResult.model_validate_json(route) if route else None
        yield worker.pipeline.work_out(asked, retriever, routed)
