"""Our own providers' replies, against the evidence that they were shown."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.queries.audit.grounding import check_grounding
from tests.queries.answers.builders import item, synthesis

CASES = tomllib.loads((Path(__file__).parent / "fixtures/grounding.toml").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES["case"], ids=lambda case: case["reply"])
def test_what_is_not_in_the_bundle_is_flagged(case):
    grounding = check_grounding(case["reply"], synthesis())
    assert list(grounding.unknown_citations) == case.get("citations", [])
    assert list(grounding.unknown_identifiers) == case.get("identifiers", [])


def test_paths_with_spaces_and_brackets_can_be_cited():
    paths = ("Общие модули/Цены.bsl", "app/[id]/(shop)/page.tsx", "bin/deploy")
    asked = synthesis(evidence=tuple(item("match", path, 1, "a\nb") for path in paths))
    for path in paths:
        assert check_grounding(f"See `{path}:1-2`.", asked).verified_share == 1
        assert check_grounding(f"See `{path}:7`.", asked).unknown_citations == (f"{path}:7",)


@given(st.text(alphabet="`~\n :-–,.#L/\\_(ая1py²"))
def test_any_reply_can_be_checked(reply):
    share = check_grounding(reply, synthesis()).verified_share
    assert share is None or 0 <= share <= 1
