"""A model's search, through whole replays: on a loopback server, and by batch files."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.queries.llm.searching import Choice, read_choice, read_searches
from tests.queries.llm.servers import Request, chat, error
from tests.support import Opora, write_files, write_log

FILES = {
    "shop/limits.py": "PAGE = 20\n\nZQ_CEILING = 7\n",
    "shop/cart.py": "def total(): ...\n\ndef checkout():\n    return total()\n",
}
# Nothing but a model could tell that this is about ZQ_CEILING.
OBSCURE = "do wombats hibernate?"
SURE = "who calls total?"


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    opora = Opora(folder / "opora.duckdb")
    opora("index", write_files(folder / "shop", FILES))
    return opora


@pytest.fixture
def replay(indexed, opora, tmp_path):
    indexed.copy_to(opora.db)
    log = write_log(tmp_path / "log.jsonl", [OBSCURE, SURE])

    def run(url, *flags, models="search = true\nwrite_answers = false", **options):
        provider = f'[[providers]]\nkind = "openai"\nbase_url = "{url}"\nmodel = "m"'
        (tmp_path / "opora.toml").write_text(f"{provider}\n[models]\nretries = 0\n{models}")
        return opora("replay", log, *flags, **options)

    return run


def model(choice="shop/limits.py:3-3", terms="ZQ_CEILING limits"):
    return lambda request: chat(choice if "== shop/" in request.body else terms)


def outcome(opora):
    return opora.rows("SELECT verdict, failure_reasons FROM results WHERE query = ?", OBSCURE)[-1]


def test_a_model_finds_the_lines_only_where_the_default_is_unsure(replay, opora, serve):
    server = serve(model())
    assert "to send" in replay(server.url, "--dry-run").err
    replay(server.url, "--run", "a")
    assert outcome(opora) == ("sufficient", [])
    cited = "SELECT text FROM evidence JOIN results USING (run, row_key) WHERE query = ?"
    assert opora.column(cited, OBSCURE) == ["ZQ_CEILING = 7"]
    assert "shop/limits.py:3" in opora.value("SELECT answer FROM results WHERE query = ?", OBSCURE)
    assert opora.value("SELECT paid_tokens FROM model_metrics") == 2 * 340

    replay(server.url, "--run", "cached")
    assert "ZQ_CEILING = 7" in opora("ask", OBSCURE).out
    assert len(server.requests) == 2 and all(OBSCURE in r.body for r in server.requests)


def test_it_is_off_unless_turned_on(replay, serve):
    server = serve(model())
    replay(server.url, models="write_answers = false")
    assert not server.requests


@pytest.mark.parametrize(
    ("choice", "reason"),
    [("NONE", "no_lines_chosen"), ("shop/limits.py:90-95", "lines_not_found")],
)
def test_the_gate_refuses_what_is_not_there(replay, opora, serve, choice, reason):
    replay(serve(model(choice)).url)
    assert outcome(opora) == ("insufficient", [reason])


def test_a_model_may_search_once_more(replay, opora, serve):
    steps = ("checkout", "SEARCH: ZQ_CEILING", "shop/limits.py:3")
    replay(serve(*map(chat, steps)).url)
    assert outcome(opora) == ("sufficient", [])


@pytest.mark.parametrize(
    ("step", "flags", "fault"),
    [
        (error(500), (), "server_error"),
        (model("It is seven, I think."), (), "malformed"),
        (model(), ("--token-budget", 10), "over_budget"),
    ],
)
def test_after_a_fault_the_default_stands(replay, opora, serve, step, flags, fault):
    replay(serve(step).url, *flags)
    verdict, reasons = outcome(opora)
    assert verdict != "sufficient" and "no_lines_chosen" not in reasons
    assert opora.column("SELECT fault FROM model_failures") == [fault]


def test_batch_files_take_a_round_for_each_step(replay, opora, serve, tmp_path):
    server, batch = serve(error(500)), tmp_path / "batch"
    for number, expected in enumerate([2, 1, 1]):
        said = replay(server.url, "--batch", batch, models="search = true").err
        assert f"{expected} model requests wait" in said
        assert opora.value("SELECT count(*) FROM runs") == 0
        with (batch / f"output-{number}.jsonl").open("w") as output:
            for line in map(json.loads, (batch / "requests-001.jsonl").read_text().splitlines()):
                assert (line["url"], line["body"]["model"]) == ("/v1/chat/completions", "m")
                reply = model()(Request("", {}, json.dumps(line["body"])))
                response = {"status_code": 200, "body": reply.body}
                print(json.dumps({**line, "response": response, "error": None}), file=output)
    replay(server.url, "--batch", batch, models="search = true")
    assert outcome(opora) == ("sufficient", [])
    assert not server.requests and not list(batch.glob("requests-*"))


def test_a_failed_batch_request_is_recorded_and_a_torn_file_refused(replay, opora, serve, tmp_path):
    url, batch = serve(error(500)).url, tmp_path / "batch"
    replay(url, "--batch", batch)
    custom_id = json.loads((batch / "requests-001.jsonl").read_text())["custom_id"]
    failed = json.dumps({"custom_id": custom_id, "error": {"message": "expired"}})
    (batch / "errors.jsonl").write_text(failed[:-5])
    assert re.search(r"errors\.jsonl:1: not a", replay(url, "--batch", batch, exit_code=2).err)
    (batch / "errors.jsonl").write_text(failed)
    replay(url, "--batch", batch)
    assert "expired" in opora.value("SELECT example FROM model_failures")


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        (
            "1. `docs/my guide.md:3–5`\n- b.py: L7",
            Choice((("docs/my guide.md", 3, 5), ("b.py", 7, 7))),
        ),
        ("**NONE**", Choice()),
        ("NONE\nSEARCH: retry, backoff", Choice(terms=("retry", "backoff"))),
        ("It is in the settings.", None),
    ],
)
def test_a_choice_is_read_as_models_write_it(reply, choice):
    assert read_choice(reply) == choice


@given(st.text("ab:1- \n`*NONE"))
def test_any_reply_is_read_or_refused(reply):
    assert all(read_searches(reply) or ())
    assert all(first >= 0 for _, first, _ in (read_choice(reply) or Choice()).spans)
