"""Diagnostics at two levels: a five-line summary, and every stage's decisions."""

from collections.abc import Iterator

from opora.queries.contracts.diagnostics import DiagnosticsReport
from opora.queries.contracts.evidence import GateDecision, RetrievalResult
from opora.queries.contracts.outcome import Finding, Outcome
from opora.queries.contracts.routing import RouterResult

_RELIABILITY = {"sufficient": "reliable", "partial": "partial", "insufficient": "refused"}
_NOT_RUN = tuple(f"{stage}: not run" for stage in ("target", "retrieval", "evidence", "answer"))


def diagnose(outcome: Outcome) -> DiagnosticsReport:
    route, finding = outcome.route, outcome.finding
    if finding is None:
        return DiagnosticsReport(summary=(_intent_line(route), *_NOT_RUN), router=route)
    return DiagnosticsReport(
        summary=(
            _intent_line(route),
            _target_line(finding.retrieval),
            _retrieval_line(finding.retrieval),
            _evidence_line(finding),
            f"answer: {_RELIABILITY[finding.gate.verdict]}, {finding.answer_source}",
        ),
        router=route,
        targets=finding.retrieval.targets,
        layers=finding.retrieval.layers,
        ranking=finding.retrieval.evidence,
        gate=finding.gate,
        context=finding.synthesis.bundle.assembly if finding.synthesis else None,
    )


def explain(outcome: Outcome) -> str:
    """Both levels as text, for a terminal."""
    report = diagnose(outcome)
    route = report.router.model_dump(exclude={"constraints", "self_contained"})
    searches = outcome.finding.searches if outcome.finding else ()
    sections = {
        "Summary": report.summary,
        "Router": _fields(route | report.router.constraints.model_dump(exclude_defaults=True)),
        "Team": _fields(outcome.assignment.model_dump(exclude_defaults=True)),
        "Layers": (f"{layer.layer}: {layer.hits or 'empty'}" for layer in report.layers),
        "Ranking": (
            f"{rank:>2}. {item.score:6.2f}  {item.layer} {item.part:<10} "
            f"{item.path}:{item.start_line}-{item.end_line}  {item.ranked_by}"
            for rank, item in enumerate(report.ranking, 1)
        ),
        "Gate": (
            f"{'pass' if check.passed else 'FAIL'}  {check.name}  {check.detail}"
            for check in (report.gate.checks if report.gate else ())
        ),
        "Estimate": _estimate(report.gate) if report.gate else (),
        "Model search": (" ".join((r.error or r.text or "").split()) for r in searches),
        "Context": _fields(report.context.model_dump() if report.context else {}),
    }
    return "\n\n".join(
        "\n  ".join([title, *([line.rstrip() for line in lines] or ["none"])])
        for title, lines in sections.items()
    )


def _estimate(gate: GateDecision) -> Iterator[str]:
    if gate.p_right is not None:
        yield f"p_right: {gate.p_right:.2f}"
    yield from (f"{odds:+.2f}  {name}" for name, odds in gate.factors.items())


def _fields(fields: dict[str, object]) -> Iterator[str]:
    return (f"{name}: {_plain(value) or '-'}" for name, value in fields.items())


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return "(" + " ".join(f"{key}={_plain(item)}" for key, item in value.items()) + ")"
    return ", ".join(map(_plain, value)) if isinstance(value, tuple | list) else str(value)


def _intent_line(route: RouterResult) -> str:
    return f"intent: {route.intent} / {route.sub_intent}, confidence {route.confidence:.2f}"


def _target_line(retrieval: RetrievalResult) -> str:
    if retrieval.targets:
        return "target: " + "; ".join(f"{t.asked} {t.status}" for t in retrieval.targets)
    if retrieval.coverage is None:
        return "target: none named"
    line = f"target: none named; the evidence covers {retrieval.coverage:.0%} of the subject"
    return f"{line}, attested at {signs.strength:.2f}" if (signs := retrieval.attestation) else line


def _retrieval_line(retrieval: RetrievalResult) -> str:
    hits = ", ".join(f"{layer.layer} {layer.hits or 'empty'}" for layer in retrieval.layers)
    return f"retrieval: kept {len(retrieval.evidence)} ({hits or 'no layer read'})"


def _evidence_line(finding: Finding) -> str:
    reasons = ", ".join(finding.gate.failure_reasons)
    return f"evidence: {finding.gate.verdict}" + (f" ({reasons})" if reasons else "")
