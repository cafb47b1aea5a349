"""The only writer of a warehouse: one transaction, so that no reader sees half a change."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path

from opora.layers.core.errors import TransientError
from opora.layers.core.sql_files import quoted
from opora.layers.core.workspace import Workspace, delete, log_of
from opora.layers.warehouse import schema
from opora.layers.warehouse.connections import (
    ONE_THREAD,
    STORAGE_VERSION,
    Connection,
    HeldError,
    attach,
    patiently,
)
from opora.layers.warehouse.history import is_as_published, keep_copy
from opora.layers.warehouse.snapshots import stored_history

PUBLISHING = "writing to the warehouse"


@contextmanager
def publishing(
    workspace: Workspace, views: Mapping[str, str] | None = None
) -> Iterator[Connection]:
    """A transaction on the warehouse, which is created or migrated first if need be."""
    with ONE_THREAD, workspace.lock(PUBLISHING):
        draft = _Draft(workspace)
        is_new, is_known = not workspace.warehouse.exists(), is_as_published(workspace)
        with draft.written() if is_new else patiently(partial(draft.writer, is_known)) as db:
            db.begin()
            if is_new:
                schema.create(db)
            elif not is_known:
                schema.migrate(db, schema.stored_version(db, workspace.warehouse))
            if views is not None:
                schema.refresh_views(db, views)
            yield db
            history = stored_history(db)
            delete(workspace.history)
            db.commit()
        keep_copy(workspace, history, has_every_table=True)


def compact(workspace: Workspace) -> None:
    """Rewrite the file without its free blocks: DuckDB reuses them, but never gives them back."""
    with ONE_THREAD, workspace.lock(PUBLISHING):
        draft = _Draft(workspace)
        with patiently(draft.reader) as db, draft.replacing() as file:
            db.execute(f"ATTACH {quoted(file)} AS compact (STORAGE_VERSION '{STORAGE_VERSION}')")
            db.execute("COPY FROM DATABASE warehouse TO compact")
            db.execute("DETACH compact")


class _Draft:
    """A second file in which to make a change that then replaces the warehouse."""

    def __init__(self, workspace: Workspace) -> None:
        self.warehouse = workspace.warehouse
        self.folder = workspace.folder / "publishing"
        self.file = self.folder / "draft.duckdb"
        self.ready = self.folder / "ready.duckdb"
        self._recover()

    def reader(self) -> Connection:
        return attach(self.warehouse, read_only=True, spill_folder=self.folder)

    def writer(self, is_known: bool) -> AbstractContextManager[Connection]:
        """Write in place if nobody has the file open, or to a copy if only readers do."""
        if not is_known:  # opening for writing may itself change a file, so look before that
            with self.reader() as db:
                schema.stored_version(db, self.warehouse)
        try:
            return attach(self.warehouse, read_only=False, spill_folder=self.folder)
        except HeldError:
            return self._copied()

    @contextmanager
    def written(self) -> Iterator[Connection]:
        with (
            self.replacing() as file,
            attach(file, read_only=False, spill_folder=self.folder) as db,
        ):
            yield db
            db.execute("CHECKPOINT")

    @contextmanager
    def replacing(self) -> Iterator[Path]:
        try:
            yield self.file
            if self.warehouse.exists():
                shutil.copymode(self.warehouse, self.file)
            with self.file.open("r+b") as written:
                os.fsync(written.fileno())
            self.file.replace(self.ready)
            self._swap()
        finally:
            delete(self.file)
            delete(log_of(self.file))

    @contextmanager
    def _copied(self) -> Iterator[Connection]:
        before = self._state()
        shutil.copyfile(self.warehouse, self.file)
        if log_of(self.warehouse).exists():
            # A killed writer's last commits are only there.
            shutil.copyfile(log_of(self.warehouse), log_of(self.file))
        # Being a reader keeps writers out until the swap. It comes after the copy because
        # closing any descriptor of a file drops this process's locks on it.
        with patiently(self.reader):
            if self._state() != before:
                raise TransientError(
                    "changed while it was copied", "Run this again.", self.warehouse
                )
            with self.written() as db:
                yield db

    def _swap(self) -> None:
        # The new file would be unopenable beside the old one's log.
        delete(log_of(self.warehouse))
        self.ready.replace(self.warehouse)

    def _recover(self) -> None:
        """Finish a swap that was killed between its two steps, and clear any other leftovers."""
        if self.ready.exists() and all(
            changed_ns <= self.ready.stat().st_mtime_ns for changed_ns in self._state()
        ):
            self._swap()
        delete(self.folder)
        self.folder.mkdir(parents=True)

    def _state(self) -> list[int]:
        files = (self.warehouse, log_of(self.warehouse))
        return [file.stat().st_mtime_ns for file in files if file.exists()]
