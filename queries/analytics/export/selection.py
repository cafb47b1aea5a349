"""Chooses the rows of a dataset, into the temporary table `chosen`."""

from typing import NamedTuple

import duckdb

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record, records, rows_changed
from opora.queries.analytics.export.request import ExportRequest
from opora.queries.analytics.export.splitting import choose_test_rows

sql = SqlFolder(__file__)

# Trained on refusals that it was not meant to see, a model learns to refuse.
CHAT_VERDICTS = ("sufficient", "partial")


class Selection(NamedTuple):
    questions: int
    verdicts: tuple[str, ...]
    filtered_out: int
    duplicates: int
    rows_by_split: dict[str, int]


def select_rows(db: Connection, run: Record, request: ExportRequest, is_chat: bool) -> Selection:
    verdicts = request.verdicts or (CHAT_VERDICTS if is_chat else ())
    if run["route_only"] and verdicts:
        raise InputError(
            f"{request.run!r} was only routed, so it has no verdicts and no answers",
            "Replay without --route-only, or export it without --verdict and not as chat.",
        )
    matching = _match(db, request, verdicts)
    if not matching:
        raise _empty_selection(run, request, verdicts)
    if request.dedupe:
        db.execute(sql("drop_duplicates"), {"run": request.run})
    choose_test_rows(db, request.run, request.test_share)
    db.execute(sql("choose"), {"run": request.run})
    counts = records(db, "SELECT split, count(*) AS n FROM chosen GROUP BY 1 ORDER BY 1 DESC")
    rows = {count["split"]: count["n"] for count in counts}
    if request.test_share and len(rows) < 2:
        raise InputError(
            f"all {sum(rows.values()):,} rows fall on one side of the split: there are too few, "
            "or conversations and repeated questions tie them together",
            "Export more rows, change --test-share, or leave the split out.",
        )
    questions = run["questions"]
    return Selection(questions, verdicts, questions - matching, matching - sum(rows.values()), rows)


def _match(db: Connection, request: ExportRequest, verdicts: tuple[str, ...]) -> int:
    results = db.sql("FROM results")
    try:
        if request.where is not None:
            # Parsed as one expression, so it cannot reach past the run's own filter.
            results = results.filter(duckdb.SQLExpression(request.where))
        db.register("filtered", results)
        return rows_changed(db, sql("match"), run=request.run, verdicts=list(verdicts))
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        if request.where is None:
            raise
        raise InputError(
            str(error).partition("\n\nLINE")[0],
            "Write one condition on the columns of `results`, as in "
            "\"confidence > 0.8 AND (extra->>'rating')::INT >= 4\".",
            where="--where",
        ) from None


def _empty_selection(run: Record, request: ExportRequest, verdicts: tuple[str, ...]) -> InputError:
    if not run["questions"]:
        return InputError(f"{request.run!r} has no questions", "Export another run.")
    hint = "Loosen --verdict or --where."
    if verdicts and not request.verdicts:
        hint += " Chat data leaves refusals out unless you add --verdict insufficient."
    return InputError(
        f"none of the {run['questions']:,} questions of {request.run!r} is selected, "
        "so nothing was written",
        hint,
    )
