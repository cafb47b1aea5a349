"""Holds the evidence against each sub-intent's minimum, and gives the verdict."""

from functools import cache

from opora.queries.contracts.evidence import GateCheck, GateDecision, RetrievalResult, Verdict
from opora.queries.contracts.routing import RouterResult, SubIntent
from opora.queries.gate import rules
from opora.queries.gate.estimate import Estimators, estimate, load_estimators
from opora.queries.gate.rules import Case, Rule, Shortfall
from opora.queries.gate.settings import GateSettings

_NAMED: tuple[Rule, ...] = (rules.subject_named, rules.targets_exist, rules.targets_unambiguous)
_COVERED: tuple[Rule, ...] = (rules.terms_known, rules.terms_covered, rules.subject_attested)

# The rules that state facts, in order. Once one refuses, the later ones would only repeat it.
MINIMUM_EVIDENCE: dict[SubIntent, tuple[Rule, ...]] = {
    "OPEN_FILE": (*_NAMED, rules.file_read),
    "EXPLAIN": (*_NAMED, rules.target_defined, rules.code_found),
    "FIND_TESTS": (rules.all_was_read, *_NAMED, rules.reliable_test_found),
    "FIND_ENTRYPOINTS": (rules.all_was_read, rules.targets_exist, rules.entrypoint_found),
    "FIND_USAGES": (rules.all_was_read, *_NAMED, rules.use_resolved),
    "TRACE_FLOW": (rules.all_was_read, *_NAMED, rules.flow_found),
    "FIND_DOCS": (rules.targets_exist, rules.section_found),
    "GENERAL_QA": (rules.targets_exist, rules.code_found),
    "ANALYZE_IDEA": (rules.targets_exist, rules.code_found),
    "ROLL_CALL": (),
    "FIND_OWNERS": (*_NAMED, rules.code_found),
    "FIND_CHANGES": (rules.targets_exist, rules.code_found),
    "FIND_IMPACT": (*_NAMED, rules.use_resolved),
    "CHANGE_CODE": (rules.is_a_question, *_NAMED, rules.code_found),
    "CHATTER": (rules.is_a_question,),
}
_OF_THE_LACKING: tuple[Rule, ...] = (
    rules.all_was_read,
    rules.targets_exist,
    rules.some_are_lacking,
)


def decide(
    route: RouterResult,
    retrieval: RetrievalResult,
    settings: GateSettings,
    estimators: Estimators | None = None,
) -> GateDecision:
    estimated = estimate(route, retrieval, estimators or load_estimators(settings.weights))
    case = Case(route, retrieval, settings, estimated)
    verdict: Verdict = "sufficient"
    checks, shortfalls = [], []
    facts = _OF_THE_LACKING if route.constraints.lacking else MINIMUM_EVIDENCE[route.sub_intent]
    for rule in (rules.router_confident, *facts, *_thresholds(case)):
        found = [*rule(case)]
        checks.append(_failed(rule, found) if found else _passed(rule))
        shortfalls += found
        if any(shortfall.verdict == "insufficient" for shortfall in found):
            verdict = "insufficient"
            break
        verdict = "partial" if found else verdict
    is_refuted = verdict == "insufficient" and checks[-1].name not in _THRESHOLD_NAMES
    return GateDecision(
        verdict=verdict,
        failure_reasons=tuple(dict.fromkeys([shortfall.reason for shortfall in shortfalls])),
        missing=tuple(dict.fromkeys([name for s in shortfalls for name in s.missing])),
        checks=tuple(checks),
        support=float(_support(case, verdict)),
        attestation=retrieval.attestation.strength if retrieval.attestation else None,
        p_right=0.0 if is_refuted else float(estimated.p_right),
        is_estimated=retrieval.is_ranked or route.is_doubtful,
        is_ranked=retrieval.is_ranked,
        factors={} if is_refuted else estimated.factors,
    )


_THRESHOLD_NAMES = {rule.__name__ for rule in (*_COVERED, rules.likely_right)}


def _thresholds(case: Case) -> tuple[Rule, ...]:
    """The rules that hold a figure against a setting."""
    route, retrieval = case.route, case.retrieval
    by_coverage = () if retrieval.coverage is None else _COVERED
    if case.settings.judges_by_coverage:
        return by_coverage
    if retrieval.is_ranked:
        # A plain request for a document or a list names its subject, and that must be there.
        is_plain = route.sub_intent == "FIND_DOCS" or retrieval.searched_generally
        if is_plain and not route.is_doubtful and retrieval.coverage is not None:
            return (rules.terms_known, rules.terms_covered, rules.likely_right)
        return (rules.terms_known, rules.likely_right)
    # What a sure route finds under the name given is a fact, and needs no estimate.
    return (*by_coverage[:2], *([rules.likely_right] if route.is_doubtful else []))


def decide_on_chosen(chosen: int, found: int, before: GateDecision) -> GateDecision:
    """The verdict once a model has pointed at so many spans, of which so many are really there."""
    if chosen and found == chosen:
        check = GateCheck(name="chosen_lines_exist", passed=True)
        return GateDecision(verdict="sufficient", checks=(check,), support=1.0, p_right=None)
    reason = "lines_not_found" if chosen else "no_lines_chosen"
    detail = f"{found} of {chosen} chosen spans are among the candidates"
    return GateDecision(
        verdict="partial" if found else "insufficient",
        failure_reasons=(reason,),
        missing=before.missing,
        checks=(GateCheck(name="chosen_lines_exist", passed=False, detail=detail),),
    )


@cache
def _passed(rule: Rule) -> GateCheck:
    return GateCheck(name=rule.__name__, passed=True)


def _failed(rule: Rule, shortfalls: list[Shortfall]) -> GateCheck:
    detail = "; ".join(shortfall.detail for shortfall in shortfalls)
    return GateCheck(name=rule.__name__, passed=False, detail=detail)


def _support(case: Case, verdict: Verdict) -> float:
    if case.retrieval.coverage is not None:
        return case.retrieval.coverage
    if case.route.sub_intent == "FIND_TESTS":
        return rules.best_test_score(case)
    return float(verdict == "sufficient")
