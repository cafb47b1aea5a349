"""Read-only access to a warehouse."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opora.layers.errors import InputError
from opora.layers.warehouse import schema
from opora.layers.warehouse.connections import Connection, attach, patiently
from opora.layers.warehouse.publisher import publishing
from opora.layers.workspace import Workspace


@contextmanager
def open_warehouse(path: Path, spill_folder: Path | None = None) -> Iterator[Connection]:
    """A read-only connection. A warehouse of an earlier format is migrated first."""
    workspace = Workspace.at(path)
    if not workspace.warehouse.exists():
        raise InputError(
            "there is no warehouse here",
            "Make one with `opora index SOURCE`, or name another with --db.",
            where=path,
        )

    def attempt() -> Connection:
        return attach(workspace.warehouse, read_only=True, spill_folder=spill_folder)

    with patiently(attempt) as db:
        if schema.stored_version(db, path) == schema.current_version():
            yield db
            return
    with publishing(workspace):
        pass  # publishing nothing still migrates
    with patiently(attempt) as db:
        yield db
