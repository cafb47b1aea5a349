import os
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from opora.flows.scheduling.health import check_health
from opora.flows.settings import load_settings
from opora.flows.steps.last_ends import note_end
from opora.layers.core.errors import TransientError
from opora.layers.core.workspace import Workspace
from tests.support import write_files

SETTINGS = """
    [[repositories]]
    source = "shop"

    [[schedules]]
    name = "nightly"
    flow = "reindex"
    cron = "0 3 * * *"
    timezone = "Europe/Moscow"
    grace_s = 600
"""


@pytest.fixture
def config(tmp_path):
    return write_files(tmp_path, {"settings.toml": SETTINGS}) / "settings.toml"


@pytest.mark.parametrize(("minute", "state"), [(9, "ok"), (11, "overdue")])
def test_a_firing_is_due_by_its_local_time_and_its_grace(tmp_path, config, minute, state):
    noon = datetime(2026, 3, 1, 12)
    published = {("schedule", "nightly"): noon, ("repository", "shop"): noon}
    now = noon + timedelta(hours=12, minutes=minute)
    workspace = Workspace.at(tmp_path / "a.duckdb")
    checks = check_health(workspace, load_settings(config), config, published, None, now)
    assert [(check.name, check.state) for check in checks] == [("nightly", state), ("shop", state)]


def test_the_check_fails_while_a_schedule_is_overdue_or_its_last_firing_failed(indexed, config):
    check, workspace = ("status", "--check", "--config", config), Workspace.at(indexed.db)
    indexed(*check)
    os.utime(config, (0, 0))
    assert "schedule nightly (overdue)" in indexed(*check, exit_code=1).err
    assert "overdue" in indexed("status", "--config", config).out
    note_end(workspace, "schedule", "nightly")
    indexed(*check)
    note_end(workspace, "schedule", "nightly", TransientError("the remote is down"))
    assert "the remote is down" in indexed(*check, exit_code=1).out


def test_an_index_that_finds_no_change_still_counts_as_fresh(indexed, shop):
    def succeeded_at():
        published = {("repository", "shop"): datetime(2020, 1, 1)}
        settings, workspace, day = load_settings(None), Workspace.at(indexed.db), timedelta(1)
        (check,) = check_health(workspace, settings, shop, published, day, datetime.now())
        return check.succeeded_at

    before = succeeded_at()
    indexed("index", shop)
    assert succeeded_at() > before
    indexed("status", "--max-age", 1)
    assert "repository shop (overdue)" in indexed("status", "--max-age", 0, exit_code=1).err


def test_blind_spots_are_listed(opora, shop):
    files = {
        "shop/web.py": "import tornado.web\n",
        "tests/test_web.py": "import tornado.web\n",
        "jobs/Report.scala": "object Report\n",
        "docs/prices.xlsx": "PK",
    }
    opora("index", write_files(shop, files))
    rows = opora("status").out.split("Blind spots")[1].strip().splitlines()[2:]
    assert [(row.split()[1], *row.split()[-2:]) for row in rows] == [
        ("Tornado", "1", "shop/web.py"),
        ("*.scala", "1", "jobs/Report.scala"),
        ("*.xlsx", "1", "docs/prices.xlsx"),
    ]


def test_without_posix_locks_the_command_asks_for_wsl():
    script = "import sys; sys.modules['fcntl'] = None; from opora.flows.cli import program"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 1 and "WSL" in done.stderr and "Traceback" not in done.stderr
