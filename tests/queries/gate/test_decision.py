"""The gate, on evidence made by hand."""

from pathlib import Path
from typing import get_args

import pytest
from pydantic import ValidationError

from opora.queries.contracts.evidence import (
    Attestation,
    Evidence,
    FailureReason,
    LayerHits,
    RetrievalResult,
    Target,
)
from opora.queries.contracts.routing import RetrievalConstraints, SubIntent, Term
from opora.queries.gate.decision import MINIMUM_EVIDENCE, decide
from opora.queries.gate.settings import GateSettings
from opora.queries.routing.plans import routed

MINIMUM = {
    "OPEN_FILE": "file",
    "EXPLAIN": "definition",
    "FIND_TESTS": "test",
    "FIND_ENTRYPOINTS": "entrypoint",
    "FIND_USAGES": "usage",
    "TRACE_FLOW": "hop",
    "FIND_DOCS": "doc",
    "GENERAL_QA": "match",
}


def item(part, score=1, kind=""):
    place = {"path": "cart.py", "start_line": 1, "end_line": 1, "text": "total = 0"}
    return Evidence(layer="C1", part=part, score=score, kind=kind, **place)


def target(status="found", kind="symbol", asked="total", **fields):
    return Target(asked=asked, kind=kind, status=status, **fields)


def judge(sub_intent, *evidence, targets=None, route=None, settings=None, **found):
    retrieval = RetrievalResult(targets=targets or (target(),), evidence=evidence, **found)
    return decide(routed(sub_intent, **route or {}), retrieval, settings or GateSettings())


def outcome(gate):
    return gate.verdict, *gate.failure_reasons


@pytest.mark.parametrize(("sub_intent", "part"), MINIMUM.items())
def test_the_minimum_evidence_is_enough(sub_intent, part):
    gate = judge(sub_intent, item(part))
    assert outcome(gate) == ("sufficient",)
    assert all(check.passed for check in gate.checks)


@pytest.mark.parametrize(
    ("sub_intent", "reason"),
    [
        ("OPEN_FILE", "file_not_indexed"),
        ("EXPLAIN", "insufficient_code_evidence"),
        ("FIND_TESTS", "test_mapping_not_found"),
        ("FIND_ENTRYPOINTS", "entrypoint_not_found"),
        ("FIND_USAGES", "layer_c2_empty"),
        ("TRACE_FLOW", "flow_not_found"),
        ("FIND_DOCS", "docs_not_found"),
        ("GENERAL_QA", "insufficient_code_evidence"),
    ],
)
def test_a_target_without_evidence_is_never_enough(sub_intent, reason):
    gate = judge(sub_intent)
    assert gate.verdict != "sufficient"
    assert (gate.failure_reasons[0], gate.missing) == (reason, ("total",))


@pytest.mark.parametrize(("sub_intent", "part"), MINIMUM.items())
def test_no_evidence_makes_up_for_an_absent_target(sub_intent, part):
    gate = judge(sub_intent, item(part), targets=(target("absent"),), coverage=1)
    assert outcome(gate) == ("insufficient", "target_symbol_not_found")
    assert gate.missing == ("total",)


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        (target("misspelt"), ("insufficient", "target_symbol_not_found", "target_misspelt")),
        (target("absent", "path"), ("insufficient", "path_scope_empty")),
        (target("absent", "fact"), ("insufficient", "fact_not_found")),
        (target("absent", essential=False), ("partial", "target_symbol_not_found")),
        (target("absent", "phrase", essential=False), ("partial", "phrase_not_found")),
        (target("ambiguous"), ("partial", "target_ambiguous")),
        (target("mentioned"), ("partial", "target_not_defined")),
    ],
)
def test_a_doubtful_target_lowers_the_verdict(named, expected):
    assert outcome(judge("EXPLAIN", item("definition"), targets=(named,))) == expected


def test_an_empty_catalog_is_named():
    gate = judge("EXPLAIN", targets=(target("absent"),), layers=(LayerHits(layer="C1", hits=0),))
    assert outcome(gate) == ("insufficient", "target_symbol_not_found", "layer_c1_empty")


def test_a_guessing_router_allows_only_a_partial_answer():
    gate = judge("EXPLAIN", item("definition"), route={"confidence": 0.2})
    assert outcome(gate) == ("partial", "router_low_confidence")


def test_a_weak_test_is_a_partial_answer():
    gate = judge("FIND_TESTS", item("test", score=0.3))
    assert (*outcome(gate), gate.support) == ("partial", "test_mapping_weak", 0.3)


def test_calls_that_only_share_the_name_are_a_partial_answer():
    gate = judge("FIND_USAGES", item("usage", kind="unresolved"))
    assert outcome(gate) == ("partial", "layer_c2_empty", "uses_unresolved")


def test_a_flow_that_does_not_arrive_names_its_end():
    gate = judge("TRACE_FLOW", route={"constraints": RetrievalConstraints(flow_end="refund")})
    assert (*outcome(gate), gate.missing) == ("insufficient", "flow_not_found", ("refund",))


@pytest.mark.parametrize(
    ("coverage", "verdict"), [(0.8, "sufficient"), (0.79, "partial"), (0.39, "insufficient")]
)
def test_coverage_is_held_against_both_thresholds(coverage, verdict):
    settings = GateSettings(sufficient_coverage=0.8, partial_coverage=0.4)
    found = {"coverage": coverage, "uncovered_terms": ("sms",)}
    gate = judge("GENERAL_QA", item("match"), settings=settings, **found)
    assert (gate.verdict, gate.support) == (verdict, coverage)
    assert gate.missing == (() if verdict == "sufficient" else ("sms",))


@pytest.mark.parametrize(
    ("titles", "verdict"), [(1, "sufficient"), (0.9, "partial"), (0.1, "insufficient")]
)
def test_attestation_is_held_against_both_thresholds(titles, verdict):
    settings = GateSettings(sufficient_attestation=0.7, partial_attestation=0.5)
    signs = Attestation(titles=titles, agreement=0.6, association=0.6, specificity=0.6)
    gate = judge("GENERAL_QA", item("match"), settings=settings, coverage=1, attestation=signs)
    assert gate.verdict == verdict
    failed = [check.detail for check in gate.checks if not check.passed]
    assert all(f"titles {titles:.2f}, agreement 0.60" in detail for detail in failed)


def test_a_long_question_may_name_a_librarys_class():
    terms = tuple(Term(word=word) for word in ("cart", "tax", "coupon", "cent", "round", "refund"))
    route = {"constraints": RetrievalConstraints(terms=terms)}
    gate = judge("EXPLAIN", item("match"), targets=(target("mentioned"),), route=route, coverage=1)
    assert outcome(gate) == ("sufficient",)


@pytest.mark.parametrize("figure", ["coverage", "attestation"])
def test_thresholds_must_be_in_order(figure):
    with pytest.raises(ValidationError, match=f"partial_{figure}"):
        GateSettings(**{f"sufficient_{figure}": 0.4, f"partial_{figure}": 0.6})


def test_every_sub_intent_has_its_rules():
    assert set(MINIMUM_EVIDENCE) == set(get_args(SubIntent))


def test_every_reason_check_and_threshold_is_documented():
    page = (Path(__file__).parents[3] / "docs" / "retrieval.md").read_text("utf-8")
    checks = [rule.__name__ for rules in MINIMUM_EVIDENCE.values() for rule in rules]
    names = [*get_args(FailureReason), *checks, *GateSettings.model_fields]
    assert [name for name in names if f"`{name}`" not in page] == []
