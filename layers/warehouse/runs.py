"""Which runs a warehouse holds, and how they come and go."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import file_list, quoted
from opora.layers.warehouse.connections import Connection, sql

if TYPE_CHECKING:
    from opora.layers.warehouse.storage import Run

# The tables whose rows are named by their content and shared between runs, with their keys.
_SHARED = {"outcomes": "outcome_id", "evidence_lists": "evidence_id", "texts": "text_id"}


class StagedRun(NamedTuple):
    """Parquet files; `shards` are folders, with one for each shared table and one of links."""

    rows: Path
    unused: Path
    shards: Sequence[Path]
    topics: Path
    claims: Sequence[Path]


def finish_times(db: Connection) -> dict[str, datetime]:
    """By run, the latest first."""
    return dict(db.execute("SELECT run, finished_at FROM internal.runs ORDER BY 2 DESC").fetchall())


def run_names(db: Connection) -> list[str]:
    return list(finish_times(db))


def choose_run(db: Connection, run: str | None) -> str:
    """The run that was named, or else the latest."""
    names = run_names(db)
    if not names:
        raise InputError("the warehouse has no runs", "Make one with `opora replay LOG`.")
    if run is not None and run not in names:
        raise InputError(f"no run is named {run!r}", f"The latest are: {', '.join(names[:10])}.")
    return names[0] if run is None else run


def add_rows(db: Connection, run: str, staged: StagedRun) -> None:
    def sharded(table: str) -> list[str]:
        return file_list(shard / f"{table}.parquet" for shard in staged.shards)

    rows = {"run": run, "rows": file_list([staged.rows])}
    if staged.shards:
        for table, key in _SHARED.items():
            db.execute(sql("add_shared", table=table, key=key), {"files": sharded(table)})
        columns = "|".join(db.table("internal.log_rows").columns)
        joined = {"links": sharded("links"), "topics": file_list([staged.topics])}
        db.execute(sql("add_log_rows", columns=columns), rows | joined)
    if staged.claims:
        db.execute(sql("add_claims"), rows | {"claims": file_list(staged.claims)})
    db.execute(sql("add_unused_rows"), {"run": run, "files": file_list([staged.unused])})


def add_run(db: Connection, run: "Run") -> None:
    fields = asdict(run)
    values = ", ".join(f"${name} AS {name}" for name in fields)
    db.execute(f"INSERT INTO internal.runs BY NAME SELECT {values}", fields)


def add_labels(db: Connection, run: str, labels: Path) -> int:
    """Attach a Parquet file of labels, one for each row_key; count those that the run has rows for.

    It has the columns of `storage.Label` but `run`. A null leaves an earlier label as it was.
    """
    added = db.execute(sql("add_labels"), {"run": run, "files": file_list([labels])})
    return int(added.fetchall()[0][0])


def drop_runs(db: Connection, runs: Sequence[str]) -> None:
    for (table,) in db.execute(sql("run_tables")).fetchall():
        db.execute(f"DELETE FROM internal.{table} WHERE list_contains(?, run)", [list(runs)])
    db.execute(sql("drop_unshared"))


def remember_replayed(db: Connection, schedule: str, files: Sequence[Path]) -> None:
    db.execute(sql("add_replayed_keys"), {"schedule": schedule, "files": file_list(files)})


def export_replayed(db: Connection, schedule: str, target: Path) -> None:
    keys = "SELECT row_key FROM internal.replayed_keys WHERE schedule = ?"
    db.execute(f"COPY ({keys}) TO {quoted(target)} (FORMAT parquet)", [schedule])
