"""Verdicts on facts that are read off the index, where the gate has nothing to estimate."""

from opora.queries.contracts.evidence import (
    CompanyReason,
    FailureReason,
    GateCheck,
    GateDecision,
    Verdict,
)


def passed(check: str) -> GateDecision:
    checks = (GateCheck(name=check, passed=True),)
    return GateDecision(verdict="sufficient", checks=checks, support=1.0, p_right=1.0)


def failed(
    check: str, verdict: Verdict, reason: FailureReason | CompanyReason, detail: str
) -> GateDecision:
    return GateDecision(
        verdict=verdict,
        failure_reasons=(reason,),
        checks=(GateCheck(name=check, passed=False, detail=detail),),
        p_right=0.5 if verdict == "partial" else 0.0,
    )
