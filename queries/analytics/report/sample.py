"""A bounded sample of a run's questions, each with its diagnostics and the code that it cites."""

import json
from collections import defaultdict

from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record, records

sql = SqlFolder(__file__)

MAX_CITATIONS = 5
MAX_CITED_LINES = 25


def read_sample(db: Connection, run: str, size: int, is_compared: bool) -> list[Record]:
    db.execute("CREATE TEMP TABLE moved (outcome_id UBIGINT, change VARCHAR, position BIGINT)")
    if is_compared:
        db.execute(sql("moved"), {"run": run})
    db.execute(sql("sample"), {"limit": size})
    citations = defaultdict(list)
    for item in records(db, sql("citations"), limit=MAX_CITATIONS):
        lines = item["text"].split("\n")[:MAX_CITED_LINES]
        numbered = list(enumerate(lines, item["start_line"]))
        citations[item["outcome_id"]].append(item | {"lines": numbered})
    return [
        question
        | {
            "diagnostics": json.loads(question["diagnostics"]),
            "citations": citations[question["outcome_id"]],
        }
        for question in records(db, sql("questions"), run=run)
    ]
