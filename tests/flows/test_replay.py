import json

import pytest

from opora.flows import jobs
from opora.flows.engines.local import LocalEngine
from opora.flows.settings import Settings
from opora.flows.steps.requests import ReplayRequest
from opora.layers.core.workspace import Workspace
from opora.queries.replay import answering
from tests.queries.llm.servers import Server, error
from tests.support import SAMPLE, Opora, commit, write_files, write_log


@pytest.fixture
def log(tmp_path):
    return lambda *rows: write_log(tmp_path / "log.jsonl", rows)


def test_each_question_gets_a_cited_result(indexed, log):
    questions = log("who calls discount?", {"id": "q7", "query": "объясни refund_order"})
    assert indexed("replay", questions, "--run", "first").out == "first\n"
    assert indexed.rows("SELECT query_id, sub_intent, verdict FROM results ORDER BY position") == [
        ("1", "FIND_USAGES", "sufficient"),
        ("q7", "EXPLAIN", "insufficient"),
    ]
    assert indexed.rows(
        "SELECT path, start_line, text FROM evidence WHERE query_id = '1' AND rank = 1"
    ) == [("shop/cart.py", 4, "    return discount(total)")]
    status, engine, version, timings = indexed.rows(
        "SELECT status, engine, router_version, timings FROM runs"
    )[0]
    assert (status, engine) == ("finished", "local")
    assert version and set(json.loads(timings)) == {"read", "plan", "answer", "publish"}


def test_ask_and_replay_agree(indexed, log):
    indexed("replay", log("где тесты на checkout?"))
    asked = json.loads(indexed("ask", "где тесты на checkout?", "--json").out)
    columns = ["sub_intent", "verdict", "answer", "role", "selected_agent", "snapshot_id"]
    assert indexed.rows(f"SELECT {', '.join(columns)} FROM results") == [
        tuple(asked[column] for column in columns)
    ]
    assert indexed.column("SELECT path FROM evidence ORDER BY rank") == [
        item["path"] for item in asked["evidence"]
    ]


def test_equal_questions_are_worked_out_and_stored_once(indexed, log):
    questions = log(*["explain checkout"] * 50)
    for run in ("a", "b"):
        indexed("replay", questions, "--run", run)
    assert indexed.rows("SELECT DISTINCT questions, distinct_questions FROM runs") == [(50, 1)]
    assert indexed.value("SELECT count(DISTINCT row_key) FROM results") == 50
    assert indexed.value("SELECT count(*) FROM internal.outcomes") == 1
    assert indexed.value("SELECT count(*) - count(DISTINCT text) FROM internal.texts") == 0
    assert indexed.replayed("a") == indexed.replayed("b")


def test_a_follow_up_leans_on_its_own_conversation_in_order_of_time(indexed, log):
    def turn(conversation, minute, query):
        time = f"2026-03-01T10:{minute:02}:00Z"
        return {"conversation_id": conversation, "timestamp": time, "query": query}

    rows = [
        turn("a", 2, "а кто его вызывает?"),
        turn("b", 1, "объясни функцию checkout"),
        turn("a", 1, "объясни функцию discount"),
        turn("b", 2, "а кто его вызывает?"),
        turn("b", 3, "open README.md"),
        {"query": "а кто его вызывает?"},
    ]
    indexed("replay", log(*rows))
    assert indexed.rows(
        "SELECT conversation_mode, keyword_hints[1] FROM results ORDER BY position"
    )[:4] == [
        ("CONTINUE", "discount"),
        ("START", "checkout"),
        ("START", "discount"),
        ("CONTINUE", "checkout"),
    ]
    assert indexed.rows(
        "SELECT conversation_mode, verdict FROM results WHERE position > 4 ORDER BY position"
    ) == [("SWITCH", "sufficient"), ("START", "insufficient")]


def test_shards_and_workers_do_not_change_the_rows(sample, monkeypatch):
    monkeypatch.setattr("opora.flows.replay.QUESTIONS_PER_SHARD", 17)
    monkeypatch.setattr("opora.queries.replay.plan.TURNS_PER_SHARD", 5)
    sample("replay", SAMPLE / "questions.jsonl", "--run", "sharded", "--workers", "2")
    assert sample.replayed("sharded") == sample.replayed("sample")


def test_an_interrupted_run_resumes_on_its_own_snapshot(indexed, shop, log, monkeypatch):
    questions = log("explain discount", "explain checkout", "who calls discount?")
    indexed("replay", questions, "--run", "unbroken")
    monkeypatch.setattr("opora.flows.replay.QUESTIONS_PER_SHARD", 1)
    shards, work_out = [], answering._work

    def counted(job, queries):
        shards.append(job.start)
        if shards == [0, 1]:
            raise KeyboardInterrupt
        return work_out(job, queries)

    monkeypatch.setattr(answering, "_work", counted)
    indexed("replay", questions, "--run", "broken", "--workers", "1", exit_code=130)
    assert indexed.column("SELECT run FROM runs") == ["unbroken"]
    assert "broken" in indexed("status").out.split("Unfinished runs")[1]

    indexed("index", write_files(shop, {"shop/prices.py": None}))
    indexed("replay", questions, "--run", "broken", "--workers", "1")
    assert shards == [0, 1, 1, 2]
    assert indexed.replayed("broken") == indexed.replayed("unbroken")
    assert not list((indexed.work / "runs").iterdir())


def test_a_finished_run_is_replaced_only_on_request(indexed, log):
    indexed("replay", log("explain discount"), "--run", "a")
    questions = log("explain checkout")
    assert "--replace" in indexed("replay", questions, "--run", "a", exit_code=2).err
    indexed("replay", questions, "--run", "a", "--replace")
    assert indexed.column("SELECT query FROM results") == ["explain checkout"]
    assert indexed.value("SELECT count(*) FROM internal.outcomes") == 1


def test_unnamed_runs_get_names_of_their_own(indexed, log):
    names = {indexed("replay", log("explain discount")).out for _ in range(3)}
    assert len(names) == 3


def test_routing_alone_needs_no_index(opora, log):
    opora("replay", log("who calls parse_row?"), "--route-only")
    assert opora.rows("SELECT sub_intent, role, verdict, answer FROM results") == [
        ("FIND_USAGES", "developer", None, None)
    ]


def test_rows_go_to_their_own_repository_or_to_rejects(indexed, shop, log):
    indexed("index", shop, "--name", "fork")
    questions = log(*({"query": "explain discount", "repo": r} for r in ("fork", None, "lost")))
    with questions.open("a") as file:
        file.write('{"query": "torn\n')
    indexed("replay", questions, "--repo", "shop")
    assert indexed.column("SELECT repo FROM results ORDER BY position") == ["fork", "shop"]
    rejects = indexed.rows("SELECT line, reason FROM rejects ORDER BY line")
    assert [line for line, _ in rejects] == [3, 4]
    assert rejects[0][1] == "unknown repository: lost"
    assert indexed.rows("SELECT questions, rejected FROM runs") == [(2, 2)]


def test_a_log_may_spell_a_repository_in_its_own_way(indexed, shop, log):
    indexed("index", shop, "--name", "acme/fork")
    written = ("Shop", "acme/shop", "https://host.io/acme/shop.git", "fork", "other/fork")
    told = indexed("replay", log(*({"query": "explain discount", "repo": r} for r in written))).err
    assert "acme/shop as shop" in told
    repos = indexed.column("SELECT repo FROM results ORDER BY position")
    assert repos == ["shop", "shop", "shop", "acme/fork"]
    assert indexed.column("SELECT reason FROM rejects") == ["unknown repository: other/fork"]
    assert indexed.value("SELECT distinct_questions FROM runs") == 2


def test_a_row_with_no_repository_is_asked_of_them_all(indexed, log, tmp_path):
    indexed("index", write_files(tmp_path / "mail", {"send.py": "def send_letter(): ...\n"}))
    rows = [
        {"query": "explain send_letter", "conversation_id": "c"},
        {"query": "who calls it?", "conversation_id": "c"},
        "explain discount",
        {"query": "explain send_letter", "repo": "shop"},
    ]
    indexed("replay", log(*rows))
    assert indexed.rows("SELECT repo, repo_source FROM results ORDER BY position") == [
        ("mail", "inferred"),
        ("mail", "conversation"),
        ("shop", "inferred"),
        ("shop", "log"),
    ]
    assert indexed.value("SELECT count(*) FROM results WHERE snapshot_id IS NULL") == 0


def test_as_of_answers_from_the_code_of_that_day(opora, shop, log):
    commit(shop, {"shop/tax.py": "def old_tax(): ...\n"}, "2026-01-10T00:00:00Z", tag="v1")
    commit(shop, {"shop/tax.py": "def new_tax(): ...\n"}, "2026-03-10T00:00:00Z", tag="v2")
    for ref in ("v2", "v1"):
        opora("index", shop, "--ref", ref)
    days = ["2025-12-01", "2026-02-01", "2026-04-01", None]
    questions = log(*({"query": "explain old_tax", "timestamp": day} for day in days))
    warnings = opora("replay", questions, "--as-of").err
    answered = """
        SELECT ref, verdict FROM results JOIN snapshots USING (snapshot_id) ORDER BY position
    """
    assert opora.rows(answered) == [("v1", "sufficient")] * 2 + [("v2", "insufficient")] * 2
    assert "older than the first snapshot" in warnings


def test_a_schedule_takes_only_new_rows_and_remembers_their_conversations(indexed, log):
    def fire(*rows):
        request = ReplayRequest((str(log(*rows)),), schedule="nightly")
        return jobs.replay(request, Workspace.at(indexed.db), Settings(), LocalEngine(1))

    old = [{"query": "explain discount", "conversation_id": 1}, {"query": " "}]
    new = {"query": "who calls it?", "conversation_id": 1}
    assert fire(*old).startswith("nightly-")
    assert fire(*old) is None
    indexed("prune", "--keep-runs", "0")
    fire(*old, new)
    assert indexed.rows("SELECT query, verdict FROM results") == [("who calls it?", "sufficient")]
    assert indexed.rows("SELECT rejected, skipped FROM runs") == [(0, 0)]


def test_a_folder_named_like_a_partition_adds_no_column(shop, log, tmp_path):
    (tmp_path / "repo=[x]").mkdir()
    opora = Opora(tmp_path / "repo=[x]" / "opora.duckdb")
    opora("index", shop)
    for rows in (["explain discount"], ["explain discount", "who calls discount?"]):
        request = ReplayRequest((str(log(*rows)),), schedule="nightly")
        jobs.replay(request, Workspace.at(opora.db), Settings(), LocalEngine(1))
    assert opora.rows("SELECT repo, verdict FROM results") == [("shop", "sufficient")] * 2


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        (None, [], "log.jsonl"),
        ("", [], "log.jsonl"),
        ('{"colour": "red"}\n', [], "--question-field"),
        ('{"query": "explain it"}\n', ["--repo", "nope"], "no repository is named 'nope'"),
        ('{"query": "explain it", "repo": "nope"}\n', [], "asks about nope"),
        ('{"query": "explain it"}\n', ["--dry-run"], "[[providers]]"),
    ],
)
def test_wrong_input_gets_one_message_and_changes_nothing(indexed, content, flags, message):
    write_files(indexed.db.parent, {"log.jsonl": content})
    before = indexed.db.read_bytes()
    assert message in indexed("replay", "log.jsonl", *flags, exit_code=2).err
    assert indexed.db.read_bytes() == before
    assert not list(indexed.work.glob("runs/*"))


def test_run_reads_the_log_before_it_indexes(opora, shop):
    opora("run", shop, "missing.jsonl", exit_code=2)
    assert not opora.db.exists()


def test_rejected_rows_are_warned_of_and_fail_the_run_over_a_limit(indexed, log):
    questions = log("explain discount", *[{"query": "explain discount", "repo": "lost"}] * 3)
    warning = indexed("replay", questions, "--run", "a", "--max-rejected", "75%").err
    assert "WARNING: 3 of 4 rows were rejected (75%)" in warning
    assert "unknown repository: lost" in warning
    failure = indexed("replay", questions, "--run", "b", "--max-rejected", "0", exit_code=1).err
    assert "over the limit of 0%" in failure and "opora sql rejects --run b" in failure
    assert indexed.rows("SELECT run, status, rejected FROM runs ORDER BY run") == [
        ("a", "finished", 3),
        ("b", "failed", 3),
    ]


def test_refused_model_requests_fail_the_run_over_a_limit(indexed, log, tmp_path, request):
    server = Server(error(400))
    request.addfinalizer(server.stop)
    (tmp_path / "opora.toml").write_text(server.as_settings())
    arguments = ("replay", log("explain discount"), "--config", tmp_path / "opora.toml")
    assert "WARNING: 1 of 1 model requests failed" in indexed(*arguments).err
    assert "model_failures" in indexed(*arguments, "--max-model-failures", "0.5", exit_code=1).err


def test_a_schedule_takes_a_rotated_log_and_counts_a_repeated_question_again(indexed, log):
    def fire(file):
        request = ReplayRequest((str(file),), schedule="daily")
        with LocalEngine(1) as engine:
            run = jobs.replay(request, Workspace.at(indexed.db), Settings(), engine)
        return run and indexed.column("SELECT query FROM results WHERE run = ?", run)

    assert len(fire(log("explain discount", "who calls discount?"))) == 2
    assert fire(log("explain discount", "who calls discount?", "open cart.py")) == ["open cart.py"]
    assert fire(log()) is None
    assert fire(log("explain discount")) == ["explain discount"]
