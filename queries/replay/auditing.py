"""Checking one shard of a replay's distinct logged answers, and grouping their questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from opora.layers.core.ids import digest
from opora.layers.core.seals import is_whole, sealed_folder
from opora.layers.core.table import Key, Table
from opora.queries.audit.topics import Subject, group_by_topic
from opora.queries.replay.workers import ShardJob, worker_for


class StagedClaim(NamedTuple):
    answer_key: Key
    number: int
    kind: str
    text: str
    status: str
    repo: str | None
    path: str | None
    line: int | None
    detail: str


def audit_shard(job: ShardJob) -> Path:
    """Stage the shard's claims, unless an interrupted attempt has already."""
    answers = job.read()
    target = job.folder / digest(job.recipe.fingerprint, *answers["answer_key"])
    if not is_whole(target):
        check = worker_for(job.recipe).auditor.check
        rows = answers.select("answer_key", "logged_answer", "repo", "query").iter_rows()
        claims = [
            (key, number, *claim)
            for key, answer, repo, query in rows
            for number, claim in enumerate(check(answer, repo, query), 1)
        ]
        with sealed_folder(target) as draft:
            frame = Table("claims", StagedClaim).frame(claims)
            frame.write_parquet(draft / "claims.parquet", compression="lz4", statistics=False)
    return target / "claims.parquet"


def write_topics(queries: Path, shards: Sequence[Path], target: Path) -> Path:
    """Each answered query's topic, from the subjects that the shards of outcomes staged."""
    # A topic takes the name of its first question, and "who calls it?" would say little.
    is_follow_up = pl.col("route").is_not_null().alias("is_follow_up")
    subjects = (
        pl.concat(_read(shard / "subjects.parquet") for shard in shards)
        .join(
            _read(queries).select("query_key", "query", "times_asked", is_follow_up), on="query_key"
        )
        .sort(
            "is_follow_up",
            -pl.col("times_asked"),
            pl.col("query").str.len_chars(),
            "query",
            "query_key",
        )
        .collect()
    )
    rows = subjects.select("query", "terms", "everyday", "anchor").iter_rows()
    topics = pl.Series(group_by_topic([Subject(*row) for row in rows]), dtype=pl.String)
    subjects.select("query_key", topic=topics).write_parquet(target)
    return target


def _read(file: Path) -> pl.LazyFrame:
    return pl.scan_parquet(file, glob=False, hive_partitioning=False)
