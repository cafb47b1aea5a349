"""Driving Opora as a user does."""

import io
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import httpx

from opora.data import DATA
from opora.flows.cli.main import main
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.tables import LAYERS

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

    def layers(self):
        """Every row of every layer, in an order fit for comparing."""
        with open_warehouse(self.db) as db:
            return {name: db.sql(f"FROM {name} ORDER BY ALL").fetchall() for name in LAYERS}

    def replayed(self, run):
        """A run's results and evidence without its name, in an order fit for comparing."""
        return [
            self.rows(f"SELECT * EXCLUDE (run) FROM {view} WHERE run = ? ORDER BY ALL", run)
            for view in ("results", "evidence", "diagnostics", "rejects")
        ]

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


def git(root, *args, when="2026-01-01T12:00:00Z", stdin=""):
    """Run git as one fixed author, whatever the developer's own settings are."""
    identity = {"NAME": "Tester", "EMAIL": "tester@example.com", "DATE": when}
    env = {f"GIT_{who}_{k}": v for who in ("AUTHOR", "COMMITTER") for k, v in identity.items()}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}
    command = ["git", *args]
    output = subprocess.check_output(
        command, cwd=root, env=os.environ | env, input=stdin, text=True
    )
    return output.rstrip("\n")


def commit(root, files, when="2026-01-01T12:00:00Z", tag=None):
    write_files(root, files)
    if not (root / ".git").exists():
        git(root, "init", "--initial-branch=main")
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message=Change", when=when)
    if tag:
        git(root, "tag", tag)
    return git(root, "rev-parse", "HEAD")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, timeout_s=200, pause_s=0.05):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause_s)
    return result


class PrefectApi(httpx.Client):
    def send(self, request, **options):
        """503 means that SQLite is busy. Prefect's own client asks again too."""
        while (response := super().send(request, **options)).status_code == 503:
            time.sleep(0.2)
        return response


def wait_for_server(condition):
    """Asking often would take the processor from the server that we wait for."""
    return wait_until(condition, pause_s=0.5)
