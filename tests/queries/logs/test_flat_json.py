"""JSON Lines that are read as a table give the rows that they give as records."""

import json

import pytest

from opora.queries.logs.formats import json_lines

ROW = {"id": 1, "Вопрос": "где заказ?", "time": 1.75e9, "rating": True, "answer": "тут", "z": "7"}
ODD_TEXTS = ['"\\\n\t\x00\x1f\x7f/', "😀\u2028é", "", " ", "пароль: hunter2hunter2", None]
AS_A_TABLE = {
    "odd texts": [ROW, *(ROW | {"Вопрос": f"a{t}", "answer": t, "z": t} for t in ODD_TEXTS)],
    "numbers": [ROW | {"id": n, "w": w} for n, w in [(0, -0.5), (-7, 0.1), (10**17, 1 / 3)]],
    "odd keys": [ROW | {"*": "a", "^a.*$": None, 'a"(': False, "model_name": "m"}] * 2,
    "only fields": [{"query": "a"}, {"query": None}],
}
AS_RECORDS = {
    "another key": [ROW, ROW | {"late": 1}],
    "a lost key": [ROW, {"Вопрос": "b"}],
    "another type": [ROW, ROW | {"id": "x"}],
    "a huge number": [ROW, ROW | {"id": 10**19}],
    "two keys for a field": [ROW | {"id": None, "request_id": 5}] * 2,
    "a question that is no text": [{"query": 5}, {"query": "b"}],
    "an empty key": [ROW | {"": 1}] * 2,
    "a nested value": [ROW | {"z": {"a": 1}}] * 2,
}


@pytest.mark.parametrize("name", [*AS_A_TABLE, *AS_RECORDS])
def test_a_table_gives_what_records_give(read, monkeypatch, name):
    rows = (AS_A_TABLE | AS_RECORDS)[name]
    text = "".join(json.dumps(row, ensure_ascii=n % 2) + "\n" for n, row in enumerate(rows))
    as_records = read("log.jsonl", text)
    monkeypatch.setattr(json_lines, "MIN_TABLE_LINES", 1)
    if name in AS_A_TABLE:
        monkeypatch.delattr(json_lines, "_as_records")
    as_table = read("log.jsonl", text)

    assert as_table.rows.rows() == as_records.rows.rows()
    assert as_table.unused.rows() == as_records.unused.rows()


def test_half_an_emoji_does_not_stop_a_table(read, monkeypatch):
    monkeypatch.setattr(json_lines, "MIN_TABLE_LINES", 1)
    log = read("log.jsonl", '{"query": "a"}\n{"query": "b\\ud83d"}\n')
    assert log["query"] == ["a", "b\ufffd"]
