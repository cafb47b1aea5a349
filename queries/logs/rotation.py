"""Which rows of a growing, rotating log a schedule has replayed already.

A row with an id or a time is known by its key. One with neither looks the same when it is asked
again tomorrow, so it is known by its place: a schedule remembers how each file ended, and such a
row is old only if it stands before a remembered ending. A file that grew, was renamed or lost its
head still holds its old ending; the next day's file does not.
"""

from pathlib import Path
from typing import NamedTuple

from opora.layers.core.sql_files import SqlFolder, file_list, quoted
from opora.layers.warehouse.connections import connect
from opora.queries.logs.staging import StagedLog

sql = SqlFolder(__file__)


class Sifted(NamedTuple):
    """Parquet files with a `row_key` column."""

    replayed: Path  # the keys to leave out
    marks: Path  # to remember beside the keys of the rows, once the run is published


def sift(staged: StagedLog, remembered: Path | None, folder: Path) -> Sifted:
    sifted = Sifted(folder / "sifted.parquet", folder / "marks.parquet")
    with connect(folder / "sifting") as db:
        db.execute("CREATE TABLE remembered (row_key VARCHAR)")
        if remembered:
            insert = "INSERT INTO remembered FROM read_parquet(?, hive_partitioning = false)"
            db.execute(insert, [file_list([remembered])])
        db.execute(sql("mark_rows"), {"rows": file_list(staged.rows)})
        for name, target in zip(("old_rows", "new_marks"), sifted, strict=True):
            db.execute(f"COPY (\n{sql(name)}) TO {quoted(target)} (FORMAT parquet)")
    return sifted
