"""The flows, against a real Prefect server and a real Dask cluster on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from opora.flows.scheduling.prefect_server import configured_api_url
from opora.layers.build.registry import DERIVED
from tests.support import (
    SAMPLE,
    Opora,
    PrefectApi,
    free_port,
    wait_for_server,
    wait_until,
    write_files,
    write_log,
)

SCHEDULES = """
    [[repositories]]
    source = "shop"

    [[schedules]]
    name = "index-often"
    flow = "reindex"
    cron = "* * * * *"

    [[schedules]]
    name = "replay-yearly"
    flow = "reroute"
    cron = "0 0 1 1 *"
    log = "log.jsonl"
"""

# Two services, so that there are links to compare.
WEB = "from flask import Flask\napp = Flask('shop')\n\n@app.post('/api/pay')\ndef pay(): ...\n"
TILL = "import requests\n\ndef ring_up():\n    requests.post('http://shop/api/pay')\n"
# A new client for each request would load the system's certificates each time.
API = PrefectApi(timeout=30, trust_env=False, limits=httpx.Limits(max_keepalive_connections=0))
LINKS = "FROM service_links ORDER BY ALL"


class Server:
    """The Prefect server that `opora serve` starts. One serves every test: starting is slow."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.opora = Opora(folder / "opora.duckdb")
        self.url = f"http://127.0.0.1:{self.port}/api"
        self.env = {"PREFECT_API_URL": self.url, "PREFECT_HOME": str(folder / "client")}
        self.env["DO_NOT_TRACK"] = "1"

    def find(self, things, **filters):
        return API.post(f"{self.url}/{things}/filter", json=filters).json()

    def latest_run(self):
        direct = {"deployment_id": {"is_null_": True}}
        return self.find("flow_runs", flow_runs=direct, sort="START_TIME_DESC")[0]

    def of_run(self, things, run):
        return self.find(things, flow_runs={"id": {"any_": [run["id"]]}})

    def has_completed(self, deployment):
        runs = self.find("flow_runs", deployments={"name": {"any_": [deployment]}})
        states = {run["state_type"] for run in runs}
        assert not states & {"FAILED", "CRASHED"}, (self.folder / "serve.log").read_text()
        return "COMPLETED" in states

    def deployment(self, name):
        (found,) = self.find("deployments", deployments={"name": {"any_": [name]}})
        return f"{self.url}/deployments/{found['id']}"

    def is_serving(self):
        try:
            return len(self.find("deployments")) >= 2
        except httpx.TransportError:
            return False


@pytest.fixture(scope="module")
def started_server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("served"))
    write_files(server.folder, {"opora.toml": SCHEDULES, "shop/pay.py": "def pay(): ...\n"})
    write_log(server.folder / "log.jsonl", ["explain the function pay"])
    env = {"PREFECT_HOME": server.env["PREFECT_HOME"], "PREFECT_RUNNER_POLL_FREQUENCY": "2"}
    with (
        (server.folder / "serve.log").open("w") as output,
        server.opora.start(
            "serve", "--port", server.port, env=env, cwd=server.folder, stdout=output, stderr=output
        ) as process,
    ):
        try:
            wait_for_server(lambda: process.poll() is not None or server.is_serving())
            assert process.poll() is None, (server.folder / "serve.log").read_text()
            yield server
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    assert not server.is_serving()


@pytest.fixture
def server(started_server):
    yield started_server
    # One firing proves the schedule, and each costs as much as a test.
    if started_server.has_completed("index-often"):
        API.post(f"{started_server.deployment('index-often')}/pause_deployment")


def test_both_engines_give_the_same_rows(server, opora, sample_warehouse):
    sources = (SAMPLE / "bookshop", SAMPLE / "questions.jsonl")
    opora.spawn("run", *sources, "--run", "sample", env=server.env)
    assert opora.column("SELECT engine FROM runs") == ["prefect"]
    assert opora.layers() == sample_warehouse.layers()
    assert opora.replayed("sample") == sample_warehouse.replayed("sample")

    run = server.latest_run()
    assert run["state_type"] == "COMPLETED"
    assert "opora-verdicts-by-sub-intent" in {a["key"] for a in server.of_run("artifacts", run)}

    def tasks():
        return {task["id"]: task for task in server.of_run("task_runs", run)}

    wait_for_server(lambda: any(task["name"].startswith("answer") for task in tasks().values()))
    names = {key: task["name"].removesuffix(" bookshop") for key, task in tasks().items()}
    inputs = {
        names[key]: {names[each["id"]] for each in task["task_inputs"]["work"]}
        for key, task in tasks().items()
        if task["name"].endswith(" bookshop")
    }
    assert [inputs[step] for step in ("scan", "extract", "link")] == [
        {"check out"},
        {"scan"},
        {"extract"},
    ]
    assert inputs["c5_test_mappings"] == {"link", "c3_entrypoints"}
    assert inputs["publish"] == set(DERIVED)


def test_wrong_input_fails_the_flow_without_a_traceback(server, indexed):
    done = indexed.spawn("replay", "missing.jsonl", env=server.env, exit_code=2)
    assert done.err.startswith("opora: ") and "Traceback" not in done.err
    assert server.latest_run()["state_type"] == "FAILED"


def test_a_flow_retries_an_unreachable_source_and_stores_no_credentials(server, opora, shop):
    url = f"http://ci:hunter2pass@127.0.0.1:{free_port()}/private.git"
    script = (
        "import sys; from opora.flows import reindex\n"
        "reindex(sys.argv[1:], retries=1, retry_delay_s=0)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, url, shop],
        env=os.environ | server.env,
        capture_output=True,
        text=True,
    )
    assert "1 of 2 repositories failed: private" in done.stderr
    assert done.stderr.count("Trying again") == 1
    assert opora.column("SELECT repo FROM repositories") == ["shop"]
    assert "private.git" in str(server.latest_run()["parameters"])
    stored = f"{server.latest_run()} {server.find('logs')}"
    assert "hunter2pass" not in stored + done.stderr


@contextmanager
def dask(*arguments, env):
    command = [sys.executable, "-m", "dask", *map(str, arguments), "--host", "127.0.0.1"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*command, "--no-dashboard"], env=os.environ | env, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


def test_dask_gives_the_same_rows_though_a_worker_is_killed(server, opora, shop, tmp_path):
    log = write_log(tmp_path / "log.jsonl", [f"open cart.py:{n}" for n in range(1, 1600)])
    services = write_files(shop, {"web.py": WEB}), write_files(tmp_path / "till", {"till.py": TILL})
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    local = Opora(tmp_path / "local.duckdb")
    local("index", *services)
    local("replay", log, "--repo", "shop", "--run", "a")

    with ExitStack() as cluster:
        status_page = ("--dashboard-address", "127.0.0.1:0")
        cluster.enter_context(dask("scheduler", "--port", port, *status_page, env=server.env))
        worker = ("worker", address, "--nthreads", 1, "--no-nanny", *status_page)
        workers = [cluster.enter_context(dask(*worker, env=server.env)) for _ in range(2)]
        on_dask = ("--dask-scheduler", address)
        opora.spawn("index", *services, *on_dask, env=server.env)
        replay = ("replay", log, "--repo", "shop", "--run", "a", *on_dask)
        with opora.start(*replay, env=server.env) as process:
            shards = "runs/*/shards/*"
            wait_until(lambda: list(opora.work.glob(shards)) or process.poll() is not None)
            assert process.poll() is None, process.stderr.read()
            workers[0].kill()
            errors = process.communicate(timeout=240)[1]
    assert process.returncode == 0, errors
    assert opora.layers() == local.layers()
    assert opora.rows(LINKS) == local.rows(LINKS) != []
    assert opora.replayed("a") == local.replayed("a")


def test_a_schedule_fires_and_a_deployment_replays(server):
    wait_for_server(lambda: server.has_completed("index-often"))
    assert server.opora.column("SELECT repo FROM repositories") == ["shop"]

    API.post(f"{server.deployment('replay-yearly')}/create_flow_run", json={}).raise_for_status()
    wait_for_server(lambda: server.has_completed("replay-yearly"))
    assert server.opora.rows("SELECT schedule, verdict FROM runs JOIN results USING (run)") == [
        ("replay-yearly", "sufficient")
    ]


def test_the_shipped_prefect_yaml_deploys(server, tmp_path):
    pool = {"name": "opora", "type": "process"}
    API.post(f"{server.url}/work_pools/", json=pool).raise_for_status()
    shutil.copy(Path(__file__).parents[2] / "prefect.yaml", tmp_path)
    deploy = [sys.executable, "-m", "prefect", "--no-prompt", "deploy", "--all"]
    subprocess.run(deploy, cwd=tmp_path, env=os.environ | server.env, check=True)
    pooled = {d["name"] for d in server.find("deployments") if d["work_pool_name"] == "opora"}
    assert pooled == {"nightly-index", "nightly-replay"}


def test_an_unreachable_server_is_a_clear_error(opora, shop):
    env = {"PREFECT_API_URL": f"http://127.0.0.1:{free_port()}/api"}
    assert "no Prefect server answers" in opora.spawn("index", shop, env=env, exit_code=1).err
    assert not opora.db.exists()


def test_the_local_engine_never_imports_prefect(opora, shop):
    done = opora.spawn("index", shop, env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.err.splitlines()}
    assert "polars" in imported and "prefect" not in imported


def test_a_profile_names_the_server(tmp_path, monkeypatch):
    profiles = 'active = "work"\n[profiles.work]\nPREFECT_API_URL = "http://127.0.0.1:1/api"\n'
    monkeypatch.setenv("PREFECT_HOME", str(write_files(tmp_path, {"profiles.toml": profiles})))
    monkeypatch.delenv("PREFECT_API_URL")
    assert configured_api_url() == "http://127.0.0.1:1/api"
