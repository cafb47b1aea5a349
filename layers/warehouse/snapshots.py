"""Which repositories and snapshots a warehouse holds, and how they come and go."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import asdict

from opora.layers.core.sql_files import file_list
from opora.layers.warehouse.connections import Connection, sql
from opora.layers.warehouse.history import History, Snapshot
from opora.layers.warehouse.schema import layer_names


def stored_history(db: Connection) -> History:
    heads = db.execute("SELECT repo, head_id FROM internal.repositories ORDER BY 1").fetchall()
    rows = db.execute("SELECT * FROM internal.snapshots ORDER BY indexed_at").fetchall()
    return History(dict(heads), tuple(Snapshot(*row) for row in rows))


def add_snapshot(
    db: Connection, snapshot: Snapshot, staged: Iterable[tuple[str, list[Path]]]
) -> None:
    """Record a snapshot, storing only the parts that no other snapshot has brought."""
    known = "SELECT 1 FROM internal.snapshots WHERE snapshot_id = ?"
    if not db.execute(known, [snapshot.snapshot_id]).fetchone():
        for layer, paths in staged:
            files = {"files": file_list(paths)}
            db.execute(sql("add_parts", layer=layer), files)
            db.execute(sql("list_parts", layer=layer), {**files, "snapshot": snapshot.snapshot_id})
    db.execute(sql("add_snapshot"), asdict(snapshot))


def move_head(db: Connection, repo: str, source: str, snapshot_id: str) -> None:
    db.execute("DELETE FROM internal.repositories WHERE repo = ?", [repo])
    db.execute("INSERT INTO internal.repositories VALUES (?, ?, ?)", [repo, source, snapshot_id])


def remove_repository(db: Connection, repo: str) -> None:
    db.execute("DELETE FROM internal.repositories WHERE repo = ?", [repo])
    db.execute("DELETE FROM internal.snapshots WHERE repo = ?", [repo])
    _drop_unused_parts(db)


def drop_snapshots(db: Connection, snapshots: Sequence[Snapshot]) -> None:
    for snapshot in snapshots:
        db.execute(sql("drop_snapshot"), [snapshot.snapshot_id, snapshot.indexed_at])
    _drop_unused_parts(db)


def read_sources(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT repo, source FROM internal.repositories").fetchall())


def _drop_unused_parts(db: Connection) -> None:
    db.execute(sql("unlist_parts"))
    for layer in layer_names(db):
        db.execute(sql("drop_parts", layer=layer))
