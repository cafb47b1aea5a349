"""Each fixture is the same three questions, as another tool exports them."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import polars as pl
import pytest

EXPORTS = Path(__file__).parent / "fixtures" / "exports"
QUESTIONS = ["what is pay", "а тесты на него?", "open cart.py"]
TIMES = [datetime(2025, 3, 14, 10, minute) for minute in (15, 16, 17)]
SKIPPED = {
    "openai_chat.jsonl": ["system turn", "assistant turn", "assistant turn"],
    "openai_batch.jsonl": ["earlier turn of a request", "assistant turn"],
    "langfuse.csv": [],
    "langfuse_blob.jsonl": ["step inside a trace"],
    "langsmith.jsonl": ["step inside a trace"],
    "open_webui.json": ["assistant turn", "turn on an abandoned branch"],
    "telegram.json": ["bot message", "service message", "message without text"],
    "slack": ["not a log file", "service message", "bot message", "not a log file"],
}


@pytest.mark.parametrize("name", SKIPPED)
def test_an_export_is_recognised(stage, name):
    log = stage(EXPORTS / name, timezone="Asia/Tokyo")
    assert log["query"] == QUESTIONS
    assert log["user"] == ["ann", "ann", "bob"]
    assert log["asked_at"] == ([None] * 3 if name.startswith("openai") else TIMES)
    assert log.unused.select("kind", "reason").rows() == [("skip", why) for why in SKIPPED[name]]
    first, follow_up, other = log["conversation_id"]
    assert (first == follow_up != other) or name == "openai_batch.jsonl"


def test_slack_is_the_same_zipped(stage, tmp_path):
    archive = shutil.make_archive(str(tmp_path / "export"), "zip", EXPORTS / "slack")
    assert stage(archive)["row_key"] == stage(EXPORTS / "slack")["row_key"]


def test_traces_are_the_same_in_parquet(stage, tmp_path):
    original = EXPORTS / "langfuse_blob.jsonl"
    traces = pl.read_ndjson(original).with_columns(pl.col("start_time").str.to_datetime())
    traces.write_parquet(tmp_path / "traces.parquet")
    assert stage(tmp_path / "traces.parquet")["row_key"] == stage(original)["row_key"]


def test_an_export_s_table_may_have_spaces_round_its_cells(read):
    table = "input , parentObservationId \nwhat is pay, \nsearch: pay, o1\n"
    assert read("log.csv", table)["query"] == ["what is pay"]


def test_identical_chats_are_separate_conversations(read):
    chat = (EXPORTS / "openai_chat.jsonl").read_text(encoding="utf-8").splitlines()[0]
    assert len(set(read("log.jsonl", f"{chat}\n{chat}\n")["conversation_id"])) == 2


def test_in_a_group_a_chain_of_replies_is_a_conversation(read):
    messages = [
        {"id": id, "type": "message", "text": "why", "reply_to_message_id": parent}
        for id, parent in ((1, None), (2, None), (3, 1), (4, 3))
    ]
    log = read("result.json", json.dumps({"type": "private_group", "id": 7, "messages": messages}))
    assert log["conversation_id"] == ["7/1", "7/2", "7/1", "7/1"]


def test_a_row_s_own_question_outranks_its_history(read):
    row = {"question": "what is pay", "messages": [{"role": "user", "content": "hello"}]}
    assert read("log.jsonl", json.dumps(row))["query"] == ["what is pay"]
