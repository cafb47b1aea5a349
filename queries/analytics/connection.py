"""A connection for heavy reading: bounded in memory, and with this release's views."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

from opora.layers.warehouse.connections import Connection, column_names
from opora.layers.warehouse.reader import open_warehouse
from opora.queries.analytics.metrics import query_views, subquery

Record = dict[str, Any]

# Each thread needs its share of the memory limit, however many cores there are.
MAX_THREADS = 4


@contextmanager
def open_for_analysis(warehouse: Path) -> Iterator[Connection]:
    with (
        TemporaryDirectory(prefix="opora-") as spill,
        open_warehouse(warehouse, Path(spill), query_views()) as db,
    ):
        db.execute(f"SET threads = least(current_setting('threads'), {MAX_THREADS})")
        try:
            yield db
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None


def use_views(db: Connection, *names: str) -> None:
    """Shadow the warehouse's views, which may be an older release's, with this release's."""
    for name in names:
        db.execute(f"CREATE OR REPLACE TEMP VIEW {name} AS FROM {subquery(name)}")


def records(db: Connection, statement: str, **parameters: object) -> list[Record]:
    result = db.execute(statement, parameters)
    columns = column_names(result)
    return [dict(zip(columns, row, strict=True)) for row in result.fetchall()]


def rows_changed(db: Connection, statement: str, **parameters: object) -> int:
    """Run a statement that changes rows or creates a table, and count those rows."""
    return int(db.execute(statement, parameters).fetchall()[0][0])
