"""Splits a run into train and test, with no conversation and no question on both sides.

A conversation is tied to each of its questions, and whatever is tied together is one group. The
groups are found in SQL, so that they spill to disk like everything else, and over the whole run,
so that every export of a log splits it the same way, whatever its filters and its router.
"""

from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import rows_changed

sql = SqlFolder(__file__)


def choose_test_rows(db: Connection, run: str, share: float | None) -> None:
    """Fill the temporary table `test_rows` with positions."""
    db.execute("CREATE TEMP TABLE test_rows (position BIGINT)")
    if not share:
        return
    db.execute(sql("split_turns"), {"run": run})
    db.execute(sql("split_ties"))
    # Each round joins every node to its least neighbour, which soon leaves one node to a group.
    while rows_changed(db, sql("split_join_least")):
        while rows_changed(db, sql("split_skip_parents")):
            pass
        db.execute(sql("split_retie"))
    db.execute(sql("split_fill_test"), {"share": share})
