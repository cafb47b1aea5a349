"""Each kind of claim, on the answers in fixtures/claims.toml."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.history import read_history
from opora.queries.audit.auditor import Auditor
from tests.support import Opora, write_files


def fixture(name):
    return tomllib.loads((Path(__file__).parent / f"fixtures/{name}.toml").read_text("utf-8"))


CASES = [case for cases in fixture("claims").values() for case in cases]
WORDS = """
    ` ``` - : . , ( ) [ ] / # * \\ § İ 0 7 99999999999
    store/pay.py refund Gateway customers PAY_API_KEY POST /api make npm run flask --x
    from import store.pay retry-after a:b <Page> (*Smtp) = "x" extends go ./bin/cli таблица yaml
    in line lines table column no there is нет в файла sql bash python FROM
"""
PIECES = [*WORDS.split(), " ", "\n", "\n- "]


@pytest.fixture(scope="module")
def auditor(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audit")
    Opora(folder / "opora.duckdb")("index", write_files(folder / "store", fixture("store")))
    workspace = Workspace.at(folder / "opora.duckdb")
    return Auditor(workspace, read_history(workspace))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["answer"])
def test_claims(auditor, case):
    claims = auditor.check(case["answer"], question=case.get("question", ""))
    made = {f"{claim.kind} {claim.status} {claim.text}": claim for claim in claims}
    expected = set(case.get("has", []))
    assert expected <= made.keys(), list(made)
    assert {told for told, claim in made.items() if claim.is_false} <= expected
    if "cites" in case:
        places = {place for c in claims for place in (c.path, f"{c.path}:{c.line}")}
        assert case["cites"] in places


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.sampled_from(["", " "]))
def test_any_text_can_be_checked_and_a_claim_is_in_its_words(auditor, pieces, glue):
    answer = glue.join(pieces)
    for claim in auditor.check(answer):
        assert claim.text in answer


def test_a_very_long_list_is_checked_in_part_and_says_so(auditor):
    claims = auditor.check(" ".join(f"Call `step_{number}`." for number in range(450)))
    assert [claim.status for claim in claims] == ["invented"] * 400 + ["unchecked"]
    assert claims[-1].text == "step_400"


def test_a_name_of_common_words_is_found_among_many_files_that_have_them_apart(tmp_path):
    files = {f"app/{n}.py": "retry = 1\nlimit = 2\n" for n in range(250)}
    files["deploy/settings.yml"] = "retry-limit: 3\n"
    Opora(tmp_path / "opora.duckdb")("index", write_files(tmp_path / "store", files))
    workspace = Workspace.at(tmp_path / "opora.duckdb")
    (claim,) = Auditor(workspace, read_history(workspace)).check("Send the `retry-limit` header.")
    assert (claim.status, claim.path) == ("supported", "deploy/settings.yml")
