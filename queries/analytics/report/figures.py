"""The figures of a run. Rows are summed in SQL; only totals come here."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.compare.comparison import Comparison
from opora.queries.analytics.connection import Record, records, use_views
from opora.queries.analytics.report.facets import Facet, declared_facets
from opora.queries.analytics.report.trend import Axis, choose_axis

sql = SqlFolder(__file__)

_HAS_ANSWERS = "FROM internal.log_rows WHERE run = ? AND logged_answer NOT NULL LIMIT 1"


@dataclass
class Group:
    """The rows that have one value of a facet."""

    facet: str
    value: str
    label: str | None = None
    note: str | None = None
    values_in_all: int = 0  # of its facet, shown or not
    cells: list[Record] = field(default_factory=list)

    def count(self, **split: str) -> int:
        """Its rows; or those with given values of the facets that cells.sql splits by."""
        return sum(cell["times"] for cell in self.cells if split.items() <= cell.items())

    @property
    def repos(self) -> list[str]:
        """Those that its rows were asked of."""
        return sorted({cell["repo"] for cell in self.cells} - {None})


@dataclass(frozen=True)
class Figures:
    run: Record
    comparison: Comparison | None
    facets: list[Facet]
    groups: dict[str, list[Group]]  # by facet, in the order to show them
    axis: Axis
    reason_trends: dict[tuple[str, str], Counter[str]]  # by reason and verdict: rows by period
    agents: list[Record]
    thresholds: list[Record]

    @property
    def run_before(self) -> str | None:
        return self.comparison.run_a if self.comparison else None

    def group(self, facet: str, value: str) -> Group:
        """An empty one, if no row has the value."""
        return next(
            (g for g in self.groups.get(facet, ()) if g.value == value), Group(facet, value)
        )


def read_figures(db: Connection, run: str, comparison: Comparison | None) -> Figures:
    """`comparison` must be the last one made on `db`, as its temporary tables are read."""
    use_views(db, "label_checks", "gate_thresholds")
    (about,) = records(db, "FROM runs WHERE run = $run", run=run)
    axis = choose_axis(db, run, about["questions"])
    has_answers = db.execute(_HAS_ANSWERS, [run]).fetchone() and not about["route_only"]
    facets = declared_facets("comparison" if comparison else "", "answers" if has_answers else "")
    _tag_questions(db, run, comparison.run_a if comparison else None, facets, axis)
    facets.append(Facet("period", axis.unit.capitalize(), axis.period, words="period"))

    reason_trends: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for reason, verdict, period, rows in db.execute(sql("reason_trends")).fetchall():
        reason_trends[reason, verdict][period] = rows
    return Figures(
        run=about,
        comparison=comparison,
        facets=facets,
        groups=_read_groups(db, facets),
        axis=axis,
        reason_trends=reason_trends,
        agents=records(db, "FROM run_agents WHERE run = $run", run=run),
        thresholds=records(db, "FROM gate_thresholds WHERE run = $run", run=run),
    )


def _tag_questions(
    db: Connection, run: str, run_before: str | None, facets: list[Facet], axis: Axis
) -> None:
    db.execute(sql("tables"))
    if run_before is not None:
        db.execute(sql("compared"), {"run_before": run_before})
    db.execute(sql("merged", period=axis.period), {"run": run})
    db.execute(sql("questions"), {"run": run})
    db.execute(sql("tag_periods"))
    for facet in facets:
        statement = sql(
            "tag",
            view="questions" if facet.view == "results" else facet.view,
            scope=facet.scope(run, run_before),
            where=facet.where or "true",
            value=facet.each_value,
            label=facet.label,
            note=facet.note,
            rank=facet.rank,
        )
        db.execute(statement, {"facet": facet.name})


def _read_groups(db: Connection, facets: list[Facet]) -> dict[str, list[Group]]:
    names, tops = [facet.name for facet in facets], [facet.top for facet in facets]
    db.execute(sql("groups"), {"facets": names, "tops": tops})
    rows = records(db, "SELECT * EXCLUDE (place) FROM groups ORDER BY facet, place")
    groups = {(row["facet"], row["value"]): Group(**row) for row in rows}
    for cell in records(db, sql("cells")):
        groups[cell["facet"], cell["value"]].cells.append(cell)
    return {name: [group for group in groups.values() if group.facet == name] for name in names}
