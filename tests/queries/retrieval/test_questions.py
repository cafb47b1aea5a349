"""Runs fixtures/questions.toml through the router, retrieval and the gate."""

import tomllib
from pathlib import Path

import pytest

from opora.queries.contracts.evidence import RetrievalRequest
from opora.queries.contracts.routing import Question
from opora.queries.gate.decision import decide
from opora.queries.gate.settings import GateSettings
from opora.queries.retrieval.retriever import Retriever
from opora.queries.retrieval.settings import RetrievalSettings

SECTIONS = tomllib.loads((Path(__file__).parent / "fixtures/questions.toml").read_text("utf-8"))
CASES = [case for cases in SECTIONS.values() for case in cases]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["ask"][:60])


def request_for(case, router):
    question = Question(text=case["ask"], current_file=case.get("current_file"))
    route = router.route(question)
    return RetrievalRequest(question=question.text, route=route, current_file=question.current_file)


def is_cited(wanted, item):
    part, title = wanted.split(" ", 1)
    return item.part == part and item.title.endswith(title)


@each_case
def test_question_gets_its_evidence_and_verdict(case, router, retriever):
    request = request_for(case, router)
    found = retriever.retrieve(request)
    gate = decide(request.route, found, GateSettings())

    assert gate.verdict == case.get("verdict", "sufficient"), gate
    assert set(case.get("reasons", [])) <= set(gate.failure_reasons)
    assert set(case.get("layers", [])) <= {item.layer for item in found.evidence}
    tests = [item.title for item in found.evidence if item.part == "test"]
    assert len(tests) == len(set(tests))
    for wanted in case.get("cites", []):
        assert any(is_cited(wanted, item) for item in found.evidence), wanted
    if case.get("only"):
        assert len(found.evidence) == len(case["cites"])
    if "first" in case:
        assert found.evidence[0].path == case["first"]
    if "never" in case:
        assert not [item.path for item in found.evidence if case["never"] in item.path]
    if "matches" in case:
        assert sorted(found.targets[-1].matches) == case["matches"]
    if "hops" in case:
        callees = [item.detail for item in found.evidence if item.part == "hop"]
        assert len(callees) == len(case["hops"])
        assert all(map(str.endswith, callees, case["hops"])), callees


@pytest.mark.parametrize("limits", [{}, {"max_lines": 2, "max_items": 1, "max_chars": 200}])
def test_evidence_is_exactly_its_lines_and_within_the_limits(limits, router, index, depot):
    settings = RetrievalSettings(**limits)
    retriever = Retriever(index, settings)
    for case in CASES:
        for item in retriever.retrieve(request_for(case, router)).evidence:
            lines = (depot / item.path).read_text("utf-8").split("\n")
            assert item.text == "\n".join(lines[item.start_line - 1 : item.end_line])
            assert item.end_line - item.start_line < settings.max_lines
            assert len(item.text) <= settings.max_chars
            assert 0 <= item.score <= 1


def test_earlier_questions_do_not_change_a_result(router, index, retriever):
    for case in reversed(CASES):
        request = request_for(case, router)
        assert retriever.retrieve(request) == Retriever(index, RetrievalSettings()).retrieve(
            request
        )


@pytest.mark.parametrize("sub_intent", SECTIONS)
def test_no_layer_is_read_that_the_router_left_out(sub_intent, router, retriever):
    for case in SECTIONS[sub_intent]:
        request = request_for(case, router)
        for dropped in request.route.layers:
            layers = tuple(layer for layer in request.route.layers if layer != dropped)
            route = request.route.model_copy(update={"layers": layers})
            found = retriever.retrieve(request.model_copy(update={"route": route}))
            read = {hits.layer for hits in found.layers}
            assert {item.layer for item in found.evidence} <= read <= set(layers), case["ask"]
