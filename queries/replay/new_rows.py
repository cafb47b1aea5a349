"""Which of a log's rows a schedule has replayed before.

A row with an id or a time is known by its `row_key`. A row with neither is known only by its place:
it is old if its file begins with all that some file held at the last run. So a file may grow or be
renamed, while the same question in the next day's file is new.
"""

from pathlib import Path

from opora.layers.core.sql_files import SqlFolder, file_list, quoted
from opora.layers.warehouse.connections import Connection

sql = SqlFolder(__file__)


def mark_replayed(db: Connection, remembered: Path, file_ends: Path) -> None:
    """Fill a plan's `replayed` table, and write the keys that remember where each file ends now."""
    db.execute("SET VARIABLE remembered_files = ?", [file_list([remembered])])
    db.execute(sql("replayed"))
    db.execute(f"COPY (\n{sql('file_ends')}) TO {quoted(file_ends)} (FORMAT parquet)")
