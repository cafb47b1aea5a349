"""The schema's version, its creation, its migrations and its views."""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest
from opora.layers.warehouse.connections import Connection, sql

FORMAT = 2
# What declarations cannot say, by the format that it leads to: see sql/migrations/README.md.
MIGRATIONS = {int(version): text for version, text in sql.read_all("migrations").items()}

# `ordinal` keeps the order of a part's rows, so a search index rebuilt from them is the same.
_PART_COLUMNS = {"ordinal": "INTEGER", "part_id": "UBIGINT"}


def current_version() -> int:
    return max([FORMAT, *MIGRATIONS])


def stored_version(db: Connection, file: Path) -> int:
    """The file's schema version. Refuses a file that this release must not touch."""
    try:
        version = int(_read_meta(db)["schema_version"])
    except (duckdb.Error, KeyError, ValueError):
        raise InputError(
            "this database is not an Opora warehouse",
            "Name an Opora warehouse, or a new file, with --db.",
            where=file,
        ) from None
    if version > current_version():
        raise InputError(
            f"written by a newer Opora (format {version}; this one reads {current_version()})",
            "Upgrade Opora, or name another file with --db.",
            where=file,
        )
    return version


def create(db: Connection) -> None:
    db.execute("CREATE SCHEMA internal; CREATE SCHEMA history")
    _add_what_is_declared(db)
    _write_meta(db, "schema_version", current_version())


def migrate(db: Connection, version: int) -> None:
    has_grown = _add_what_is_declared(db)
    for later in range(version + 1, current_version() + 1):
        if later in MIGRATIONS:
            db.execute(MIGRATIONS[later])
        _write_meta(db, "schema_version", later)
    if has_grown or version < current_version():
        _create_views(db, {})
        # The views over replays are the caller's, and are made again when one next brings them.
        db.execute("DELETE FROM internal.meta WHERE key = 'views_version'")


def layer_names(db: Connection) -> list[str]:
    return [name for (name,) in db.execute(sql("layer_names")).fetchall()]


def has_views(db: Connection) -> bool:
    """Whether the views over replays were made since the last migration."""
    return "views_version" in _read_meta(db)


def refresh_views(db: Connection, query_views: Mapping[str, str]) -> None:
    """Bring the views up to this release. They hold no data, so this needs no migration."""
    texts = {**sql.read_all("views"), **query_views}
    version = digest(current_version(), sql("layer_views"), *texts.items())
    if _read_meta(db).get("views_version") != version:
        _create_views(db, query_views)
        _write_meta(db, "views_version", version)


def _add_what_is_declared(db: Connection) -> bool:
    """Create the tables and columns that the file lacks; say whether there were any."""
    stored = dict(db.execute(sql("stored_columns")).fetchall())
    statements = []
    for table, columns in _declared_tables().items():
        lacking = [f'"{n}" {kind}' for n, kind in columns.items() if n not in stored.get(table, ())]
        if table in stored:
            statements += [f"ALTER TABLE internal.{table} ADD COLUMN {new}" for new in lacking]
        else:
            statements.append(f"CREATE TABLE internal.{table} ({', '.join(lacking)})")
    for statement in statements:
        db.execute(statement)
    return bool(statements)


def _declared_tables() -> dict[str, dict[str, str]]:
    # These import Polars and every layer, which a reader of the warehouse does without.
    from opora.layers.warehouse.columns import columns_of
    from opora.layers.warehouse.storage import TABLES
    from opora.layers.warehouse.tables import LAYERS

    layers = {name: columns_of(table.row) | _PART_COLUMNS for name, table in LAYERS.items()}
    return {name: columns_of(row) for name, row in TABLES.items()} | layers


def _create_views(db: Connection, query_views: Mapping[str, str]) -> None:
    views = {**sql.read_all("views"), **query_views}
    for layer in layer_names(db):
        db.execute(sql("layer_views", layer=layer))
    for name in _in_dependency_order(views):
        db.execute(f"CREATE OR REPLACE VIEW {name} AS\n{views[name]}")


def _in_dependency_order(views: Mapping[str, str]) -> list[str]:
    def reads(name: str) -> list[str]:
        tables = re.findall(r"\b(?:FROM|JOIN)\s+([\w.]+)", views[name])
        return [table for table in tables if table in views and table != name]

    return list(TopologicalSorter({name: reads(name) for name in views}).static_order())


def _read_meta(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT key, value FROM internal.meta").fetchall())


def _write_meta(db: Connection, key: str, value: object) -> None:
    db.execute("DELETE FROM internal.meta WHERE key = ?", [key])
    db.execute("INSERT INTO internal.meta VALUES (?, ?)", [key, str(value)])
