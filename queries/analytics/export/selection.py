"""Chooses the rows of a dataset, into the temporary table `chosen`."""

from typing import NamedTuple

import duckdb

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record, records, rows_changed
from opora.queries.analytics.export.request import FOR_MODELS, FOR_TUNING, ExportRequest, Format
from opora.queries.analytics.export.splitting import choose_test_rows
from opora.queries.analytics.export.tuning import YANDEX_RESPONSE_CHARS

sql = SqlFolder(__file__)

# Refusals are left out unless asked for: a model that is tuned on them learns to refuse.
TUNING_VERDICTS = ("sufficient", "partial")


class Selection(NamedTuple):
    questions: int
    verdicts: tuple[str, ...]
    filtered_out: int
    unfit: int  # of those filtered out: chatter, notices, and rows too long for the format
    duplicates: int
    rows_by_split: dict[str, int]
    rated: int  # rows whose logged answer has feedback
    with_false_claims: int


def select_rows(db: Connection, run: Record, request: ExportRequest, form: Format) -> Selection:
    is_for_tuning = form in FOR_TUNING and not request.is_logged
    verdicts = request.verdicts or (TUNING_VERDICTS if is_for_tuning else ())
    if run["route_only"] and (verdicts or (form in FOR_MODELS and not request.is_logged)):
        raise InputError(
            f"{request.run!r} was only routed, so it has no verdicts and no answers",
            f"Replay without --route-only, or export it without --verdict and not as {form}."
            if form in FOR_MODELS
            else "Replay without --route-only, or leave out --verdict.",
        )
    of_run = {"run": request.run, "logged": request.is_logged}
    matching, unfit = _match(db, request, verdicts), 0
    db.execute(sql("unfit_turns"), of_run)
    if form in FOR_MODELS:
        unfit += rows_changed(db, "DELETE FROM matching WHERE position IN (FROM unfit)")
    if form == "yandex":
        unfit += rows_changed(db, sql("drop_overlong"), **of_run, chars=YANDEX_RESPONSE_CHARS)
    if not (matching := matching - unfit):
        raise _empty_selection(run, request, verdicts, unfit)
    if request.dedupe:
        db.execute(sql("drop_duplicates"), {"run": request.run})
    choose_test_rows(db, request.run, request.test_share)
    db.execute(sql("choose"), of_run)
    db.execute(sql("gather_audit"), {"run": request.run})
    counts = records(db, "SELECT split, count(*) AS n FROM chosen GROUP BY 1 ORDER BY 1 DESC")
    rows = {count["split"]: count["n"] for count in counts}
    if request.test_share and len(rows) < 2:
        raise InputError(
            f"all {sum(rows.values()):,} rows fall on one side of the split: there are too few, "
            "or conversations and repeated questions tie them together",
            "Export more rows, change --test-share, or leave the split out.",
        )
    (audited,) = records(db, sql("count_audited"))
    questions, duplicates = run["questions"], matching - sum(rows.values())
    return Selection(questions, verdicts, questions - matching, unfit, duplicates, rows, **audited)


def _match(db: Connection, request: ExportRequest, verdicts: tuple[str, ...]) -> int:
    results = db.sql("FROM results")
    try:
        if request.where is not None:
            # Parsed as one expression, so it cannot reach past the run's own filter.
            results = results.filter(duckdb.SQLExpression(request.where))
        db.register("filtered", results)
        flags = {"logged": request.is_logged, "drop_false": request.drop_false_claims}
        return rows_changed(db, sql("match"), run=request.run, verdicts=list(verdicts), **flags)
    except (duckdb.ProgrammingError, duckdb.DataError, duckdb.NotSupportedError) as error:
        if request.where is None:
            raise
        raise InputError(
            str(error).partition("\n\nLINE")[0],
            "Write one condition on the columns of `results`, as in "
            "\"confidence > 0.8 AND (extra->>'rating')::INT >= 4\".",
            where="--where",
        ) from None


def _empty_selection(
    run: Record, request: ExportRequest, verdicts: tuple[str, ...], unfit: int
) -> InputError:
    if not run["questions"]:
        return InputError(f"{request.run!r} has no questions", "Export another run.")
    hint = "Loosen --verdict or --where."
    if request.is_logged:
        hint += " --answer logged keeps only the rows whose log has an answer."
    if unfit:
        hint += f" {unfit:,} rows were chatter, notices or too long, and this format takes none."
    if verdicts and not request.verdicts:
        hint += " Tuning data leaves refusals out unless you add --verdict insufficient."
    return InputError(
        f"none of the {run['questions']:,} questions of {request.run!r} is selected, "
        "so nothing was written",
        hint,
    )
