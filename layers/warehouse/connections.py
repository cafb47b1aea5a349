"""DuckDB connections, and what to make of a file that another process holds."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import duckdb

from opora.layers.core.errors import InputError, TransientError
from opora.layers.core.sql_files import SqlFolder, quoted

log = logging.getLogger(__name__)
sql = SqlFolder(__file__)

Connection = duckdb.DuckDBPyConnection
T = TypeVar("T")

# Older DuckDB releases can read this format, and it rejects another file's write-ahead log.
STORAGE_VERSION = "v1.4.0"
# Past this, our own joins and sorts spill to disk.
MEMORY_LIMIT = "800MB"
DEFAULT_WAIT_S = 30
# Most holders let go before the pauses between attempts grow this long.
_SILENT_PAUSE_S = 0.5
# DuckDB's file locks keep processes apart, but not the threads of one process.
ONE_THREAD = threading.RLock()


class HeldError(TransientError):
    """Another process has the file open in a way that excludes us."""


def connect(spill_folder: Path | None = None) -> Connection:
    """An in-memory database that downloads nothing; with a folder, its memory is bounded."""
    config: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
    }
    if spill_folder:
        config |= {"memory_limit": MEMORY_LIMIT, "temp_directory": str(spill_folder)}
    connection = duckdb.connect(config=config)
    connection.execute("SET enable_progress_bar = false")
    return connection


def attach(file: Path, *, read_only: bool, spill_folder: Path | None = None) -> Connection:
    # Attaching, unlike connecting, sees a replaced file while this process has the old one open.
    options = "READ_ONLY" if read_only else f"STORAGE_VERSION {quoted(STORAGE_VERSION)}"
    connection = connect(spill_folder)
    try:
        connection.execute(f"ATTACH {quoted(file)} AS warehouse (TYPE duckdb, {options})")
        connection.execute("USE warehouse")
    except duckdb.Error as error:
        connection.close()
        raise _explain(error, file) from None
    return connection


def column_names(result: Connection) -> list[str]:
    """Those of the statement that a connection has just run."""
    return [column[0] for column in result.description or ()]


def patiently(attempt: Callable[[], T]) -> T:
    """Repeat an attempt for as long as another process holds the file, up to a limit."""
    wait_s = _wait_s()
    deadline = time.monotonic() + wait_s
    pause_s, has_told = 0.05, False
    while True:
        try:
            return attempt()
        except HeldError as error:
            if time.monotonic() >= deadline:
                raise
            if pause_s > _SILENT_PAUSE_S and not has_told:
                has_told = True
                log.info("%s: %s; waiting up to %g s.", error.where, error.what, wait_s)
        time.sleep(pause_s)
        pause_s = min(pause_s * 2, 1)


def _wait_s() -> float:
    setting = os.environ.get("OPORA_WAIT_SECONDS", DEFAULT_WAIT_S)
    try:
        return float(setting)
    except ValueError:
        raise InputError(f"{setting!r} is not a number", where="OPORA_WAIT_SECONDS") from None


def _explain(error: duckdb.Error, file: Path) -> Exception:
    message = str(error)
    if not re.search(r"Conflicting lock|already open in|used by another process", message):
        return InputError(
            f"DuckDB cannot open this file: {message.splitlines()[0]}",
            "Name an Opora warehouse, or a new file, with --db.",
            where=file,
        )
    holder = re.search(r"(?:held|open) in\s+(.*?\(PID \d+\))", message, re.DOTALL)
    return HeldError(
        f"held for writing by {holder[1] if holder else 'another process'}",
        "Close it there, or open it read-only (duckdb -readonly), then run this again. "
        "Staged work is kept.",
        where=file,
    )
