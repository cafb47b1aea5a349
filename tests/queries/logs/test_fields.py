import json
from datetime import datetime

import pytest

from opora.layers.core.errors import InputError

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_ids_are_text_and_never_rounded(read):
    ids = [1, 1.0, "1", 2**70 + 1, "007", None]
    log = read("log.jsonl", jsonl(*({"id": id, "query": "a"} for id in ids)))
    assert log["query_id"] == ["1", "1", "1", str(2**70 + 1), "007", "6"]
    assert len(set(log["row_key"])) == 6


def test_keys_survive_growth_reordering_labels_and_sharding(read):
    a, b, c = ({"query": text} for text in "abc")
    before = read("old.jsonl", jsonl(a, b, a))
    after = read("new.jsonl", jsonl(c, b | {"rating": 5}, a, a, a), shard_rows=2)
    assert (after.shards, after["position"]) == (3, [1, 2, 3, 4, 5])
    assert before["row_key"] == [after["row_key"][index] for index in (2, 1, 3)]
    assert len(set(after["row_key"])) == 5


def test_keys_that_first_appear_late_are_read(read):
    late = {"query": "b", "user": "ann", "old": {"intent": "EXPLAIN"}}
    log = read("log.jsonl", jsonl({"query": "what does pay do"}) * 50_000 + jsonl(late))
    assert (log["user"][-1], log["extra"][-1]) == ("ann", '{"old":{"intent":"EXPLAIN"}}')


def test_extra_columns_keep_their_names_and_spelling(read):
    log = read("log.csv", 'query,Old Intent,"a""b",version,code,\nwhy,EXPLAIN,"x""\\",1.10,007,y\n')
    assert log.extras == [
        {"Old Intent": "EXPLAIN", 'a"b': 'x"\\', "version": "1.10", "code": "007", "column_6": "y"}
    ]


def test_any_column_can_be_mapped(read):
    row = {"request": {"text": "what is pay"}, "Who": "ann", "query": "SELECT 1", "time": 0.3}
    columns = {"query": "request.text", "user": "who", "timestamp": ""}
    log = read("log.jsonl", jsonl(row), columns=columns)
    assert (log["query"], log["user"]) == (["what is pay"], ["ann"])
    assert log.extras[0].keys() == {"request", "query", "time"}


def test_a_date_and_a_time_column_are_joined(read):
    log = read(
        "log.csv", "Дата;Время;Вопрос\n01.02.2025;9:30;где заказ\n", timezone="Europe/Moscow"
    )
    assert log["asked_at"] == [datetime(2025, 2, 1, 6, 30)]


def test_a_bot_can_be_skipped_by_name(read):
    log = read("log.csv", "author,text\nann,why\nhelper,because\n", skip_users=("helper",))
    assert (log["query"], log.reasons("skip")) == (["why"], [(3, "skipped user")])


def test_expected_paths_in_any_spelling(read):
    spellings = [["a/b.py", "c.py"], '["a/b.py", "c.py"]', "['a/b.py', 'c.py']", "./a\\b.py | c.py"]
    log = read("log.jsonl", jsonl(*({"query": "a", "expected_paths": s} for s in [*spellings, []])))
    assert log["expected_paths"] == [["a/b.py", "c.py"]] * 4 + [None]


@pytest.mark.parametrize(
    ("row", "secret"),
    [
        ({"query": f"why is {TOKEN} refused"}, TOKEN),
        ({"query": "a", "headers": [{"note": f"line\n{TOKEN}"}]}, TOKEN),
        ({"query": "a", "password": "hunter2!x9"}, "hunter2!x9"),
        ({"note": f"{'x ' * 985}{TOKEN}"}, TOKEN[:10]),
        ({"note": "пароль: hunter2!x9"}, "hunter2!x9"),
    ],
)
def test_secrets_are_masked_wherever_they_are(read, row, secret):
    log = read("log.jsonl", jsonl({"query": "first"}, row))
    stored = log.rows.write_json() + log.unused.write_json()
    assert secret not in stored
    assert "[MASKED]" in stored
    assert len(log.extras) == len(log.rows)


def test_a_wide_table_is_read_whole_or_refused_for_a_stated_limit(read):
    names = [f"a_column_with_a_rather_long_name_that_says_little_{n}" for n in range(2_500)]
    content = f"query,{','.join(names)}\nwhy,{','.join(map(str, range(2_500)))}\n"
    assert read("log.csv", content).extras == [dict(zip(names, range(2_500), strict=True))]
    with pytest.raises(InputError, match="2,501 columns, and the limit is 2,000"):
        read("log.csv", content, max_columns=2_000)
