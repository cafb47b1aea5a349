"""Labels for a finished run: which questions to label, and attaching a file of them."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import polars as pl

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder, file_list, quoted
from opora.layers.core.workspace import Workspace
from opora.layers.warehouse import runs
from opora.layers.warehouse.connections import Connection
from opora.layers.warehouse.publisher import publishing
from opora.queries.analytics.connection import open_for_analysis, records, rows_changed
from opora.queries.analytics.metrics import query_views
from opora.queries.logs.label_file import LABELS, read_labels
from opora.queries.team.roles import named_role

sql = SqlFolder(__file__)


class Attached(NamedTuple):
    labelled: int
    repeats: int  # other rows with the same question and outcome, which take its labels too
    unknown_keys: int
    unknown_paths: list[str]  # labelled, but no indexed file has them


def worth_labelling(
    db: Connection, run: str, limit: int, *, at_random: bool, with_blanks: bool
) -> Connection:
    """The questions to label next. `with_blanks` adds an empty column for each kind of label."""
    (found,) = records(db, "FROM runs WHERE run = $run", run=runs.choose_run(db, run))
    blanks = "".join(f", NULL::VARCHAR AS {name}" for name in LABELS) if with_blanks else ""
    values = {"run": run, "route_only": found["route_only"], "limit": limit, "at_random": at_random}
    return db.execute(sql("worth_labelling", blanks=blanks), values)


def attach_labels(workspace: Workspace, run: str, file: str, *, replace: bool) -> Attached:
    """All of a file's labels, or none. `replace` first drops those attached before."""
    _require_run(workspace, run)
    with TemporaryDirectory(prefix="opora-") as folder:
        labels = read_labels(file, Path(folder), named_role)
        labels.write_parquet(parquet := Path(folder, "labels.parquet"))
        with publishing(workspace, query_views()) as db:
            if replace:
                _drop_labels(db, run)
            spread = Path(folder, "spread.parquet")
            given = {"run": run, "files": file_list([parquet])}
            db.execute(f"COPY (\n{sql('with_repeats')}) TO {quoted(spread)}", given)
            repeats = int(pl.read_parquet(spread)["is_repeat"].sum())
            if not (labelled := runs.add_labels(db, run, spread) - repeats):
                raise InputError(
                    f"none of its {len(labels):,} row keys is in run {run!r}",
                    f"Take the keys from `opora label {run}` or from results.row_key.",
                    file,
                )
            places = pl.concat([labels["expected_paths"], labels["wrong_paths"]]).explode()
            unknown = records(db, sql("unknown_paths"), entries=places.drop_nulls().to_list())
    return Attached(labelled, repeats, len(labels) - labelled, [row["path"] for row in unknown])


def clear_labels(workspace: Workspace, run: str) -> int:
    _require_run(workspace, run)
    with publishing(workspace, query_views()) as db:
        return _drop_labels(db, run)


def _require_run(workspace: Workspace, run: str) -> None:
    # Before publishing, which would create a warehouse where there is none.
    with open_for_analysis(workspace.warehouse) as db:
        runs.choose_run(db, run)


def _drop_labels(db: Connection, run: str) -> int:
    return rows_changed(db, "DELETE FROM internal.labels WHERE run = $run", run=run)
