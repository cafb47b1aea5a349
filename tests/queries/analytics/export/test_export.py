import csv
import json
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

from opora.queries.analytics.export import batches
from tests.queries.changes import HOSTILE, replay
from tests.queries.llm.servers import Server, chat
from tests.support import commit

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def lines(file):
    return [json.loads(line) for line in Path(file).read_bytes().splitlines()]


def csv_rows(file):
    with Path(file).open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def test_every_format_holds_the_run_in_order(sample, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ROWS", 40)
    for name in ("a.parquet", "a.jsonl", "a.csv"):
        sample("export", "sample", name)
    rows = lines("a.jsonl")

    assert [(row["question"], row["answer"], row["verdict"]) for row in rows] == sample.rows(
        "SELECT query, answer, verdict FROM results ORDER BY position"
    )
    assert [(c["path"], c["text"]) for row in rows for c in row["contexts"]] == sample.rows(
        "SELECT path, text FROM evidence JOIN results USING (run, row_key) ORDER BY position, rank"
    )
    assert pl.read_parquet("a.parquet").drop("asked_at").to_dicts() == [
        {name: value for name, value in row.items() if name != "asked_at"} for row in rows
    ]
    assert [json.loads(r["contexts"]) for r in csv_rows("a.csv")] == [r["contexts"] for r in rows]


def test_provenance_names_the_commit_and_the_model(opora, tmp_path):
    head = commit(tmp_path / "app", {"app.py": "def pay():\n    return 1\n"})
    opora("index", tmp_path / "app")
    server = Server(chat("It is about `pay`."))
    try:
        replay(
            opora,
            "r",
            ["explain pay()", "explain absent_name"],
            settings=server.as_settings("tiny"),
        )
    finally:
        server.stop()
    opora("export", "r", "a.jsonl")

    assert [(r["run"], r["commit"], r["answer_source"], r["model"]) for r in lines("a.jsonl")] == [
        ("r", head, "openai", "tiny"),
        ("r", head, "extractive", None),
    ]
    card = Path("a.jsonl.card.md").read_text("utf-8")
    assert head in card
    assert "`tiny`" in card


def test_chat_data_has_refusals_only_on_request(sample):
    sample("export", "sample", "a.chat.jsonl")
    sample("export", "sample", "b.jsonl", "--format", "chat", "--verdict", "insufficient")

    assert {row["metadata"]["verdict"] for row in lines("a.chat.jsonl")} == {
        "sufficient",
        "partial",
    }
    assert {row["metadata"]["verdict"] for row in lines("b.jsonl")} == {"insufficient"}
    system, user, assistant = lines("a.chat.jsonl")[0]["messages"]
    assert [turn["role"] for turn in (system, user, assistant)] == ["system", "user", "assistant"]
    assert "[bookshop/app.py:" in user["content"]
    assert user["content"].endswith("where is the handler for /health")


def test_formulas_stay_text_and_contacts_are_masked_on_request(sample):
    asked = "I am ann@example.com, +7 916 123-45-67"
    replay(sample, "r", [{"id": "@id", "query": HOSTILE}, asked, "who calls place_order?"])
    sample("export", "r", "plain.csv")
    sample("export", "r", "masked.csv", "--mask-contacts")

    formula, contact, _ = csv_rows("plain.csv")
    assert (formula["query_id"], formula["question"]) == ("'@id", f"'{HOSTILE}")
    assert contact["question"] == asked
    assert csv_rows("masked.csv")[1]["question"] == "I am [EMAIL], [PHONE]"
    assert "@example.com" not in Path("masked.csv").read_text("utf-8")


def test_a_secret_that_was_stored_unmasked_does_not_leave(sample):
    with duckdb.connect(sample.db) as db:
        db.execute("UPDATE internal.texts SET text = text || ' ' || ?", [TOKEN])
        db.execute("UPDATE internal.outcomes SET query = query || ' ' || ?", [TOKEN])
    sample("export", "sample", "a.jsonl")

    assert TOKEN not in Path("a.jsonl").read_text("utf-8")
    assert lines("a.jsonl")[0]["contexts"][0]["text"].endswith("[MASKED]")


def test_duplicates_go_and_follow_ups_on_other_things_stay(sample):
    turns = [
        ("a", "explain shipping_cost"),
        ("a", "and its tests?"),
        ("b", "explain cancel_order"),
        ("b", "and its tests?"),
        ("c", "Explain  shipping_cost?"),
        ("c", "and its tests?"),
    ]
    replay(sample, "r", [{"conversation_id": c, "query": q, "rating": 5} for c, q in turns])
    sample("export", "r", "a.jsonl", "--dedupe", "--where", "(extra->>'rating')::INT >= 4")

    assert [(row["conversation_id"], row["question"]) for row in lines("a.jsonl")] == turns[:4]


def test_a_routed_run_has_routes_and_no_chat(sample):
    replay(sample, "r", ["who calls place_order?"], "--route-only")
    sample("export", "r", "a.parquet")

    routed = pl.read_parquet("a.parquet").select("sub_intent", "contexts", "answer")
    assert routed.rows() == [("FIND_USAGES", [], None)]
    assert "only routed" in sample("export", "r", "a.chat.jsonl", exit_code=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.csv", "--where", "colour = 1"], '"colour" not found'),
        (["a.csv", "--where", "true) OR (true"], "syntax error"),
        (["a.csv", "--where", "query::INT > 1"], "Could not convert"),
        (["a.csv", "--where", "false"], "none of the"),
        (["a.csv", "--where", "position = 1", "--test-share", "0.5"], "one side of the split"),
        (["a.csv", "--test-share", "20"], "between 0 and 1"),
        (["a.csv", "--verdict", "good"], "the verdicts are"),
        (["a.txt"], "which format"),
        (["opora.duckdb", "--format", "csv"], "belongs to the warehouse"),
        (["link.csv"], "belongs to the warehouse"),
        (["a.csv/b.csv"], "a file stands where"),
        (["."], "opora did not write"),
    ],
)
def test_a_refusal_changes_nothing(sample, tmp_path, arguments, message):
    for name in ("a.csv", "README.md"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "link.csv").symlink_to(sample.db)
    before = {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}

    assert message in sample("export", "sample", *arguments, exit_code=2).err
    assert {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()} == before


def test_the_log_is_not_replaced_by_its_own_export(sample):
    log = replay(sample, "r", ["who calls place_order?"], "--route-only")
    assert "log of a run" in sample("export", "r", log, exit_code=2).err


def test_an_interrupted_export_leaves_the_old_file(sample, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (out := tmp_path / "out").mkdir()
    (out / "a.jsonl").write_text("old")
    monkeypatch.setattr("opora.queries.analytics.export.dataset.render_card", interrupt)
    sample("export", "sample", out / "a.jsonl", exit_code=130)

    assert {file.name: file.read_text() for file in out.iterdir()} == {"a.jsonl": "old"}


LOAD = """
import json, sys, datasets
for folder in sys.argv[1:]:
    loaded = datasets.load_dataset(folder)
    print(json.dumps({"rows": loaded.num_rows, "first": loaded["train"][0]}, default=str))
"""


def test_hugging_face_datasets_loads_every_format(sample, tmp_path, monkeypatch):
    formats = ("parquet", "jsonl", "csv", "chat", "yandex", "ragas")
    # Fields that are empty throughout train must still load from test.
    sample("export", "sample", "trial/", "--test-share", "0.2")
    keys = pl.read_parquet("trial/train.parquet")["row_key"].to_list()
    with duckdb.connect(sample.db) as db:
        unlabel = "SET expected_role = NULL, expected_paths = NULL WHERE list_contains(?, row_key)"
        db.execute(f"UPDATE internal.log_rows {unlabel}", [keys])
    for form in formats:
        sample("export", "sample", f"as_{form}/", "--format", form, "--test-share", "0.2")
    for name in ("HF_HUB_OFFLINE", "HF_DATASETS_OFFLINE"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "cache"))
    command = [sys.executable, "-c", LOAD, *(f"as_{form}" for form in formats)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stderr
    parquet, jsonl, table, tuning, yandex, ragas = map(json.loads, done.stdout.splitlines())
    assert parquet["rows"] == jsonl["rows"] == table["rows"]
    assert sum(parquet["rows"].values()) == sample.value("SELECT count(*) FROM results")
    assert parquet["first"]["contexts"] == jsonl["first"]["contexts"]
    assert tuning["first"]["messages"][-1]["role"] == "assistant"
    assert yandex["first"]["response"] == tuning["first"]["messages"][-1]["content"]
    assert ragas["first"]["user_input"]
