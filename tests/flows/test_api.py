import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import groupby

import pytest

from opora.flows import Assistant
from opora.layers.errors import InputError
from tests.queries.llm.servers import Server, chat
from tests.support import SAMPLE, commit, write_files, write_log

CONVERSATIONS = [
    ["what does apply_discount do?", "who calls it?", "а тесты на него?", "open settings.py"],
    ["Идея: добавить предзаказ книг со склада", "Идея: а ещё подарочные карты для заказов"],
    ["кто вызывает calculate_total?", "Спроси Елену", "критик"],
    ["есть идея для магазина", "предзаказ книг, которых ещё нет на складе, с оплатой сразу"],
    ["\x1b[1mexplain\x1b[0m\u00a0place_\u200border\r\n", "его тесты, пожалуи\u0306ста"],
    ["why does password=hunter2hunter2 fail in load_settings?"],
]


@pytest.fixture
def assistant(sample_warehouse):
    with Assistant(sample_warehouse.db) as assistant:
        yield assistant


def as_row(reply):
    places = [(item.path, item.start_line, item.end_line) for item in reply.evidence]
    return reply.query, reply.repo, reply.sub_intent, reply.verdict, reply.answer, places


def replayed_rows(opora, run):
    """Each row of a run by its id, in the form of `as_row`."""
    cited = opora.rows(
        "SELECT query_id, path, start_line, end_line FROM evidence WHERE run = ?"
        " ORDER BY query_id, rank",
        run,
    )
    places = {key: [row[1:] for row in rows] for key, rows in groupby(cited, lambda row: row[0])}
    results = opora.rows(
        "SELECT query_id, query, repo, sub_intent, verdict, answer FROM results WHERE run = ?", run
    )
    return {key: (*row, places.get(key, [])) for key, *row in results}


def test_every_answer_is_that_of_a_replay(assistant, sample_warehouse):
    rows = map(json.loads, (SAMPLE / "questions.jsonl").read_text("utf-8").splitlines())
    live = {
        row["id"]: as_row(
            assistant.ask(
                row["query"],
                conversation=row.get("conversation_id"),
                repo=row.get("repo"),
                current_file=row.get("current_file"),
                role=row.get("role"),
            )
        )
        for row in rows
    }
    assert live == replayed_rows(sample_warehouse, "sample")


def test_threads_share_an_assistant_and_its_log_replays_to_the_same_results(sample, tmp_path):
    talks = {f"c{n}": questions for n, questions in enumerate(CONVERSATIONS * 2)}
    with Assistant(sample.db, log="live.jsonl") as assistant, ThreadPoolExecutor(8) as pool:

        def talk(name):
            return [as_row(assistant.ask(text, conversation=name)) for text in talks[name]]

        live = [row for rows in pool.map(talk, talks) for row in rows]
    typed = [
        {"id": f"{name}-{turn}", "conversation_id": name, "query": text}
        for name, questions in talks.items()
        for turn, text in enumerate(questions)
    ]
    sample("replay", "live.jsonl", "--run", "logged")
    sample("replay", write_log(tmp_path / "typed.jsonl", typed), "--run", "typed")

    assert sorted(live) == sorted(replayed_rows(sample, "logged").values())
    assert live == [replayed_rows(sample, "typed")[row["id"]] for row in typed]
    assert "hunter2" not in (tmp_path / "live.jsonl").read_text("utf-8")


def test_the_command_takes_the_earlier_turns(assistant, sample_warehouse):
    first, second, third, _ = CONVERSATIONS[0]
    *_, kept = (assistant.ask(text, conversation="c") for text in (first, second, third))
    done = sample_warehouse("ask", third, "--previous", first, "--previous", second, "--json")
    assert json.loads(done.out) == json.loads(json.dumps(kept.as_dict()))
    assert kept.evidence[0].path == "tests/test_pricing.py"
    assert assistant.ask(third, previous=[first, "", second]).answer == kept.answer
    assert assistant.ask(first, previous=None).verdict == "sufficient"


def test_a_slow_model_holds_up_no_other_question(sample, tmp_path):
    asked, may_reply = threading.Event(), threading.Event()

    def slowly(request):
        asked.set()
        may_reply.wait()
        return chat("It is about `place_order`.")

    with ExitStack() as stack:
        stack.callback((server := Server(slowly)).stop)
        write_files(tmp_path, {"opora.toml": server.as_settings()})
        assistant = stack.enter_context(Assistant(sample.db))
        slow = stack.enter_context(ThreadPoolExecutor()).submit(
            assistant.ask, "explain place_order"
        )
        stack.callback(may_reply.set)
        assert asked.wait(timeout=200)
        assert assistant.ask("explain `Nope`").verdict == "insufficient" and not slow.done()
        may_reply.set()
        assert slow.result().answer_source == "openai"


def test_the_least_recent_conversation_is_forgotten(sample_warehouse):
    with Assistant(sample_warehouse.db, max_conversations=2) as assistant:
        for name in ("a", "b", "a", "c"):
            assistant.ask("explain apply_discount", conversation=name)
        assert assistant.ask("who calls it?", conversation="a").verdict == "sufficient"
        assert assistant.ask("who calls it?", conversation="b").verdict == "insufficient"


def test_a_new_snapshot_is_picked_up_and_cited_lines_stay_readable(indexed, shop):
    with Assistant(indexed.db) as assistant:
        old = assistant.ask("explain discount")
        assert assistant.ask("explain `rebate`").verdict == "insufficient"
        said = "The total is cut by `discount()`."
        assert [claim.status for claim in assistant.check_answer(said)] == ["supported"]
        write_files(
            shop,
            {"shop/cart.py": None, "shop/prices.py": "def rebate(total):\n    return total - 1\n"},
        )
        indexed.spawn("index", shop, env={"OPORA_WAIT_SECONDS": "0"})

        new = assistant.ask("explain `rebate`")
        assert new.verdict == "sufficient" and new.snapshot_id != old.snapshot_id
        assert assistant.read_lines("prices.py", 1, 1).text == "def rebate(total):"
        assert [claim.status for claim in assistant.check_answer(said)] == ["outdated"]
        item = old.evidence[0]
        lines = item.path, item.start_line, item.end_line
        assert assistant.read_lines(*lines, snapshot_id=item.snapshot_id).text == item.text


def test_a_question_finds_its_repository_or_ref(indexed, tmp_path):
    post = tmp_path / "post"
    commit(post, {"send.py": "def dispatch():\n    return 'by horse'\n"}, tag="v1")
    indexed("index", post, "--ref", "v1")
    commit(post, {"send.py": "def dispatch():\n    return 'by air'\n"}, "2026-02-01T12:00:00Z")
    indexed("index", post)

    with Assistant(indexed.db) as assistant:
        reply = assistant.ask("explain dispatch", repo="")
        assert (reply.repo, reply.evidence[0].repo) == ("post", "post") and "air" in reply.answer
        assert assistant.read_lines("send.py").repo == "post"
    assert "by horse" in indexed("ask", "explain dispatch", "--repo", "post", "--ref", "v1").out


def test_it_answers_while_a_writer_holds_the_warehouse(indexed, monkeypatch):
    monkeypatch.setenv("OPORA_WAIT_SECONDS", "0")
    hold = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); db.sql('CREATE TABLE t (n INT)')"
    command = [sys.executable, "-c", f"{hold}; print(flush=True); sys.stdin.read()", indexed.db]
    with (
        Assistant(indexed.db) as assistant,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer,
    ):
        writer.stdout.readline()
        assert assistant.ask("explain discount").verdict == "sufficient"


def test_a_log_survives_rotation_a_torn_row_and_a_failed_write(indexed, tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr("opora.queries.logs.live.log.warning", lambda *said: warnings.append(said))
    file = tmp_path / "live.jsonl"
    with Assistant(indexed.db, log=file) as assistant:
        file.unlink()
        file.mkdir()
        assert assistant.ask("explain checkout").verdict == "sufficient" and warnings
        file.rmdir()
        file.write_text('{"query": "cut sho')
        assistant.ask("explain discount", user="ann")
    row = json.loads(file.read_text("utf-8").splitlines()[1])
    assert (row["query"], row["user"], row["verdict"]) == ("explain discount", "ann", "sufficient")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda a: a.ask(" \u200b"), "the question is empty"),
        (lambda a: a.ask(None), "the question is empty"),
        (lambda a: a.ask("a" * 200_001), "max_question_chars"),
        (lambda a: a.ask("open app.py", repo="nope"), "one of: bookshop"),
        (lambda a: a.check_answer("See app.py.", repo="nope"), "one of: bookshop"),
        (lambda a: a.read_lines("../opora.duckdb"), "no indexed file has this path"),
        (lambda a: a.read_lines("orders.py"), "such as bookshop/api/orders.py in bookshop"),
        (lambda a: a.read_lines("README.md", 9_000), "The file has lines 1 to"),
        (lambda a: a.read_lines("README.md", 0), "no such lines"),
        (lambda a: a.read_lines("README.md", snapshot_id="nope"), "no snapshot 'nope'"),
        (lambda a: (a.close(), a.ask("open app.py")), "closed"),
    ],
)
def test_wrong_use_is_explained(assistant, call, message):
    with pytest.raises(InputError, match=message):
        call(assistant)


def test_a_wrong_warehouse_or_log_fails_at_the_start(sample_warehouse, tmp_path):
    with pytest.raises(InputError, match="no warehouse here"):
        Assistant(tmp_path / "none.duckdb")
    with pytest.raises(InputError, match="Name another log"):
        Assistant(sample_warehouse.db, log=tmp_path / "none" / "live.jsonl")
    with pytest.raises(InputError, match="not a JSONL log"):
        Assistant(sample_warehouse.db, log=sample_warehouse.db)


def test_asking_imports_nothing_heavy(assistant, sample_warehouse):
    script = (
        "import sys; from opora.flows import Assistant;"
        "Assistant(sys.argv[1]).ask('who calls place_order?'); print(*sys.modules)"
    )
    modules = subprocess.check_output(
        [sys.executable, "-c", script, sample_warehouse.db], text=True
    )
    assert not {"prefect", "polars", "duckdb", "mcp", "httpx"} & set(modules.split())
