"""A warehouse's repositories and snapshots, read without DuckDB while the file is unchanged.

Importing DuckDB and opening the file would be a third of the time that one `ask` takes.
"""

from contextlib import suppress
from datetime import datetime

import msgspec

from opora.layers.core import seals
from opora.layers.core.errors import InputError
from opora.layers.core.versions import LAYERS, code_version, installation
from opora.layers.core.workspace import Workspace, log_of


class Snapshot(msgspec.Struct, frozen=True):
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


class History(msgspec.Struct, frozen=True):
    heads: dict[str, str] = {}  # each repository's snapshot id
    snapshots: tuple[Snapshot, ...] = ()  # in the order of indexing
    commit_stamps: dict[str, str] = {}  # by repository: see commits.py

    def head(self, repo: str) -> Snapshot | None:
        """Of the times that the head's content was current, the latest."""
        times = (s for s in reversed(self.snapshots) if s.snapshot_id == self.heads.get(repo))
        return max(times, key=lambda snapshot: snapshot.current_from, default=None)

    def choose(self, repo: str | None) -> str:
        """The repository that was named, or else the only one."""
        if repo in self.heads or (repo is None and len(self.heads) == 1):
            return repo or next(iter(self.heads))
        if not self.heads:
            raise InputError("the warehouse has no repositories", "Run `opora index SOURCE`.")
        problem = f"no repository is named {repo!r}" if repo else "there are several repositories"
        raise InputError(problem, f"Give --repo one of: {', '.join(self.heads)}.")


class _Copy(msgspec.Struct):
    state: str
    history: History
    # That of the code which last gave the file its tables and columns, if that is known.
    installation: str = ""


def read_history(workspace: Workspace, *, or_empty: bool = False) -> History:
    if or_empty and not workspace.warehouse.exists():
        return History()
    if copy := copied_history(workspace):
        return copy

    from opora.layers.warehouse.reader import open_warehouse
    from opora.layers.warehouse.snapshots import stored_history

    with open_warehouse(workspace.warehouse) as db:
        # While it is open, no writer can come between the two.
        history = stored_history(db)
        keep_copy(workspace, history)
    return history


def keep_copy(workspace: Workspace, history: History, *, has_every_table: bool = False) -> None:
    """Call this while no writer can change the warehouse."""
    copy = _Copy(_state(workspace), history, installation() if has_every_table else "")
    with suppress(OSError):
        seals.save(workspace.history, copy)


def is_as_published(workspace: Workspace) -> bool:
    """Whether this very code wrote the warehouse last, so that its schema needs no looking at."""
    copy = seals.load(workspace.history, _Copy)
    return bool(copy and (copy.state, copy.installation) == (_state(workspace), installation()))


def copied_history(workspace: Workspace, *, even_outdated: bool = False) -> History | None:
    """The history as this release last read it, if the warehouse has not changed since."""
    copy = seals.load(workspace.history, _Copy) if workspace.warehouse.exists() else None
    return copy.history if copy and (even_outdated or copy.state == _state(workspace)) else None


def _state(workspace: Workspace) -> str:
    files = (workspace.warehouse, log_of(workspace.warehouse))
    stats = (file.stat() for file in files if file.exists())
    stamps = [(stat.st_ino, stat.st_size, stat.st_ctime_ns) for stat in stats]
    return f"{code_version(LAYERS / 'warehouse')} {stamps}"
