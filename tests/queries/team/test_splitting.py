import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.queries.team.splitting import MAX_PARTS, split_questions

CASES = tomllib.loads((Path(__file__).parent / "fixtures/parts.toml").read_text("utf-8"))["cases"]


@pytest.mark.parametrize("case", CASES)
def test_only_clearly_separate_questions_are_cut(case):
    assert " | ".join(split_questions(case.replace(" | ", " "))) == case


def test_a_numbered_list_is_cut_into_its_items():
    message = "Два вопроса:\n1. где тесты на Cart\n2) кто вызывает total?"
    assert split_questions(message) == ("где тесты на Cart", "кто вызывает total?")


def test_pasted_code_is_never_cut():
    message = "Why does this fail?\n```\nwhere = a ? b : c; show(where)\n```\nWho calls show_all?"
    assert split_questions(message) == (message,)


PIECES = ["where is a_b", "кто вызывает Cart", "and", "а ещё", "tests", "?", ";", ".", "`", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map(" ".join))
def test_no_word_is_lost(message):
    parts = split_questions(message)
    assert len(parts) <= MAX_PARTS
    assert re.findall(r"\w+", " ".join(parts)) == re.findall(r"\w+", message)
