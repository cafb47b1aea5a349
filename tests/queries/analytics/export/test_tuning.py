"""Whose answer a dataset holds, and what goes into the shapes that models learn from."""

import json
from pathlib import Path

import duckdb
import pytest

from opora.queries.analytics.export import tuning
from tests.queries.changes import replay
from tests.support import Opora, write_files

CODE = "def pay():\n    return 1\n\n\ndef refund():\n    return pay()\n"
TURNS = [
    ("a", "explain pay()", "It pays; ask ann@example.com.", "down"),
    ("a", "roll call", "Here.", "up"),
    ("b", "explain refund()", None, None),
    ("a", "explain refund()", "It calls `pay`.", "up"),
    ("b", "and who calls it?", "Nobody.", "up"),
    ("c", "Idea: a mobile app for paying that warns customers of a refund", "Good idea.", None),
    ("d", "explain absent_name", "See `absent_name` in gone.py.", "up"),
]


@pytest.fixture(scope="module")
def replayed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuning")
    opora = Opora(folder / "opora.duckdb")
    opora("index", write_files(folder / "app", {"app.py": CODE}))
    names = ("conversation_id", "query", "answer", "feedback")
    labels = {"model": "m", "expected_paths": "app.py:1-2"}
    replay(opora, "r", [dict(zip(names, turn, strict=True)) | labels for turn in TURNS])
    return opora


@pytest.fixture
def export(opora, replayed):
    replayed.copy_to(opora.db)

    def run(name, *flags):
        run.err = opora("export", "r", name, *flags).err
        return [json.loads(line) for line in Path(name).read_bytes().splitlines()]

    return run


def test_the_user_chooses_whose_answer_is_exported(export):
    liked = ("--where", "feedback > 0")
    ours = export("ours.jsonl", *liked)
    assert "--answer logged" in export.err
    logged = export("logged.jsonl", *liked, "--answer", "logged")

    said = [answer for _, _, answer, feedback in TURNS if feedback == "up"]
    assert [row["answer"] for row in logged] == [row["logged_answer"] for row in ours] == said
    assert {(row["answer_source"], row["model"], row["feedback"]) for row in logged} == {
        ("logged", "m", 1)
    }
    assert {row["answer"] for row in ours}.isdisjoint(said)


def test_claims_go_with_their_answer_and_false_ones_can_stay_out(opora, export):
    with duckdb.connect(opora.db) as db:
        db.execute("DELETE FROM internal.claims")
        db.execute(
            "INSERT INTO internal.claims BY NAME SELECT run, row_key, 1 AS number, 'path' AS kind, "
            "'gone.py' AS text, 'invented' AS status FROM results WHERE conversation_id = 'd'"
        )
    claims = [[(c["text"], c["status"]) for c in row["claims"]] for row in export("a.jsonl")]
    assert claims == [[]] * 6 + [[("gone.py", "invented")]]

    everything = export("a.chat.jsonl", "--answer", "logged")
    assert "would drop 1 flawed" in export.err
    assert export("b.chat.jsonl", "--answer", "logged", "--drop-false-claims") == everything[:-1]


def test_a_logged_answer_follows_evidence_only_if_that_holds_what_it_cites(opora, export):
    def prompts():
        rows = export("a.chat.jsonl", "--answer", "logged", "--where", "position IN (4, 7)")
        return ["".join(turn["content"] for turn in row["messages"][:-1]).lower() for row in rows]

    assert ["evidence" in prompt for prompt in prompts()] == [True, False]
    with duckdb.connect(opora.db) as db:
        db.execute("UPDATE internal.claims SET path = 'other.py'")
    assert ["evidence" in prompt for prompt in prompts()] == [False, False]


def test_a_follow_up_carries_its_turns_though_they_were_filtered_out(export):
    flags = ("--answer", "logged", "--where", "feedback > 0", "--mask-contacts")
    after_answer, after_silence, _ = (row["messages"] for row in export("a.chat.jsonl", *flags))

    assert [(turn["role"], turn["content"]) for turn in after_answer[1:3]] == [
        ("user", "explain pay()"),
        ("assistant", "It pays; ask [EMAIL]."),
    ]
    assert len(after_answer) == 5
    assert [turn["role"] for turn in after_silence] == ["system", "user", "assistant"]
    assert after_silence[1]["content"].endswith("explain refund()\n\nand who calls it?")


@pytest.mark.parametrize("form", ["chat", "yandex", "ragas"])
def test_what_is_no_question_and_notices_stay_out(opora, export, form):
    with duckdb.connect(opora.db) as db:
        change = "UPDATE internal.outcomes SET sub_intent = ? WHERE query = ?"
        db.execute(change, ["CHATTER", "explain pay()"])
        db.execute(change, ["CHANGE_CODE", "explain absent_name"])
    rows = export(f"a.{form}.jsonl", "--verdict", "sufficient,partial,insufficient")

    assert len(rows) == 3
    for unwanted in "[[providers]]", "roll call", "explain pay()", "absent_name":
        assert unwanted not in json.dumps(rows)


def test_yandex_examples_have_its_shape_and_fit_its_limit(export, monkeypatch):
    monkeypatch.setattr(tuning, "YANDEX_EXAMPLE_CHARS", 260)
    rows = export("a.yandex.jsonl", "--answer", "logged")

    assert "fewer than 10" in export.err
    assert {tuple(row) for row in rows} == {("request", "response")}
    assert {tuple(turn) for row in rows for turn in row["request"]} == {("role", "text")}
    sizes = [len(row["response"]) + sum(len(t["text"]) for t in row["request"]) for row in rows]
    assert max(sizes) == 260


def test_ragas_samples_have_its_fields(export):
    first, _, _, follow_up, _ = export("a.ragas.jsonl")

    assert first["user_input"] == "explain pay()"
    assert "def pay" in first["retrieved_contexts"][0]
    assert first["retrieved_context_ids"][0] == "app.py"
    assert first["reference_context_ids"] == ["app.py"]
    assert follow_up["user_input"].startswith("User: explain refund()\nAssistant: ")
    assert follow_up["user_input"].endswith("\nUser: and who calls it?")
