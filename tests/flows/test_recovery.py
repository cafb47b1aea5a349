"""Kills, interruptions, full disks and other holders of the warehouse lose nothing."""

import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest

from tests.flows.conftest import FUNCTIONS, SHOP
from tests.support import Opora, wait_until, write_files, write_log

CHANGE = {"shop/tax.py": "def vat(): ...\n"}
STEPS = "".join(f"def step_{n}():\n    return step_{n + 1}()\n" for n in range(40))
MANY_MODULES = {f"shop/m{number}.py": f"{STEPS}# {number}\n" for number in range(60)}


@contextmanager
def other_process(code, *arguments):
    """Run code elsewhere until it prints a line, and kill it afterwards."""
    command = [sys.executable, "-c", f"import sys, duckdb\n{code}", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def holder(db, read_only, first="SELECT 1"):
    """An analyst's session, which answers each line of SQL that it is sent."""
    return other_process(
        f"db = duckdb.connect(sys.argv[1], read_only={read_only})\n"
        "print(db.execute(sys.argv[2]).fetchall(), flush=True)\n"
        "for line in sys.stdin: print(db.execute(line).fetchall(), flush=True)",
        db,
        first,
    )


def leftovers(opora):
    return [*opora.work.rglob("*.unfinished"), *opora.work.glob("publishing/*")]


def test_a_reader_does_not_fail_the_job_and_keeps_its_own_view(indexed, shop):
    with holder(indexed.db, read_only=True) as analyst:
        indexed("index", write_files(shop, CHANGE))
        print("SELECT count(*) FROM snapshots", file=analyst.stdin, flush=True)
        assert analyst.stdout.readline() == "[(1,)]\n"
    assert "vat" in indexed.column(FUNCTIONS)
    assert not leftovers(indexed)


def test_a_killed_writers_commits_survive_a_publish_under_a_reader(indexed, shop):
    with holder(indexed.db, read_only=False, first="CREATE TABLE notes AS SELECT 'mine' AS note"):
        pass
    assert indexed.db.with_suffix(".duckdb.wal").exists()
    with holder(indexed.db, read_only=True):
        indexed("index", write_files(shop, CHANGE))
    assert indexed.column("FROM notes") == ["mine"]
    assert "vat" in indexed.column(FUNCTIONS)


def test_a_writer_is_named_and_the_staged_work_is_published_next_time(indexed, shop, monkeypatch):
    monkeypatch.setenv("OPORA_WAIT_SECONDS", "0.2")
    with holder(indexed.db, read_only=False) as shell:
        message = indexed("index", write_files(shop, CHANGE), exit_code=1).err
    assert f"PID {shell.pid}" in message
    assert "0 parsed" in indexed("index", shop).err
    assert "vat" in indexed.column(FUNCTIONS)


def test_a_first_index_that_fails_in_its_last_layers_leaves_no_warehouse(opora, shop, monkeypatch):
    def fail(*_):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr("opora.layers.code.c5_test_mappings.layer.gather_evidence", fail)
        assert "MemoryError" in opora("index", shop, exit_code=1).err
    assert not opora.db.exists()
    assert not leftovers(opora)
    opora("index", shop)
    assert opora.column(FUNCTIONS)


def test_a_kill_inside_the_transaction_leaves_the_last_state(indexed, shop):
    before = indexed.layers()
    with other_process(
        "from opora.layers.warehouse.publisher import publishing, Workspace\n"
        "with publishing(Workspace.at(sys.argv[1])) as db:\n"
        "    db.execute('DELETE FROM internal.c1_symbol_catalog')\n"
        "    print('halfway', flush=True); input()",
        indexed.db,
    ):
        pass
    assert indexed.layers() == before
    indexed("index", write_files(shop, CHANGE))
    assert "vat" in indexed.column(FUNCTIONS)


@pytest.fixture(scope="module")
def grown(tmp_path_factory):
    """The layers of a clean index of the shop with its many modules."""
    folder = tmp_path_factory.mktemp("grown")
    clean = Opora(folder / "clean.duckdb")
    clean("index", write_files(folder / "shop", SHOP | MANY_MODULES))
    return clean.layers()


@pytest.mark.parametrize(
    ("sign", "moment"),
    [
        (signal.SIGKILL, "builds/*/facts-*/*"),
        (signal.SIGKILL, "builds/*/next.build"),
        (signal.SIGKILL, "search/*/.*.unfinished"),
        (signal.SIGINT, "builds/*/next.build"),
    ],
)
def test_a_stopped_index_leaves_a_whole_state_and_the_next_recovers(
    indexed, shop, grown, sign, moment
):
    before, seen = indexed.layers(), set(indexed.work.glob(moment))
    write_files(shop, MANY_MODULES)
    with indexed.start("index", shop) as process:
        wait_until(lambda: set(indexed.work.glob(moment)) - seen or process.poll() is not None)
        process.send_signal(sign)
        assert "Traceback" not in process.communicate()[1]
    stopped = indexed.layers()

    indexed("index", shop)
    assert indexed.layers() == grown
    assert stopped in (before, grown)
    assert not leftovers(indexed)


def test_a_killed_replay_resumes_to_the_same_rows(indexed, tmp_path):
    log = write_log(tmp_path / "log.jsonl", [f"explain discount, take {n}" for n in range(1100)])
    with indexed.start("replay", log, "--run", "killed", "--workers", "1") as process:
        wait_until(lambda: list(indexed.work.glob("runs/*/shards/[!.]*")))
        process.kill()
    assert indexed.value("SELECT count(*) FROM results") == 0
    assert "Resuming" in indexed("replay", log, "--run", "killed").err
    indexed("replay", log, "--run", "unbroken")
    assert indexed.replayed("killed") == indexed.replayed("unbroken")


@pytest.mark.parametrize("room_bytes", [500, 300_000])
def test_a_full_disk_is_reported_and_loses_nothing(indexed, shop, room_bytes):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes))

    # Python would leave a cut-off bytecode file behind.
    limited = {"preexec_fn": limit_files, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    before = indexed.layers()
    with holder(indexed.db, read_only=True):
        done = indexed.spawn("index", write_files(shop, CHANGE), exit_code=1, **limited)
    assert "the disk is full" in done.err
    assert indexed.layers() == before
    indexed("index", shop)
    assert "vat" in indexed.column(FUNCTIONS)
    assert not leftovers(indexed)


def test_indexes_of_two_repositories_may_run_at_once(opora, shop):
    processes = [opora.start("index", shop, "--name", name) for name in ("a", "b")]
    for process in processes:
        with process:
            assert process.wait() == 0, process.stderr.read()
    assert opora.column("SELECT repo FROM repositories ORDER BY repo") == ["a", "b"]


def newer_warehouse(opora, shop):
    opora("index", shop)
    with duckdb.connect(opora.db) as db:
        db.execute("UPDATE internal.meta SET value = '99' WHERE key = 'schema_version'")


def other_database(opora, _):
    with duckdb.connect(opora.db) as db:
        db.execute("CREATE TABLE orders (id INTEGER)")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (newer_warehouse, "newer Opora"),
        (other_database, "not an Opora warehouse"),
        (lambda opora, _: opora.db.write_text("a,b\n1,2\n"), "cannot open this file"),
        (
            lambda opora, _: opora.db.write_bytes(b"SQLite format 3\0" * 400),
            "cannot open this file",
        ),
    ],
)
def test_a_file_that_is_not_ours_is_refused_untouched(opora, shop, tmp_path, make, message):
    make(opora, shop)
    before = opora.db.read_bytes()
    log = write_log(tmp_path / "log.jsonl", ["explain discount"])
    for command in (["index", shop], ["replay", log, "--route-only"], ["prune"], ["sql", "runs"]):
        assert message in opora(*command, exit_code=2).err
    assert opora.db.read_bytes() == before
