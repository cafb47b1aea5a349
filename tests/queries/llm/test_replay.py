"""Whole replays with a model: on a loopback server, and on a live one when that is asked for."""

import os

import pytest

from opora.queries.replay.records import Records
from tests.queries.llm.servers import KEY, chat, error
from tests.support import write_log

LIVE_URL = os.environ.get("OPORA_TEST_MODEL_URL")
QUESTIONS = [
    "What does OrderService.place_order do?",
    "Кто вызывает place_order?",
    "Open bookshop/settings.py",
    "What does teleport_customer do?",
]


def configure(folder, *providers, rest=""):
    tables = [f"[[providers]]\n{provider}\n" for provider in providers]
    (folder / "opora.toml").write_text("\n".join([*tables, rest]), "utf-8")
    return write_log(folder / "log.jsonl", QUESTIONS)


def test_replay_falls_back_pays_once_and_stores_no_key(sample, serve, tmp_path):
    down = serve(lambda request: error(401, f"refused {request.headers['Authorization']}"))
    up = serve(chat("It is about `place_order`."))
    common = 'model = "m"\napi_key_env = "MODEL_KEY"'
    log = configure(
        tmp_path,
        f'kind = "yandex"\nbase_url = "{down.url}"\nfolder_id = "f"\n{common}',
        f'kind = "openai"\nbase_url = "{up.url}"\n{common}',
    )
    said = [sample("replay", log, "--run", run) for run in ("first", "again")]

    assert len(up.requests) == 3
    assert "teleport_customer" not in "".join(request.body for request in up.requests)
    sources = sample.column(
        "SELECT answer_source FROM results WHERE run = 'again' ORDER BY position"
    )
    assert (sources[0], sources[-1]) == ("openai", "extractive")
    assert sample.rows(
        "SELECT run, requests_success, requests_fallback, paid_tokens FROM model_metrics"
    ) == [("again", 3, 3, 0), ("first", 3, 3, 3 * 340)]
    stored = sample.column(
        "SELECT text FROM internal.texts UNION ALL SELECT settings::TEXT FROM runs"
    )
    assert KEY not in f"{stored}{said}"


def test_resumed_replay_has_only_what_is_left_of_its_budget(sample, serve, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    costly = chat("It is about `place_order`.")
    costly.body["usage"] = {"prompt_tokens": 99_000, "completion_tokens": 1_000}
    server = serve(costly)
    log = configure(tmp_path, f'kind = "openai"\nbase_url = "{server.url}"\nmodel = "m"')
    replay = ("replay", log, "--token-budget", 100_000, "--run")
    write_log(log, QUESTIONS[:1])
    with monkeypatch.context() as patch:
        patch.setattr(Records, "write", interrupt)
        sample(*replay, "stopped", exit_code=130)
    write_log(log, QUESTIONS[:2])

    assert "spent 100,000 tokens" in sample(*replay, "stopped").err
    assert sample.rows("SELECT fault, requests FROM model_failures") == [("over_budget", 1)]
    assert len(server.requests) == 1
    sample(*replay, "another")
    assert len(server.requests) == 2


@pytest.mark.skipif(not LIVE_URL, reason="set OPORA_TEST_MODEL_URL to a live model server")
def test_replay_against_a_live_server(sample, tmp_path):
    model = os.environ.get("OPORA_TEST_MODEL", "local")
    key = 'api_key_env = "OPORA_TEST_MODEL_KEY"' if os.environ.get("OPORA_TEST_MODEL_KEY") else ""
    log = configure(
        tmp_path,
        f'kind = "openai"\nbase_url = "{LIVE_URL}"\nmodel = "{model}"\n{key}\n'
        "max_concurrency = 1\ntimeout_s = 600",
        rest="[models]\nmax_tokens = 100\n[answers]\ncontext_budget_chars = 1200",
    )
    for run in ("first", "again"):
        sample("replay", log, "--run", run)

    # A tiny model's words cannot be foretold, only what must become of them.
    replies = sample.rows(
        "SELECT model_answer, success OR truncated, paid_tokens, shown, answer_source "
        "FROM model_requests WHERE run = 'first'"
    )
    assert len(replies) == 3
    for text, arrived, paid_tokens, shown, source in replies:
        assert text and arrived and paid_tokens > 100
        assert source == ("openai" if shown else "extractive")
    assert sample.value("SELECT paid_tokens FROM model_metrics WHERE run = 'again'") == 0
