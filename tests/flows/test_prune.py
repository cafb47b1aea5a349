import errno
import os
from datetime import timedelta

import pytest

from opora.flows.steps.pruning import Retention, find_outdated
from opora.flows.steps.stopwatch import utc_now
from opora.layers.core.workspace import Workspace
from tests.flows.conftest import SHOP
from tests.support import Opora, write_files, write_log


@pytest.fixture(scope="module")
def three_states(tmp_path_factory):
    """Three snapshots, and a run on each."""
    folder = tmp_path_factory.mktemp("aged")
    opora, shop = Opora(folder / "opora.duckdb"), write_files(folder / "shop", SHOP)
    log = write_log(folder / "log.jsonl", ["explain version"])
    for number in (1, 2, 3):
        noise = "".join(f"{hash((number, line))}\n" for line in range(30_000))
        write_files(shop, {"shop/v.py": f"def version():\n    return {number}\n", "big.csv": noise})
        opora("run", shop, log, "--run", f"r{number}")
    return opora


@pytest.fixture
def aged(opora, three_states):
    three_states.copy_to(opora.db)
    return opora


def test_pruning_gives_space_back_and_keeps_what_runs_cited(aged):
    layers, size = aged.layers(), aged.db.stat().st_size
    assert "Would drop run r1" in aged("prune", "--keep-runs", "2", "--dry-run").out
    assert aged.value("SELECT count(*) FROM runs") == 3

    aged("prune", "--keep-snapshots", "1", "--keep-runs", "2")
    assert aged.column("SELECT is_head FROM snapshots") == [True]
    assert aged.layers() == layers
    assert aged.db.stat().st_size < size
    assert aged.rows("SELECT run, text FROM evidence WHERE rank = 1 ORDER BY run") == [
        ("r2", "def version():\n    return 2"),
        ("r3", "def version():\n    return 3"),
    ]
    assert aged.value("SELECT count(*) FROM internal.texts WHERE text LIKE '%return 1%'") == 0
    assert len(list(aged.work.glob("search/*/*/segments"))) == 1
    assert "return 3" in aged("ask", "explain version").out


def test_age_spares_the_head_and_the_latest_run(aged):
    assert "Dropped nothing" in aged("prune").out
    workspace, next_year = Workspace.at(aged.db), utc_now() + timedelta(365)
    outdated = find_outdated(workspace, Retention(age=timedelta(90)), next_year)
    assert (len(outdated.snapshots), outdated.runs) == (2, ["r2", "r1"])
    outdated = find_outdated(workspace, Retention(2, 2, timedelta(90)), next_year)
    assert (len(outdated.snapshots), outdated.runs) == (1, ["r1"])


def test_with_no_room_for_a_second_copy_it_says_what_was_dropped(aged, monkeypatch):
    def on_a_full_disk(file, _):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file)

    monkeypatch.setattr("shutil.copymode", on_a_full_disk)
    done = aged("prune", "--keep-runs", "1", exit_code=1)
    assert done.out.splitlines() == ["Dropped run r2", "Dropped run r1"]
    assert "No space left" in done.err and "is lost" not in done.err
    assert aged.column("SELECT run FROM runs") == ["r3"]
