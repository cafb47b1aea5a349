"""Each reply, its rating and its model go to their own turn, wherever an export keeps them."""

import json
import random
import tomllib
from pathlib import Path

import pytest

CASES = tomllib.loads((Path(__file__).parent / "fixtures" / "replies.toml").read_text("utf-8"))


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["name"])
def test_an_export_is_read_with_its_replies(stage, tmp_path, case):
    for name, text in case["files"].items():
        (tmp_path / "log" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "log" / name).write_text(text, "utf-8")
    log = stage(tmp_path / "log", **case.get("settings", {}))

    said = zip(log["query"], log["logged_answer"], log["feedback"], log.extras, strict=True)
    rows = [[query, answer, rating, extra.get("model")] for query, answer, rating, extra in said]
    assert [["" if value is None else value for value in row] for row in rows] == case["rows"]
    assert log.reasons("reject") == []
    if "conversations" in case:
        ids = [id or number for number, id in enumerate(log["conversation_id"])]
        assert [ids.index(id) for id in ids] == case["conversations"]


@pytest.mark.parametrize("keys", [("request_id",), ("session_id",), ("model",)])
def test_a_request_log_counts_each_question_once(read, keys):
    chance = random.Random(7)
    chats, requests, asked = {name: [] for name in "abcde"}, [], []
    for number in range(40):
        name = chance.choice("abcde")
        question = f"{name}: question {number}"
        chats[name].append({"role": "user", "content": question})
        known = {"request_id": number, "session_id": name, "model": "m"}
        requests.append({key: known[key] for key in keys} | {"messages": list(chats[name])})
        chats[name].append({"role": "assistant", "content": f"about {question}"})
        asked.append(question)
    log = read("requests.jsonl", jsonl(requests), shard_rows=16)

    assert log["query"] == asked
    # Nothing repeats the reply to a conversation's last question.
    last = {chat[-2]["content"] for chat in chats.values()}
    assert log["logged_answer"] == [None if q in last else f"about {q}" for q in asked]
    pairs = set(zip((question[0] for question in asked), log["conversation_id"], strict=True))
    assert len(pairs) == len({id for _, id in pairs}) == len(chats)


def test_an_export_s_values_may_be_of_any_type(stage, tmp_path):
    """Each value of each case is replaced by a wrong one: rows may be lost, but nothing raises."""
    chance = random.Random(3)

    def damaged(value):
        if chance.random() < 0.06:
            return chance.choice([None, "", 7, 1.5, True, [], {}, [None], {"a": []}, "[", "1e999"])
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    texts = [t for case in CASES["case"] for n, t in case["files"].items() if ".json" in n]
    records = [record for text in texts for record in json_values(text)]
    rows = [{"query": "sound"}, *(damaged(record) for record in records * 25)]
    (tmp_path / "log.jsonl").write_text(jsonl(rows), "utf-8")
    assert stage(tmp_path / "log.jsonl", date_order="day-first")["query"][0] == "sound"


def json_values(text):
    while text := text.strip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield from value if isinstance(value, list) else [value]
        text = text[end:]
