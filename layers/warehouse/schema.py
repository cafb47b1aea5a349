"""The schema's version, its creation, its migrations and its views."""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path

import duckdb

from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest
from opora.layers.warehouse.connections import Connection, sql

# Each file in sql/migrations is named after the version that it leads to: 2.sql, 3.sql, ...
MIGRATIONS = {int(version): text for version, text in sql.read_all("migrations").items()}

_COLUMN_TYPES = {
    "String": "VARCHAR",
    "Int32": "INTEGER",
    "Float64": "DOUBLE",
    "Boolean": "BOOLEAN",
    "List(String)": "VARCHAR[]",
}


def current_version() -> int:
    return max(MIGRATIONS, default=1)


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
    from opora.layers.warehouse.tables import LAYERS

    db.execute(sql("schema"))
    for name, table in LAYERS.items():
        columns = (f'"{name}" {_COLUMN_TYPES[str(kind)]}' for name, kind in table.schema.items())
        db.execute(sql("layer_table", layer=name, columns=", ".join(columns)))
    _write_meta(db, "schema_version", current_version())


def migrate(db: Connection, version: int) -> None:
    for later in range(version + 1, current_version() + 1):
        db.execute(MIGRATIONS[later])
        _write_meta(db, "schema_version", later)


def layer_names(db: Connection) -> list[str]:
    return [name for (name,) in db.execute(sql("layer_names")).fetchall()]


def refresh_views(db: Connection, query_views: Mapping[str, str]) -> None:
    """Bring the views up to this release. They hold no data, so this needs no migration."""
    views = {**sql.read_all("views"), **query_views}
    version = digest(current_version(), sql("layer_views"), *views.items())
    if _read_meta(db).get("views_version") == version:
        return
    for layer in layer_names(db):
        db.execute(sql("layer_views", layer=layer))
    for name in _in_dependency_order(views):
        db.execute(f"CREATE OR REPLACE VIEW {name} AS\n{views[name]}")
    _write_meta(db, "views_version", version)


def _in_dependency_order(views: Mapping[str, str]) -> list[str]:
    def reads(name: str) -> list[str]:
        tables = re.findall(r"\b(?:FROM|JOIN)\s+(\w+)", views[name])
        return [table for table in tables if table in views and table != name]

    return list(TopologicalSorter({name: reads(name) for name in views}).static_order())


def _read_meta(db: Connection) -> dict[str, str]:
    return dict(db.execute("SELECT key, value FROM internal.meta").fetchall())


def _write_meta(db: Connection, key: str, value: object) -> None:
    db.execute("DELETE FROM internal.meta WHERE key = ?", [key])
    db.execute("INSERT INTO internal.meta VALUES (?, ?)", [key, str(value)])
