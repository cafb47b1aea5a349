"""Which repositories and snapshots a warehouse holds, and how they come and go."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from opora.layers.errors import InputError
from opora.layers.sql_files import file_list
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


@dataclass(frozen=True)
class History:
    heads: dict[str, str] = field(default_factory=dict)  # each repository's snapshot id
    snapshots: tuple[Snapshot, ...] = ()  # in the order of indexing

    @classmethod
    def read(cls, db: Connection) -> "History":
        heads = db.execute("SELECT repo, head_id FROM internal.repositories ORDER BY 1").fetchall()
        rows = db.execute("SELECT * FROM internal.snapshots ORDER BY indexed_at").fetchall()
        return cls(dict(heads), tuple(Snapshot(*row) for row in rows))

    def head(self, repo: str) -> Snapshot | None:
        head_id = self.heads.get(repo)
        return next((s for s in reversed(self.snapshots) if s.snapshot_id == head_id), None)

    def choose(self, repo: str | None) -> str:
        """The repository that was named, or else the only one."""
        if repo in self.heads or (repo is None and len(self.heads) == 1):
            return repo or next(iter(self.heads))
        if not self.heads:
            raise InputError("the warehouse has no repositories", "Run `opora index SOURCE`.")
        problem = f"no repository is named {repo!r}" if repo else "there are several repositories"
        raise InputError(problem, f"Give --repo one of: {', '.join(self.heads)}.")


def add_snapshot(db: Connection, snapshot: Snapshot, staged: Callable[[str], list[Path]]) -> None:
    """Record a snapshot, storing only the parts that no other snapshot has brought."""
    known = "SELECT 1 FROM internal.snapshots WHERE snapshot_id = ?"
    if not db.execute(known, [snapshot.snapshot_id]).fetchone():
        for layer in layer_names(db):
            files = {"files": file_list(staged(layer))}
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
