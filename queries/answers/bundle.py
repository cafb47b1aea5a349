"""Packs what retrieval found into the context that a model may see, within a budget."""

from collections.abc import Sequence

from opora.queries.answers.markdown import MAX_LINE_CHARS, location, one_line, span
from opora.queries.answers.settings import AnswerSettings
from opora.queries.contracts.answers import ContextAssembly, EvidenceBundle
from opora.queries.contracts.evidence import Evidence, GateDecision, RetrievalResult
from opora.queries.contracts.routing import RouterResult

# The fast context may take this much of the budget; the deep one has all that is left.
FAST_SHARE = 0.35
# A shorter piece of an item says nothing that its line in the fast context does not.
MIN_PIECE_CHARS = 200


def assemble_bundle(
    route: RouterResult, retrieval: RetrievalResult, gate: GateDecision, settings: AnswerSettings
) -> EvidenceBundle:
    fast, deep, assembly = fit_context(_findings(retrieval, gate), retrieval.evidence, settings)
    return EvidenceBundle(
        sub_intent=route.sub_intent,
        targets=retrieval.targets,
        evidence=retrieval.evidence,
        layers=retrieval.layers,
        gate=gate,
        fast_context=fast,
        deep_context=deep,
        assembly=assembly,
        path_scope=route.path_scope,
        constraints=route.constraints,
        totals=retrieval.totals,
        unread_files=retrieval.unread_files,
        unread_frameworks=retrieval.unread_frameworks,
    )


def fit_context(
    findings: Sequence[str], evidence: Sequence[Evidence], settings: AnswerSettings
) -> tuple[str, str, ContextAssembly]:
    """The fast and the deep context. Better evidence is served first, and cut at a line's end."""
    budget, max_item_chars = settings.context_budget_chars, settings.max_item_chars
    places = list(map(location, evidence))
    outline = "\n".join([*findings, *map(_outline_line, evidence, places)])
    fast = _whole_lines(outline, int(budget * FAST_SHARE))

    room, shortened = budget - len(fast), 0
    pieces: list[str] = []
    for item, place in zip(evidence, places, strict=True):
        piece = f"--- {place}\n{item.text}\n"
        if len(piece) > room or len(piece) > max_item_chars:
            if room < MIN_PIECE_CHARS + len(place):
                continue
            piece = _shortened(item, min(room, max_item_chars))
            shortened += 1
        pieces.append(piece)
        room -= len(piece)

    assembly = ContextAssembly(
        budget_chars=budget,
        used_chars=budget - room,
        included=len(pieces),
        shortened=shortened,
        dropped=len(evidence) - len(pieces),
    )
    return fast, "".join(pieces), assembly


def _findings(retrieval: RetrievalResult, gate: GateDecision) -> list[str]:
    lines = [f"verdict: {gate.verdict} {' '.join(gate.failure_reasons)}".rstrip()]
    for target in retrieval.targets:
        lines.append(f"{target.kind} {target.asked}: {target.status} {', '.join(target.matches)}")
    parts = [item.part for item in retrieval.evidence]
    for part, total in retrieval.totals.items():
        if (listed := parts.count(part)) < total:
            lines.append(f"{part}: {listed} of {total} listed")
    if gate.missing:
        lines.append(f"not found: {', '.join(gate.missing)}")
    return lines


def _outline_line(item: Evidence, place: str) -> str:
    line = f"{item.part} {item.kind} {item.title} at {place}"
    line += f" [repository {item.repo}]" if item.repo else ""
    return f"{line}: {one_line(item.detail, MAX_LINE_CHARS)}" if item.detail else line


def _shortened(item: Evidence, max_chars: int) -> str:
    limit = max(0, max_chars - len(f"--- {location(item)} (cut short)\n\n"))
    text = _whole_lines(item.text, limit) or item.text[:limit]
    last_line = item.start_line + text.count("\n")
    return f"--- {span(item.path, item.start_line, last_line)} (cut short)\n{text}\n"


def _whole_lines(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[: max(0, text.rfind("\n", 0, max_chars + 1))]
