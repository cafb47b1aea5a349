"""Read-only access to a warehouse."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.layers.warehouse import schema
from opora.layers.warehouse.connections import ONE_THREAD, Connection, HeldError, attach, patiently
from opora.layers.warehouse.publisher import publishing


@contextmanager
def open_warehouse(
    path: Path, spill_folder: Path | None = None, views: Mapping[str, str] | None = None
) -> Iterator[Connection]:
    """A read-only connection. An earlier format is migrated first, and then given `views`."""
    workspace = Workspace.at(path)
    if not workspace.warehouse.exists():
        raise InputError(
            "there is no warehouse here",
            "Make one with `opora index SOURCE`, or name another with --db.",
            where=path,
        )

    def attempt() -> Connection:
        return attach(workspace.warehouse, read_only=True, spill_folder=spill_folder)

    with ONE_THREAD, patiently(attempt) as db:
        is_current = schema.stored_version(db, path) == schema.current_version()
        if is_current and (views is None or schema.has_views(db)):
            yield db
            return
    with publishing(workspace, views):
        pass  # publishing nothing still migrates
    with ONE_THREAD, patiently(attempt) as db:
        yield db


def refuse_foreign_file(workspace: Workspace) -> None:
    """Fail before any work if its result could never be published. A holder may yet let go."""
    if workspace.warehouse.exists():
        with ONE_THREAD, suppress(HeldError), attach(workspace.warehouse, read_only=True) as db:
            schema.stored_version(db, workspace.warehouse)


def view_names(db: Connection) -> list[str]:
    query = "SELECT view_name FROM duckdb_views() WHERE schema_name = 'main' AND NOT internal"
    return [name for (name,) in db.execute(query).fetchall()]
