"""What questions need of the warehouse beyond one snapshot: links, commits, names that are gone.

Each result is kept in the work folder under a name made from its inputs, so that only the first
question after an index opens the warehouse.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec

from opora.layers.core import seals
from opora.layers.core.ids import digest
from opora.layers.core.sql_files import SqlFolder
from opora.layers.core.workspace import Workspace, delete
from opora.layers.sources.commits import CommitRecord, Tag
from opora.layers.warehouse.history import History

# Each index leaves a few results behind that nothing will ask for again.
MAX_KEPT_RESULTS = 500

Row = TypeVar("Row")
sql = SqlFolder(__file__)


class Link(NamedTuple):
    """A row of `service_links` or `doc_links`."""

    kind: str
    name: str
    repo: str
    service: str
    path: str
    line: int
    symbol_id: str | None
    target_repo: str
    target_service: str
    target_path: str
    target_line: int
    target_symbol_id: str | None


class FormerSymbol(NamedTuple):
    """A definition whose name a later snapshot does not have."""

    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    snapshot_id: str  # the last to have it


class FileChange(NamedTuple):
    path: str
    change: str  # added, removed or changed
    added_names: tuple[str, ...]
    removed_names: tuple[str, ...]


class Archive:
    def __init__(self, workspace: Workspace, history: History) -> None:
        self._workspace, self._history = workspace, history

    def links(self, snapshot_ids: Collection[str]) -> list[Link]:
        return self._between("service_links", snapshot_ids)

    def doc_links(self, snapshot_ids: Collection[str]) -> list[Link]:
        return self._between("doc_links", snapshot_ids) if len(snapshot_ids) > 1 else []

    def commits(self, repo: str) -> list[CommitRecord]:
        """Newest first."""
        return self._from_git(CommitRecord, "commits", repo)

    def tags(self, repo: str) -> list[Tag]:
        return self._from_git(Tag, "tags", repo)

    def former_symbols(self, snapshot_id: str, earlier_ids: list[str]) -> list[FormerSymbol]:
        """`earlier_ids` are in the order of time."""
        parameters = {"snapshot": snapshot_id, "earlier": earlier_ids}
        return self._rows(FormerSymbol, sql("archive/former_symbols"), parameters)

    def file_changes(self, before_id: str, after_id: str) -> list[FileChange]:
        parameters = {"before": before_id, "after": after_id}
        return self._rows(FileChange, sql("archive/file_changes"), parameters)

    def _between(self, view: str, snapshot_ids: Collection[str]) -> list[Link]:
        """A view over the heads, with other snapshots standing in for them."""
        query = sql("archive/between", view=sql(f"views/{view}"), columns=", ".join(Link._fields))
        return self._rows(Link, query, {"snapshots": sorted(snapshot_ids)})

    def _from_git(self, row: type[Row], table: str, repo: str) -> list[Row]:
        if not (stamp := self._history.commit_stamps.get(repo)):
            return []
        columns = ", ".join(row._fields)  # type: ignore[attr-defined]
        query = sql("archive/from_git", table=table, columns=columns)
        return self._rows(row, query, {"repo": repo}, stamp)

    def _rows(
        self, row: type[Row], query: str, parameters: dict[str, Any], stamp: str = ""
    ) -> list[Row]:
        file = self._workspace.folder / "archive" / digest(query, parameters, stamp)
        if (kept := seals.load(file, list[row])) is not None:  # type: ignore[valid-type]
            return kept

        from opora.layers.warehouse.reader import open_warehouse

        with open_warehouse(self._workspace.warehouse) as db:
            encoded = msgspec.msgpack.encode(db.execute(query, parameters).fetchall())
        with suppress(OSError):
            _keep(file, encoded)
        return msgspec.msgpack.decode(encoded, type=list[row])  # type: ignore[valid-type]


def _keep(file: Path, encoded: bytes) -> None:
    seals.write_checked(file, encoded)
    kept = sorted(file.parent.glob("[!.]*"), key=lambda each: each.stat().st_mtime_ns)
    for old in kept[:-MAX_KEPT_RESULTS]:
        delete(old)
