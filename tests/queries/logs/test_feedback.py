"""What the user's assistant said, how it was rated, and the labels beside it."""

import csv
import json

import pytest


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def rated(read, ratings, column="feedback", **settings):
    rows = ({"query": "a", column: rating} for rating in ratings)
    return read("log.jsonl", jsonl(*rows), **settings)["feedback"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("log.csv", "Вопрос;Ответ;Оценка;expected_verdict\nгде заказ;В `cart.py`;👍;Refuse\n"),
        (
            "log.jsonl",
            jsonl(
                {
                    "Вопрос": "где заказ",
                    "Ответ": "В `cart.py`",
                    "Оценка": "👍",
                    "expected_verdict": "Refuse",
                }
            ),
        ),
    ],
)
def test_an_answer_and_its_rating_are_read_and_stay_in_extra(read, name, content):
    log = read(name, content)
    fields = log.rows.select("logged_answer", "feedback", "expected_verdict")
    assert fields.rows() == [("В `cart.py`", 1, "insufficient")]
    assert log.extras == [{"Ответ": "В `cart.py`", "Оценка": "👍", "expected_verdict": "Refuse"}]


@pytest.mark.parametrize(
    ("ratings", "feedback"),
    [
        (
            ["up", "THUMBS_DOWN", "👍🏽", "не помогло", True, False, None],
            [1, -1, 1, -1, 1, -1, None],
        ),
        (["4/5", "1 star", "★★★☆☆", "10 из 10", "7/5"], [0.5, -1, 0, 1, None]),
        ([1, -1, 0, 0.5], [1, -1, 0, 0.5]),
        ([1, 0], [1, -1]),
        ([5, 4, 3, 1, 0], [1, 0.5, 0, -1, None]),
        ([5, 1, -1, 999], [1, -1, None, None]),
        ([10, "1.0E+00", "１０"], [1, -1, 1]),
        ([75, 0], [0.5, -1]),
        ([{"rating": "like", "comment": "ok"}, "the answer was too long", ""], [1, None, None]),
    ],
)
def test_ratings_become_numbers(read, ratings, feedback):
    assert rated(read, ratings, shard_rows=1) == feedback


@pytest.mark.parametrize(
    ("header", "cells", "feedback"),
    [
        ("feedback,rating", ["too long,2", "👍,", ",5"], [-0.5, 1, 1]),
        ("like,dislike", ["1,0", "0,1", "0,0", "true,false"], [1, -1, None, 1]),
        ("thumbs_down", ["yes", "no"], [-1, None]),
    ],
)
def test_feedback_may_be_spread_over_columns(read, header, cells, feedback):
    table = [f"query,{header}", *(f"a,{row}" for row in cells)]
    assert read("log.csv", "\n".join(table))["feedback"] == feedback
    assert read("log.jsonl", jsonl(*csv.DictReader(table)))["feedback"] == feedback


def test_a_label_that_is_no_verdict_is_not_dropped_in_silence(read, caplog):
    assert read("log.csv", "query,expected_verdict\na,sufficent\n")["expected_verdict"] == [None]
    assert "log.csv:2: expected_verdict is neither" in caplog.text


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("<think>hm</think> It pays.", "It pays."),
        ("hm, so\n</think>\n\nIt pays.", "It pays."),
        ("Two steps.\nIt drops `</think>` first.", "Two steps.\nIt drops `</think>` first."),
    ],
)
def test_thinking_is_no_part_of_an_answer(read, said, answer):
    turns = [{"role": "user", "content": "a"}, {"role": "assistant", "content": said}]
    assert read("log.jsonl", jsonl({"messages": turns}))["logged_answer"] == [answer]


def test_the_model_is_found_under_its_usual_names(read):
    table = read("log.csv", "Вопрос,Модель\nгде заказ,qwen\n")
    records = read("log.jsonl", jsonl({"query": "a", "model_name": "qwen"}))
    assert [log.extras[0]["model"] for log in (table, records)] == ["qwen", "qwen"]


def test_a_scale_can_be_named_by_the_column_or_stated(read):
    assert rated(read, [1], "stars") == [-1]
    assert rated(read, [1, 2, 3], feedback_scale="3..1") == [1, 0, -1]


def test_an_answer_is_no_part_of_a_row_s_key(read):
    bare = read("old.jsonl", jsonl({"query": "a"}))
    answered = read("new.jsonl", jsonl({"query": "a", "answer": "b", "feedback": 1}))
    assert bare["row_key"] == answered["row_key"]


def test_a_secret_in_an_answer_is_masked(read):
    token = "ghp_" + "a1B2c3D4e5" * 4
    log = read("log.jsonl", jsonl({"query": "a", "response": f"Use {token}"}))
    assert token not in log.rows.write_json()


def test_expected_paths_may_carry_lines(read):
    spellings = [
        "pay.py:10-25, 40; cart.py",
        "./pay.py#L10-L25|pay.py#L40|cart.py",
        ["pay.py:25–10", "pay.py:40-40", "cart.py"],
        [{"path": "pay.py", "start": 10, "end": 25}, {"path": "pay.py", "line": 40}, "cart.py"],
    ]
    log = read("log.jsonl", jsonl(*({"query": "a", "expected_paths": s} for s in spellings)))
    assert log["expected_paths"] == [["pay.py:10-25", "pay.py:40", "cart.py"]] * 4
