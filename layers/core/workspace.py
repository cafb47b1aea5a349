"""A warehouse file, and the folder beside it that holds whatever can be rebuilt."""

import fcntl
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workspace:
    warehouse: Path

    @classmethod
    def at(cls, warehouse: Path | str) -> "Workspace":
        # Resolved, since workers may run elsewhere and a rename must replace a link's target.
        path = Path(warehouse).expanduser().resolve()
        if path.is_dir():
            raise InputError("this is a folder", "Name a file with --db.", where=warehouse)
        return cls(path)

    @property
    def folder(self) -> Path:
        return self.warehouse.with_name(f"{self.warehouse.name}.work")

    @property
    def history(self) -> Path:
        return self.folder / "history.msgpack"

    @property
    def mirrors(self) -> Path:
        return self.folder / "mirrors"

    @property
    def replies(self) -> Path:
        return self.folder / "replies"

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    # Names are the user's text, so only their digests reach the file system.
    def build_folder(self, repo: str) -> Path:
        return self.folder / "builds" / digest(repo)

    def search_indexes(self, repo: str) -> Path:
        return self.folder / "search" / digest(repo)

    def run_folder(self, run: str) -> Path:
        return self.runs / digest(run)

    @contextmanager
    def lock(self, activity: str, *, wait: bool = True, shared: bool = False) -> Iterator[None]:
        """Keep other processes from the same activity. A killed holder's lock frees itself."""
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        (self.folder / "locks").mkdir(parents=True, exist_ok=True)
        with (self.folder / "locks" / digest(activity)).open("w") as lock:
            try:
                fcntl.flock(lock, mode | fcntl.LOCK_NB)
            except BlockingIOError:
                if not wait:
                    raise BusyError(f"another process is {activity}", "Let it finish.") from None
                log.info("Waiting for another process that is %s.", activity)
                fcntl.flock(lock, mode)
            yield


def log_of(database: Path) -> Path:
    """DuckDB's write-ahead log."""
    return database.with_name(f"{database.name}.wal")


def indexing(repo: str) -> str:
    """The name of the lock on a repository's build folder."""
    return f"indexing {repo}"


class BusyError(InputError):
    """Another process holds the lock."""


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder; it becomes `target` only once complete."""
    if not target.parent.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
    draft = _unfinished_name(target)
    try:
        yield draft
        draft.replace(target)
    except BaseException as error:
        # Folders are named by their content: a twin that finished first wrote the same.
        has_twin = isinstance(error, OSError) and draft.is_dir() and target.is_dir()
        delete(draft)
        if not has_twin:
            raise


def _unfinished_name(path: Path) -> Path:
    return path.with_name(f".{os.urandom(8).hex()}.unfinished")


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        # Renamed first: a folder that exists under its own name is taken to be whole.
        with suppress(OSError):
            shutil.rmtree(path.rename(_unfinished_name(path)), ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def delete_all_but(folder: Path, keep: set[str]) -> None:
    if folder.is_dir():
        for child in folder.iterdir():
            if child.name not in keep:
                delete(child)


def size_of(path: Path) -> int:
    """The bytes in a file, or in a folder's files, while other processes may be changing them."""
    files = [Path(root, name) for root, _, names in os.walk(path) for name in names] or [path]
    total = 0
    for file in files:
        with suppress(OSError):
            total += file.lstat().st_size
    return total
