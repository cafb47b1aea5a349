"""What changed between two sides, read from the same views that users query."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.layers.warehouse.runs import choose_run
from opora.queries.analytics.compare.logged import choose_logged_columns
from opora.queries.analytics.compare.verdict import Verdict, verdict_of
from opora.queries.analytics.connection import Record, records, use_views
from opora.queries.analytics.metrics import subquery

sql = SqlFolder(__file__)

LOG = "(log)"
INPUT_KINDS = ("router", "settings", "agents", "snapshot")
MEASURE_NAMES = {
    "sufficient": "sufficient answers",
    "no_wrong_answer": "questions free of a confident wrong answer",
    "verdict": "right answers and refusals",
    "sub_intent": "right sub-intents",
    "role": "right roles",
    "paths": "right files",
}
MAX_MATRIX_SIDE = 12
_VERDICT_ORDER = {"sufficient": 0, "partial": 1, "insufficient": 2}


class Matrix(NamedTuple):
    """Questions by their value before (rows) and after (columns)."""

    columns: list[str]
    rows: dict[str, list[int]]


@dataclass(frozen=True)
class Comparison:
    run_a: str
    run_b: str
    compared: int
    only_a: int
    only_b: int
    # The rows of the diff_ views of the same names.
    causes: list[Record]
    summary: list[Record]
    accuracy: list[Record]
    transitions: list[Record]
    examples: list[Record]
    changes: list[Record]  # of diff_changes, counted by change and reason
    # By aspect, when side A is a log.
    logged_columns: dict[str, str] = field(default_factory=dict)

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.changes, self.compared)

    def examples_of(self, kind: str, subject: str) -> list[Record]:
        """`changed` goes with an aspect; `lost` and `gained` go with a measure."""
        return [e for e in self.examples if (e["kind"], e["subject"]) == (kind, subject)]

    def differs_in(self) -> dict[str, bool]:
        """By kind of input. Nothing is known of what went into a log's decisions."""
        kinds = () if self.logged_columns else INPUT_KINDS
        return {kind: any(cause["kind"] == kind for cause in self.causes) for kind in kinds}

    def matrix(self, aspect: str) -> Matrix | None:
        """Only the values that some question left or took, the busiest if there are too many."""
        cells = {
            (cell["before"], cell["after"]): cell["questions"]
            for cell in self.transitions
            if cell["aspect"] == aspect
        }
        moved = dict.fromkeys(value for pair in cells if pair[0] != pair[1] for value in pair)
        busiest = list(moved)[:MAX_MATRIX_SIDE]
        values = sorted(busiest, key=lambda v: (_VERDICT_ORDER.get(v, len(_VERDICT_ORDER)), v))
        rows = {before: [cells.get((before, after), 0) for after in values] for before in values}
        return Matrix(values, rows) if values else None


def compare_runs(db: Connection, run_a: str, run_b: str, examples: int) -> Comparison:
    use_views(db, "logged_columns")
    comparison = _compare(db, choose_run(db, run_a), choose_run(db, run_b), examples)
    if not comparison.compared:
        raise InputError(
            f"{run_a!r} and {run_b!r} have no question in common",
            "Replay the same log twice: rows are matched by their id, text, time and context.",
        )
    return comparison


def compare_with_log(
    db: Connection, run: str, named: Mapping[str, str], examples: int
) -> Comparison:
    columns = choose_logged_columns(db, choose_run(db, run), named)
    comparison = _compare(db, LOG, run, examples)
    if not comparison.summary:
        raise InputError(
            f"{', '.join(columns.values())} of the log holds nothing that {run!r} decided too",
            "Name other columns with --logged, or replay without --route-only.",
        )
    return replace(comparison, logged_columns=columns)


def _compare(db: Connection, run_a: str, run_b: str, examples: int) -> Comparison:
    pair = {"run_a": run_a, "run_b": run_b}
    of_pair = "WHERE run_a = $run_a AND run_b = $run_b"

    def read(view: str) -> list[Record]:
        use_views(db, view)
        return records(db, f"SELECT * EXCLUDE (run_a, run_b) FROM {view} {of_pair}", **pair)

    use_views(db, "decisions", "logged_decisions", "run_inputs")
    # A table in the view's place, so that the sides are joined once for all that follows.
    joined = f"FROM {subquery('diff_rows')} {of_pair}"
    db.execute(f"CREATE OR REPLACE TEMP TABLE diff_rows AS {joined}", pair)
    use_views(db, "diff_decisions", "diff_scores", "diff_changes")
    (counts,) = records(db, sql("counts"), **pair)
    return Comparison(
        run_a,
        run_b,
        **counts,
        causes=read("diff_causes"),
        summary=read("diff_summary"),
        accuracy=read("diff_accuracy"),
        transitions=read("diff_transitions"),
        examples=records(db, sql("examples"), limit=examples),
        changes=records(db, sql("changes")),
    )
