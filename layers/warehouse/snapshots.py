"""Which repositories and snapshots a warehouse holds, and how they come and go."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path

from opora.layers.warehouse.connections import Connection, sql
from opora.layers.warehouse.schema import layer_names


@dataclass(frozen=True)
class Snapshot:
    snapshot_id: str
    repo: str
    ref: str | None
    commit: str | None
    committed_at: datetime | None
    indexed_at: datetime
    current_from: datetime
    extractor_version: str
    files: int
    parsed_files: int


def read_snapshots(db: Connection) -> list[Snapshot]:
    rows = db.execute("SELECT * FROM internal.snapshots ORDER BY indexed_at").fetchall()
    return [Snapshot(*row) for row in rows]


def read_heads(db: Connection) -> dict[str, str]:
    """Each repository's current snapshot id."""
    return dict(db.execute("SELECT repo, head_id FROM internal.repositories ORDER BY 1").fetchall())


def add_snapshot(db: Connection, snapshot: Snapshot, layers: Mapping[str, Sequence[Path]]) -> None:
    """Record a snapshot, storing only the parts that no other snapshot has brought."""
    known = "SELECT 1 FROM internal.snapshots WHERE snapshot_id = ?"
    if not db.execute(known, [snapshot.snapshot_id]).fetchone():
        for layer, paths in layers.items():
            files = {"files": [str(path) for path in paths]}
            db.execute(sql("add_parts", layer=layer), files)
            db.execute(sql("list_parts", layer=layer), files | {"snapshot": snapshot.snapshot_id})
    db.execute(sql("add_snapshot"), asdict(snapshot))


def move_head(db: Connection, repo: str, source: str, snapshot_id: str) -> None:
    db.execute("DELETE FROM internal.repositories WHERE repo = ?", [repo])
    db.execute("INSERT INTO internal.repositories VALUES (?, ?, ?)", [repo, source, snapshot_id])


def remove_repository(db: Connection, repo: str) -> None:
    db.execute("DELETE FROM internal.repositories WHERE repo = ?", [repo])
    db.execute("DELETE FROM internal.snapshots WHERE repo = ?", [repo])
    drop_unused_parts(db)


def drop_unused_parts(db: Connection) -> None:
    db.execute(sql("unlist_parts"))
    for layer in layer_names(db):
        db.execute(sql("drop_parts", layer=layer))
