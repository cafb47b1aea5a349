"""`opora serve`, killed during a firing, with its real Prefect server on loopback."""

import os
import signal
from contextlib import closing, contextmanager, suppress

import httpx

from opora.layers.core.workspace import Workspace, indexing
from tests.support import PrefectApi, free_port, wait_for_server, write_files

SETTINGS = """
    [[repositories]]
    source = "shop"

    [[schedules]]
    name = "yearly"
    flow = "reindex"
    cron = "0 0 1 1 *"
"""


def test_firings_never_overlap_and_go_on_after_a_crash(opora, shop, tmp_path):
    write_files(tmp_path, {"opora.toml": SETTINGS})
    port = free_port()
    api = PrefectApi(base_url=f"http://127.0.0.1:{port}/api", timeout=60, trust_env=False)
    env = {"PREFECT_HOME": str(tmp_path / "client"), "PREFECT_RUNNER_POLL_FREQUENCY": "1"}

    @contextmanager
    def serving():
        with (
            (tmp_path / "serve.log").open("w") as log,
            opora.start(
                *("serve", "--port", port),
                **{"env": env, "cwd": tmp_path, "stdout": log, "stderr": log, "process_group": 0},
            ) as process,
        ):
            try:
                yield
            finally:
                os.killpg(process.pid, signal.SIGKILL)  # the server is not in this group

    def deployments():
        with suppress(httpx.TransportError):
            return api.post("/deployments/filter").json()

    def fire():
        return api.post(f"/deployments/{deployment}/create_flow_run", json={}).json()["id"]

    def state(run, other_than=("SCHEDULED", "PENDING", "RUNNING")):
        def reached():
            found = api.get(f"/flow_runs/{run}").json()["state_type"]
            return found not in other_than and found

        return wait_for_server(reached)

    workspace = Workspace.at(opora.db)
    with workspace.lock(indexing("shop")), serving():
        deployment = wait_for_server(deployments)[0]["id"]
        held_up = fire()
        wait_for_server(
            lambda: "Waiting for another process" in (tmp_path / "serve.log").read_text()
        )
        assert state(fire()) == "CANCELLED"
        assert "Traceback" not in (tmp_path / "serve.log").read_text()
        # What an earlier release leaves behind: a limit whose slot is taken.
        api.patch(f"/deployments/{deployment}", json={"concurrency_limit": 1}).raise_for_status()
        limit = deployments()[0]["global_concurrency_limit"]["id"]
        api.patch(f"/v2/concurrency_limits/{limit}", json={"active_slots": 1}).raise_for_status()
    wait_for_server(lambda: deployments() is None)

    with closing(api), serving():
        wait_for_server(
            lambda: (found := deployments()) and not found[0]["global_concurrency_limit"]
        )
        assert state(fire()) == "COMPLETED"
        assert state(held_up) == "CRASHED"
    assert opora.column("SELECT repo FROM repositories") == ["shop"]
    assert "yearly" in opora("status", "--check", "--config", tmp_path / "opora.toml").out
