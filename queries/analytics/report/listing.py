"""The questions that the page lists, and for some of them the answers and the cited code."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime

from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record, records
from opora.queries.analytics.report.figures import Figures

sql = SqlFolder(__file__)

# A listed question weighs about 500 bytes, and one with its answer and code twenty times that.
SAMPLED_QUESTIONS = 3_000
# Losses and the questions behind gaps are listed beyond the sample, while a browser can bear it.
MAX_QUESTIONS = 50_000
# So that search finds any row by its id. A larger run keeps a few for each question.
MAX_IDS, FEW_IDS = 100_000, 20
MAX_CITATIONS = 5


@dataclass
class Question:
    row_key: str
    query: str
    times: int
    asked_at: datetime | None
    is_detailed: bool
    ids: list[str]
    tags: dict[str, dict[str, int]]  # by facet and value: its rows
    sides: Record | None = None  # its row of diff_rows, if it changed
    # Rows of `results`, each with its `evidence`.
    result: Record | None = None
    result_before: Record | None = None
    claims: list[Record] = field(default_factory=list)


def read_questions(db: Connection, figures: Figures, detailed: int) -> list[Question]:
    """Losses first. Call after `read_figures`, whose temporary tables this reads."""
    whole = [
        group
        for facet in figures.facets
        for group in figures.groups[facet.name]
        if facet.is_whole(group.value)
    ]
    limits = {"detailed": detailed, "sampled": SAMPLED_QUESTIONS, "most": MAX_QUESTIONS}
    pinned = {"whole_facets": [g.facet for g in whole], "whole_values": [g.value for g in whole]}
    db.execute(sql("listed"), limits | pinned)
    ids = MAX_IDS if figures.run["questions"] <= MAX_IDS else FEW_IDS
    questions = {
        row["row_key"]: Question(tags=_by_facet(row.pop("tags")), **row)
        for row in records(db, sql("list"), ids=ids)
    }

    run, keys = figures.run["run"], [key for key, q in questions.items() if q.is_detailed]
    for key, result in _results(db, run, keys).items():
        questions[key].result = result
    for claim in records(db, sql("claims"), run=run, keys=keys):
        questions[claim["row_key"]].claims.append(claim)
    if figures.comparison:
        for sides in records(db, sql("sides")):
            questions[sides["row_key"]].sides = sides
        changed = [key for key in keys if questions[key].sides]
        for key, result in _results(db, figures.comparison.run_a, changed).items():
            questions[key].result_before = result
    return list(questions.values())


def _by_facet(tags: list[list[str]]) -> dict[str, dict[str, int]]:
    by_facet: dict[str, dict[str, int]] = defaultdict(dict)
    for facet, value, times in tags:
        by_facet[facet][value] = int(times)
    return dict(by_facet)


def _results(db: Connection, run: str, keys: list[str]) -> dict[str, Record]:
    results = {
        row["row_key"]: row | {"checks": json.loads(row["checks"] or "[]") or [], "evidence": []}
        for row in records(db, sql("results"), run=run, keys=keys)
    }
    for item in records(db, sql("evidence"), run=run, keys=keys, limit=MAX_CITATIONS):
        results[item["row_key"]]["evidence"].append(item)
    return results
