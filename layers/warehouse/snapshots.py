"""Which repositories and snapshots a warehouse holds, and how they come and go."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import asdict

from opora.layers.core.sql_files import file_list
from opora.layers.warehouse.commits import forget_commits, stored_stamps
from opora.layers.warehouse.connections import Connection, sql
from opora.layers.warehouse.history import History, Snapshot
from opora.layers.warehouse.schema import layer_names


def stored_history(db: Connection) -> History:
    heads = db.execute("SELECT repo, head_id FROM internal.repositories ORDER BY 1").fetchall()
    rows = db.execute("SELECT * FROM internal.snapshots ORDER BY indexed_at").fetchall()
    return History(dict(heads), tuple(Snapshot(*row) for row in rows), stored_stamps(db))


def add_snapshot(db: Connection, snapshot: Snapshot) -> None:
    db.execute(sql("add_snapshot"), asdict(snapshot))


def has_rows(db: Connection, snapshot_id: str) -> bool:
    known = "SELECT 1 FROM internal.snapshots WHERE snapshot_id = ?"
    return db.execute(known, [snapshot_id]).fetchone() is not None


def add_parts(db: Connection, staged: Sequence[Path], *, even_known: bool = False) -> None:
    """Store the parts in some staged folders that no snapshot has brought.

    Each folder lists its parts, so a table with nothing new is not read.
    """
    if not staged:
        return
    db.execute(sql("lacking_parts"), _lists(db, staged) | {"even_known": even_known})
    lacking = (
        "SELECT layer, list(DISTINCT filename ORDER BY filename) FROM lacking_parts GROUP BY 1"
    )
    for layer, lists in db.execute(lacking).fetchall():
        files = file_list(Path(each).with_stem(layer) for each in lists)
        db.execute(sql("add_parts", layer=layer), {"files": files})


def list_parts(db: Connection, snapshot_id: str, staged: Sequence[Path]) -> None:
    db.execute(sql("list_parts"), _lists(db, staged) | {"snapshot": snapshot_id})


def add_successor(
    db: Connection, snapshot_id: str, earlier_id: str, gone: Sequence[Path], come: Sequence[Path]
) -> bool:
    """Store a snapshot from the staged folders that set it apart from an earlier one.

    Returns False, with nothing stored, if the warehouse has that one in other parts or not at all.
    """
    earlier = _lists(db, gone) | {"earlier": earlier_id}
    if db.execute(sql("unlisted_parts"), earlier).fetchone():
        return False
    add_parts(db, come)
    del earlier["layers"]
    db.execute(sql("keep_parts"), earlier | {"snapshot": snapshot_id})
    list_parts(db, snapshot_id, come)
    return True


def replace_rows(db: Connection, snapshot_id: str, staged: Sequence[Path]) -> None:
    """Store a snapshot's rows afresh, trusting none that the warehouse has under their names."""
    db.execute("DELETE FROM internal.snapshot_parts WHERE snapshot_id = ?", [snapshot_id])
    for layer in layer_names(db):
        db.execute(sql("drop_parts", layer=layer))
        db.execute(sql("drop_staged_parts", layer=layer), {"files": _lists(db, staged)["files"]})
    add_parts(db, staged, even_known=True)
    list_parts(db, snapshot_id, staged)


def _lists(db: Connection, staged: Sequence[Path]) -> dict[str, object]:
    files = file_list(folder / "parts.parquet" for folder in staged)
    return {"files": files, "layers": layer_names(db)}


def move_head(db: Connection, repo: str, source: str, snapshot_id: str) -> None:
    db.execute("DELETE FROM internal.repositories WHERE repo = ?", [repo])
    db.execute("INSERT INTO internal.repositories VALUES (?, ?, ?)", [repo, source, snapshot_id])


def remove_repository(db: Connection, repo: str) -> None:
    db.execute("DELETE FROM internal.repositories WHERE repo = ?", [repo])
    db.execute("DELETE FROM internal.snapshots WHERE repo = ?", [repo])
    forget_commits(db, repo)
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
