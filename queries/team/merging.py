"""Joins what several agents found into one retrieval and one verdict."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from opora.queries.contracts.evidence import Evidence, GateDecision, LayerHits, RetrievalResult
from opora.queries.contracts.routing import Layer

Item = TypeVar("Item")


def merge_retrievals(retrievals: Sequence[RetrievalResult]) -> RetrievalResult:
    """Every part's best item comes before any part's second, since their scores do not compare."""
    evidence: dict[tuple[str, str, int, int], Evidence] = {}
    for item in chain.from_iterable(zip_longest(*(found.evidence for found in retrievals))):
        if item:
            evidence.setdefault((item.repo, item.path, item.start_line, item.end_line), item)
    hits: Counter[Layer] = Counter()
    for found in retrievals:
        hits.update({read.layer: read.hits for read in found.layers})
    return RetrievalResult(
        targets=_union(found.targets for found in retrievals),
        evidence=tuple(evidence.values()),
        layers=tuple(LayerHits(layer=layer, hits=count) for layer, count in hits.items()),
        uncovered_terms=_union(found.uncovered_terms for found in retrievals),
    )


def merge_gates(gates: Sequence[GateDecision]) -> GateDecision:
    """Sufficient only if every part is, and insufficient only if every part is."""
    verdicts = {gate.verdict for gate in gates}
    return GateDecision(
        verdict=verdicts.pop() if len(verdicts) == 1 else "partial",
        failure_reasons=_union(gate.failure_reasons for gate in gates),
        missing=_union(gate.missing for gate in gates),
        checks=_union(gate.checks for gate in gates),
        support=min(gate.support for gate in gates),
        p_right=min((gate.p_right for gate in gates if gate.p_right is not None), default=None),
    )


def _union(groups: Iterable[Iterable[Item]]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(groups)))
