"""Merges the agents' evidence into the one bundle from which the coordinator reports."""

from collections.abc import Sequence
from itertools import zip_longest

from opora.queries.answers.bundle import fit_context
from opora.queries.answers.markdown import clip, location
from opora.queries.answers.settings import AnswerSettings
from opora.queries.contracts.answers import AnswerSynthesisInput, Contribution, EvidenceBundle
from opora.queries.contracts.evidence import Evidence, GateDecision
from opora.queries.contracts.routing import Language

MAX_IDEA_CHARS = 500


def merge_for_coordinator(
    question: str,
    language: Language,
    parts: Sequence[Contribution],
    earlier_ideas: Sequence[str],
    settings: AnswerSettings,
) -> AnswerSynthesisInput:
    bundles = [part.bundle for part in parts if part.bundle and _is_usable(part.bundle)]
    evidence = _in_turns(bundles)
    # No one item may take the room of another agent's best.
    share = settings.context_budget_chars // (2 * max(len(bundles), 1))
    settings = settings.model_copy(update={"max_item_chars": min(settings.max_item_chars, share)})
    fast, deep, assembly = fit_context(list(map(_finding, parts)), evidence, settings)
    all_sufficient = all(part.bundle and part.bundle.gate.verdict == "sufficient" for part in parts)
    merged = EvidenceBundle(
        sub_intent="ANALYZE_IDEA",
        targets=tuple(dict.fromkeys(target for bundle in bundles for target in bundle.targets)),
        evidence=evidence,
        layers=tuple(hits for bundle in bundles for hits in bundle.layers),
        gate=GateDecision(verdict="sufficient" if all_sufficient else "partial"),
        fast_context=fast,
        deep_context=deep,
        assembly=assembly,
    )
    return AnswerSynthesisInput(
        question=question,
        language=language,
        bundle=merged,
        contributions=tuple(parts),
        earlier_ideas=tuple(clip(idea, MAX_IDEA_CHARS) for idea in earlier_ideas),
    )


def _is_usable(bundle: EvidenceBundle) -> bool:
    return bundle.gate.verdict != "insufficient" and bool(bundle.evidence)


def _in_turns(bundles: Sequence[EvidenceBundle]) -> tuple[Evidence, ...]:
    """Every agent's best item, then every agent's second, each place once."""
    by_place: dict[tuple[str, ...], Evidence] = {}
    for turn in zip_longest(*(bundle.evidence for bundle in bundles)):
        for item in filter(None, turn):
            by_place.setdefault((item.repo, location(item), item.part, item.title), item)
    return tuple(by_place.values())


def _finding(part: Contribution) -> str:
    if part.bundle is None or not _is_usable(part.bundle):
        return f"{part.agent}: no evidence"
    places = ", ".join(map(location, part.bundle.evidence[:5]))
    return f"{part.agent}: {part.bundle.gate.verdict} evidence at {places}"
