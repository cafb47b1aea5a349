import gzip
from pathlib import Path
from typing import NamedTuple

import polars as pl
import pytest

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse import runs, schema, storage
from opora.layers.warehouse.publisher import publishing

# Written by the first release from the sample. It is never made again.
VERSION_1 = Path(__file__).with_name("fixtures") / "version-1.duckdb.gz"
FORMAT = "SELECT value FROM internal.meta WHERE key = 'schema_version'"


@pytest.fixture
def stored(opora):
    opora.db.write_bytes(gzip.decompress(VERSION_1.read_bytes()))
    return opora


def test_a_migrated_warehouse_has_todays_views_before_any_new_work(stored):
    stored("status")
    stored("sql", "claims")
    assert [name for name, rows in stored.layers().items() if not rows] == ["service_endpoints"]
    assert stored.value("SELECT count(*) FROM claims") == 0
    assert stored.rows("SELECT DISTINCT logged_answer, p_right FROM results") == [(None, None)]
    assert stored.rows("SELECT DISTINCT repo, features FROM evidence") == [("bookshop", None)]


def test_a_declared_table_and_column_reach_an_existing_warehouse(stored, monkeypatch):
    class Repository(NamedTuple):
        repo: str
        owners: tuple[str, ...]

    monkeypatch.setitem(storage.TABLES, "repositories", Repository)
    monkeypatch.setitem(storage.TABLES, "teams", Repository)
    assert stored.rows("SELECT repo, owners FROM internal.repositories") == [("bookshop", None)]
    assert stored.rows("FROM internal.teams") == []


def test_attached_labels_stand_in_for_the_logs_and_go_with_their_run(stored, tmp_path):
    stored("sql", "runs")
    key, sub_intent = stored.rows("SELECT row_key, expected_sub_intent FROM results")[0]
    for label in ({"expected_paths": ["a.py:1-2"]}, {"expected_verdict": "insufficient"}):
        empty = dict.fromkeys(storage.Label._fields[2:])
        rows = [{"row_key": row_key, **empty, **label} for row_key in (key, "unknown")]
        pl.DataFrame(rows).write_parquet(tmp_path / "labels.parquet")
        with publishing(Workspace.at(stored.db)) as db:
            assert runs.add_labels(db, "sample", tmp_path / "labels.parquet") == 1
    labels = "SELECT expected_sub_intent, expected_paths, expected_verdict FROM results"
    assert stored.rows(f"{labels} WHERE row_key = '{key}'") == [
        (sub_intent, ["a.py:1-2"], "insufficient")
    ]
    with publishing(Workspace.at(stored.db)) as db:
        runs.drop_runs(db, ["sample"])
    assert stored.rows("FROM internal.labels") == []


def test_migrations_run_once_in_order_when_a_warehouse_is_opened(stored, monkeypatch):
    now = schema.current_version()
    later = {
        now + 2: "INSERT INTO internal.notes VALUES ('second')",
        now + 1: "CREATE TABLE internal.notes AS SELECT 'first' AS note",
    }
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS | later)
    for _ in range(2):
        assert stored.column("FROM internal.notes") == ["first", "second"]
    assert stored.value(FORMAT) == str(now + 2)


def test_a_failed_migration_changes_nothing(stored, monkeypatch):
    broken = {schema.current_version() + 1: "DELETE FROM internal.runs; SELECT error('halfway')"}
    with monkeypatch.context() as patched:
        patched.setattr(schema, "MIGRATIONS", schema.MIGRATIONS | broken)
        stored("status", exit_code=1)
    assert stored.column("SELECT run FROM runs") == ["sample"]


def test_older_duckdb_releases_can_read_the_file(sample_warehouse):
    tags = (
        "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'warehouse'"
    )
    assert sample_warehouse.value(tags).startswith("v1.4")
