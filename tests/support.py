"""Driving Opora as a user does."""

import io
import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from opora.data import DATA
from opora.flows.cli import main
from opora.layers.warehouse.reading import open_warehouse

SAMPLE = DATA / "sample"


@dataclass
class Done:
    out: str
    err: str


@dataclass
class Opora:
    """The command line, on one warehouse."""

    db: Path

    def __call__(self, *args, exit_code=0):
        """Run a command in this process."""
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err):
            try:
                code = main([*map(str, args), "--db", str(self.db)])
            except SystemExit as usage:
                code = usage.code
        assert code == exit_code, err.getvalue()
        return Done(out.getvalue(), err.getvalue())

    def start(self, *args, env=None, **options):
        """Start a command in a process of its own."""
        command = [sys.executable, "-m", "opora.flows.cli", *map(str, args), "--db", str(self.db)]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        return subprocess.Popen(command, env=os.environ | (env or {}), **options)

    def spawn(self, *args, exit_code=0, **options):
        """Run a command to its end in a process of its own."""
        with self.start(*args, **options) as process:
            out, err = process.communicate(timeout=240)
        assert process.returncode == exit_code, err
        return Done(out, err)

    def rows(self, query, *parameters):
        with open_warehouse(self.db) as db:
            return db.execute(query, parameters).fetchall()

    def column(self, query, *parameters):
        return [value for (value,) in self.rows(query, *parameters)]

    def value(self, query, *parameters):
        (value,) = self.column(query, *parameters)
        return value

    @property
    def work(self):
        return self.db.with_name(f"{self.db.name}.work")

    def copy_to(self, db):
        shutil.copy(self.db, db)
        shutil.copytree(self.work, Opora(db).work)


def write_files(root, files):
    """Write {path: text}; None deletes the file."""
    for path, text in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            file.unlink(missing_ok=True)
        else:
            file.write_text(dedent(text).lstrip("\n"), "utf-8")
    return root


def write_log(file, rows):
    """Write a JSONL log. A row is a question, or a dict of fields."""
    records = ({"query": row} if isinstance(row, str) else row for row in rows)
    file.write_text("".join(json.dumps(r, ensure_ascii=False) + "\n" for r in records), "utf-8")
    return file
