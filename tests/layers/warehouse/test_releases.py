"""A warehouse that any release wrote opens whole, and takes new work."""

import gzip
from pathlib import Path

import duckdb
import pytest

from opora.queries.analytics.metrics import metrics
from tests.support import Opora, write_files, write_log

# Each release wrote one from the sample, with a run named `sample`. They are never made again.
RELEASED = sorted(Path(__file__).with_name("fixtures").glob("version-*.duckdb.gz"))
COLUMNS = """
    SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns()
    WHERE database_name = current_database() ORDER BY ALL
"""


def rows_of_views(file, columns):
    """A metric or a diff may be corrected, so only the views of what was stored are read."""
    names = {}
    for schema, view, column, _ in columns:
        if schema == "main" and view not in metrics() and not view.startswith("diff_"):
            names.setdefault(view, []).append(f'"{column}"::VARCHAR')
    with duckdb.connect(file, read_only=True) as db:
        return {
            view: set(db.execute(f"SELECT {', '.join(own)} FROM {view}").fetchall())
            for view, own in names.items()
        }


@pytest.fixture(params=RELEASED, ids=lambda file: file.name.partition(".")[0])
def released(request, tmp_path):
    opora = Opora(tmp_path / "opora.duckdb")
    opora.db.write_bytes(gzip.decompress(request.param.read_bytes()))
    return opora


def test_it_answers_and_is_reported_on_before_any_new_work(released, tmp_path):
    assert released.value("SELECT count(*) FROM results WHERE answer IS NOT NULL") == 98
    assert "place_order" in released("ask", "who calls place_order?", "--repo", "bookshop").out
    released("report", "--out", tmp_path / "report.html")
    assert "98 questions" in (tmp_path / "report.html").read_text("utf-8")


def test_new_work_brings_todays_schema_and_keeps_every_column_and_row(
    released, sample_warehouse, tmp_path
):
    with duckdb.connect(released.db, read_only=True) as db:
        public = [column for column in db.execute(COLUMNS).fetchall() if column[0] != "internal"]
    before = rows_of_views(released.db, public)

    source = write_files(tmp_path / "tiny", {"a.py": "def pay(): ...\n"})
    released("run", source, write_log(tmp_path / "log.jsonl", ["open a.py"]))

    assert released.value("SELECT count(*) FROM results") == 99
    assert released.rows(COLUMNS) == sample_warehouse.rows(COLUMNS)
    assert set(public) <= set(released.rows(COLUMNS))
    after = rows_of_views(released.db, public)
    assert [view for view, rows in before.items() if not rows <= after[view]] == []
