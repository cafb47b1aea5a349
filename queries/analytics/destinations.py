"""Where a dataset or a report may be written: never over what it was made from."""

import os
from pathlib import Path

from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace, log_of
from opora.layers.warehouse.connections import Connection

_DUCKDB_MARK = slice(8, 12)


def checked_destination(db: Connection, workspace: Workspace, file: Path) -> Path:
    """The path with its links followed, so that replacing the file keeps them."""
    target = file.expanduser().resolve()
    named = db.execute("SELECT DISTINCT unnest([log] || string_split(log, ', ')) FROM runs")
    logs = [log for (log,) in named.fetchall()]
    if problem := _problem(target, workspace, logs):
        raise InputError(problem, "Name another file. Nothing was written.", where=file)
    return target


def _problem(target: Path, workspace: Workspace, logs: list[str]) -> str | None:
    own_files = workspace.warehouse, log_of(workspace.warehouse)
    if target in own_files or target.is_relative_to(workspace.folder):
        return "this belongs to the warehouse"
    if any(parent.exists() and not parent.is_dir() for parent in target.parents):
        return "a file stands where its folder should be"
    if not target.exists():
        return None
    if not target.is_file():
        return "this is a folder" if target.is_dir() else "this is not a regular file"
    if any(str(target) == os.path.realpath(log) for log in logs):
        return "this is the log of a run"
    with target.open("rb") as existing:
        return "this is a DuckDB database" if existing.read(12)[_DUCKDB_MARK] == b"DUCK" else None
