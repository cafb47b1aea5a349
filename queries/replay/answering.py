"""Working out one shard of a replay's distinct questions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import polars as pl

from opora.layers.core.ids import digest
from opora.layers.core.seals import is_whole
from opora.layers.core.table import Key
from opora.queries.contracts.outcome import Outcome, Query
from opora.queries.contracts.routing import RouterResult
from opora.queries.lockstep import in_lockstep
from opora.queries.replay.records import Records
from opora.queries.replay.turns import Context
from opora.queries.replay.workers import ShardJob, worker_for

if TYPE_CHECKING:
    from opora.queries.assisted import Work
    from opora.queries.llm.chain import ModelChain


def answer_shard(job: ShardJob, chain: ModelChain | None = None) -> Path:
    """Stage the shard's outcomes, unless an interrupted attempt has already."""
    queries = job.read()
    keys, were_answered = queries["query_key"], queries["was_answered"]
    target = job.folder / digest(job.recipe.fingerprint, *keys, *were_answered.arg_true())
    if is_whole(target):
        return target
    work = _work(job, queries)
    outcomes: Iterable[Outcome] | None = _in_batches(work, queries["moment"])
    if chain:
        from opora.queries.assisted import with_models

        outcomes = with_models(list(work), chain)
    if outcomes is not None:  # or they wait for a batch's replies, and nothing is staged
        records = Records()
        rows = zip(keys, queries["query"], were_answered, outcomes, strict=True)
        for query_key, query, was_answered, outcome in rows:
            records.add(Key(query_key), query, outcome, with_subject=was_answered)
        records.write(target)
    return target


def _in_batches(work: Iterator[Work], moments: pl.Series) -> Iterator[Outcome]:
    """A batch stays within one moment, so that only its snapshots need be open."""
    for _, same in groupby(moments):
        yield from in_lockstep(partial(next(work), None) for _ in same)


def shard_work(job: ShardJob) -> Iterator[Work]:
    return _work(job, job.read())


def _work(job: ShardJob, queries: pl.DataFrame) -> Iterator[Work]:
    worker = worker_for(job.recipe)
    rows = queries.select("repo", "moment", "query", "current_file", "role", "route", "context")
    for repo, moment, query, current_file, role, route, context in rows.iter_rows():
        past = msgspec.json.decode(context, type=Context) if context else Context()
        asked = Query(
            text=past.message or query,
            current_file=current_file,
            role=role,
            history=past.history,
            earlier_ideas=past.earlier_ideas,
        )
        scope = None
        if not job.recipe.route_only:
            scope = worker.company.scope(repo, moment=moment, earlier=past.earlier)
        routed = RouterResult.model_validate_json(route) if route else None
        yield partial(worker.pipeline.work_out, asked, scope, routed)
