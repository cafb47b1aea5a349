"""Packs what retrieval found into the context that a model may see, within a budget."""

from collections.abc import Sequence

from opora.queries.answers.markdown import clip, location, span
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
    )


def fit_context(
    findings: Sequence[str], evidence: Sequence[Evidence], settings: AnswerSettings
) -> tuple[str, str, ContextAssembly]:
    """The fast and the deep context. Better evidence is served first, and cut at a line's end."""
    budget = settings.context_budget_chars
    outline = "\n".join([*findings, *map(_outline_line, evidence)])
    fast = _whole_lines(outline, int(budget * FAST_SHARE))

    room, shortened = budget - len(fast), 0
    pieces: list[str] = []
    for item in evidence:
        heading, text = f"--- {location(item)}\n", item.text
        limit = min(room - len(heading) - 1, settings.max_item_chars)
        if len(text) > limit:
            if limit < min(MIN_PIECE_CHARS, settings.max_item_chars):
                continue
            heading, text = _shorten(item, limit)
            shortened += 1
        pieces.append(f"{heading}{text}\n")
        room -= len(pieces[-1])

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


def _outline_line(item: Evidence) -> str:
    line = f"{item.part} {item.kind} {item.title} at {location(item)}"
    return f"{line}: {clip(item.detail.partition(chr(10))[0])}" if item.detail else line


def _shorten(item: Evidence, limit: int) -> tuple[str, str]:
    note = " (cut short)"
    text = _whole_lines(item.text, limit - len(note)) or item.text[: limit - len(note)]
    last_line = item.start_line + text.count("\n")
    return f"--- {span(item.path, item.start_line, last_line)}{note}\n", text


def _whole_lines(text: str, max_chars: int) -> str:
    return text if len(text) <= max_chars else text[: max(0, text.rfind("\n", 0, max_chars + 1))]
