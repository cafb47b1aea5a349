"""Holds the evidence against each sub-intent's minimum, and gives the verdict."""

from functools import cache, lru_cache

from opora.queries.contracts.evidence import GateCheck, GateDecision, RetrievalResult, Verdict
from opora.queries.contracts.routing import RouterResult, SubIntent
from opora.queries.gate import rules
from opora.queries.gate.rules import Case, Rule, Shortfall
from opora.queries.gate.settings import GateSettings

_NAMED: tuple[Rule, ...] = (rules.subject_named, rules.targets_exist, rules.targets_unambiguous)
_COVERED: tuple[Rule, ...] = (rules.terms_covered, rules.terms_known, rules.subject_attested)
_IN_WORDS: tuple[Rule, ...] = (rules.targets_exist, *_COVERED)

# In order. Once a rule refuses, the later ones would only repeat it in other words.
MINIMUM_EVIDENCE: dict[SubIntent, tuple[Rule, ...]] = {
    "OPEN_FILE": (*_NAMED, rules.file_read),
    "EXPLAIN": (*_NAMED, rules.target_defined, *_COVERED, rules.code_found),
    "FIND_TESTS": (*_NAMED, *_COVERED, rules.reliable_test_found),
    "FIND_ENTRYPOINTS": (*_IN_WORDS, rules.entrypoint_found),
    "FIND_USAGES": (*_NAMED, rules.terms_covered, rules.use_resolved),
    "TRACE_FLOW": (*_NAMED, rules.terms_covered, rules.flow_found),
    "FIND_DOCS": (*_IN_WORDS, rules.section_found),
    "GENERAL_QA": (*_IN_WORDS, rules.code_found),
    "ANALYZE_IDEA": (*_IN_WORDS, rules.code_found),
    "ROLL_CALL": (),
    "FIND_OWNERS": (*_NAMED, rules.code_found),
    "FIND_CHANGES": (rules.targets_exist, rules.code_found),
    "FIND_IMPACT": (*_NAMED, rules.use_resolved),
    "CHANGE_CODE": (*_NAMED, *_COVERED, rules.code_found),
    "CHATTER": (rules.code_found,),
}


def decide(route: RouterResult, retrieval: RetrievalResult, settings: GateSettings) -> GateDecision:
    case = Case(route, retrieval, settings)
    verdict: Verdict = "sufficient"
    applied = (rules.router_confident, *MINIMUM_EVIDENCE[route.sub_intent])
    failed: dict[Rule, list[Shortfall]] = {}
    for place, rule in enumerate(applied):
        if found := [*rule(case)]:
            failed[rule], verdict = found, "partial"
            if any(shortfall.verdict == "insufficient" for shortfall in found):
                applied, verdict = applied[: place + 1], "insufficient"
                break
    support = _support(case, verdict)
    attestation = retrieval.attestation.strength if retrieval.attestation else None
    if not failed:
        return _sufficient(applied, support, attestation)
    shortfalls = [shortfall for found in failed.values() for shortfall in found]
    return GateDecision(
        verdict=verdict,
        failure_reasons=tuple(dict.fromkeys([shortfall.reason for shortfall in shortfalls])),
        missing=tuple(dict.fromkeys([name for s in shortfalls for name in s.missing])),
        checks=tuple([_failed(r, failed[r]) if r in failed else _passed(r) for r in applied]),
        support=support,
        attestation=attestation,
        p_right=support / 2,
    )


def decide_on_chosen(chosen: int, found: int, before: GateDecision) -> GateDecision:
    """The verdict once a model has pointed at so many spans, of which so many are really there."""
    if chosen and found == chosen:
        check = GateCheck(name="chosen_lines_exist", passed=True)
        return GateDecision(verdict="sufficient", checks=(check,), support=1, p_right=None)
    reason = "lines_not_found" if chosen else "no_lines_chosen"
    detail = f"{found} of {chosen} chosen spans are among the candidates"
    return GateDecision(
        verdict="partial" if found else "insufficient",
        failure_reasons=(reason,),
        missing=before.missing,
        checks=(GateCheck(name="chosen_lines_exist", passed=False, detail=detail),),
    )


@lru_cache(1 << 12)
def _sufficient(
    applied: tuple[Rule, ...], support: float, attestation: float | None
) -> GateDecision:
    checks = tuple(map(_passed, applied))
    return GateDecision(
        verdict="sufficient",
        checks=checks,
        support=support,
        attestation=attestation,
        p_right=support,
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
