"""The views over replays, and the named metrics among them."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection, column_names
from opora.layers.warehouse.runs import choose_run

sql = SqlFolder(__file__)

# The metrics that sum a run up, each with the columns that a terminal has no room for.
HEADLINES: dict[str, tuple[str, ...]] = {
    "verdicts_by_sub_intent": (),
    "failure_reasons": (),
    "missing_targets": (),
    "accuracy": (),
    "audit_summary": (),
    "false_claims": ("detail", "repo", "path", "line"),
    "fix_first": ("wordings", "without_evidence", "row_keys"),
}
HEADLINE_ROWS = 12


class Metric(NamedTuple):
    name: str
    columns: list[str]
    rows: list[tuple[Any, ...]]


@cache
def metrics() -> dict[str, str]:
    texts = sql.read_all("metrics")
    return {name: text.replace("{reliable}", str(RELIABLE)) for name, text in texts.items()}


def query_views() -> dict[str, str]:
    return {**sql.read_all("views"), **metrics()}


def subquery(view: str) -> str:
    """This release's text of a view, since an earlier release may have made the warehouse's."""
    return f"({metrics().get(view) or sql(f'views/{view}')}\n)"


def description(statement: str) -> str:
    """A view's opening comment, which states its grain."""
    return statement.partition("\n")[0].removeprefix("--").strip()


def select_named(db: Connection, name: str, run: str | None) -> Connection:
    """Run a known view; one that has runs is narrowed to the named run, or else the latest."""
    source = subquery(name) if name in metrics() else f'"{name}"'
    lists_all_runs = name == "runs" and not run
    if "run" in db.sql(f"FROM {source}").columns and not lists_all_runs:
        return db.execute(f"FROM {source} WHERE run = ?", [choose_run(db, run)])
    if run:
        raise InputError(f"{name} has no column `run` to choose rows by", "Leave out --run.")
    return db.execute(f"FROM {source}")


def headline_metrics(db: Connection, run: str | None) -> Iterator[Metric]:
    """The first rows of the few metrics that sum a run up, without the run's name."""
    for name, left_out in HEADLINES.items():
        result = select_named(db, name, run)
        columns = column_names(result)
        shown = [at for at, column in enumerate(columns) if column not in ("run", *left_out)]
        if rows := result.fetchmany(HEADLINE_ROWS):
            yield Metric(
                name,
                [columns[at] for at in shown],
                [tuple(row[at] for at in shown) for row in rows],
            )
