"""Analysts open the warehouse with whatever DuckDB their tools bundle."""

import os
import shutil
import subprocess
import sys

import pytest

from opora.layers.warehouse.connections import STORAGE_VERSION

UV = os.environ.get("UV") or shutil.which("uv")
READ_EVERY_VIEW = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=True)
views = db.sql("SELECT schema_name, view_name FROM duckdb_views() WHERE NOT internal").fetchall()
assert len(views) > 50
for schema, view in views:
    try:
        db.sql(f'SELECT COLUMNS(*)::VARCHAR FROM "{schema}"."{view}"').fetchall()
    except duckdb.Error as error:
        print(f"{schema}.{view}:", str(error).partition(chr(10))[0])
"""


@pytest.mark.skipif(not UV, reason="needs uv, to install another DuckDB")
def test_every_view_works_in_the_oldest_duckdb_that_reads_the_file(sample_warehouse):
    oldest = f"duckdb=={STORAGE_VERSION.removeprefix('v')}"
    python = [UV, "run", "--quiet", "--isolated", "--no-project", "--python", sys.executable]
    command = [*python, "--with", oldest, "python", "-c", READ_EVERY_VIEW, sample_warehouse.db]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()) == (0, []), done.stderr
