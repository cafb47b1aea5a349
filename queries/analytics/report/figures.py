"""Everything that the page shows of one run. Rows are summed in SQL; only totals come here."""

from dataclasses import dataclass

from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record, records
from opora.queries.analytics.metrics import subquery
from opora.queries.analytics.report.sample import read_sample
from opora.queries.analytics.report.trend import Trend, read_trend

sql = SqlFolder(__file__)

TOP_GAPS = 6


@dataclass(frozen=True)
class Figures:
    run: Record
    span: Record
    # Each has a name, its questions, and their count by verdict. An empty run has no total.
    total: Record | None
    intents: list[Record]
    agents: list[Record]
    display_names: dict[str, str]
    reasons: list[Record]
    trend: Trend
    gaps: dict[str, list[Record]]
    accuracy: list[Record]
    thresholds: list[Record]
    sample: list[Record]


def read_figures(db: Connection, run: str, sample_size: int, is_compared: bool) -> Figures:
    """A run that was just compared, on this connection, has its losses and gains sampled too."""

    def verdicts_by(group: str) -> list[Record]:
        return records(db, sql("verdicts", group=group))

    def metric(name: str, limit: int | None = None) -> list[Record]:
        statement = f"FROM {subquery(name)} WHERE run = $run LIMIT $limit"
        return records(db, statement, run=run, limit=limit)

    db.execute(sql("asked"), {"run": run})
    (about,) = records(db, "FROM runs WHERE run = $run", run=run)
    (span,) = records(db, sql("span"), run=run)
    names = "SELECT name, coalesce(display_name, name) FROM run_agents WHERE run = ?"
    return Figures(
        run=about,
        span=span,
        total=next(iter(verdicts_by("'all'")), None),
        intents=verdicts_by("sub_intent"),
        agents=verdicts_by("selected_agent"),
        display_names=dict(db.execute(names, [run]).fetchall()),
        reasons=records(db, sql("reasons")),
        trend=read_trend(db, about, span["first"], span["last"]),
        gaps={
            "unanswered": records(db, sql("unanswered"), limit=TOP_GAPS),
            "absent": metric("missing_targets", TOP_GAPS),
            "uncovered": records(db, sql("uncovered"), limit=TOP_GAPS),
            "bare": metric("asked_without_docs_or_tests", TOP_GAPS),
        },
        accuracy=metric("accuracy"),
        thresholds=metric("gate_thresholds"),
        sample=read_sample(db, run, sample_size, is_compared),
    )
