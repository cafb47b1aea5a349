"""The chance that the leading evidence answers the question, from fitted weights.

For ranked passages it is the chance that the repository has an answer (gate_subject.tsv in
data/weights) times the chance that they are it (gate_search.tsv). What was looked up by name is
judged by its route and its targets (gate_lookup.tsv).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from math import log1p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.queries.contracts.evidence import RetrievalResult
from opora.queries.contracts.routing import RouterResult
from opora.queries.lockstep import together
from opora.queries.weights import ANY, Weights, chance

# A feature counts from its mean, with a weight for any question and a further one for these kinds.
WEIGHED_KINDS = ("internals", "report")
LABELS = ("mean", ANY, *WEIGHED_KINDS)
_EXPLAINED = 8


class Estimators(NamedTuple):
    gate_subject: Weights
    gate_search: Weights
    gate_lookup: Weights


class Estimate(NamedTuple):
    p_right: float
    # What the weightiest features add to the log-odds, beside a usual question.
    factors: dict[str, float]


class _Asked(NamedTuple):
    models: tuple[Weights, ...]
    values: dict[str, float]
    shares: list[float]  # of the weighed kinds


@cache
def load_estimators(folder: Path | None = None) -> Estimators:
    return Estimators(*(Weights.load(name, LABELS, folder) for name in Estimators._fields))


def estimate(route: RouterResult, retrieval: RetrievalResult, estimators: Estimators) -> Estimate:
    if not retrieval.evidence:
        return Estimate(0, {})
    *of_search, of_lookup = estimators
    models = tuple(of_search) if retrieval.is_ranked else (of_lookup,)
    shares = [retrieval.kinds.get(kind, 0) for kind in WEIGHED_KINDS]
    return together(_estimate_all, _Asked(models, features(route, retrieval), shares))


def _estimate_all(asked: Sequence[_Asked]) -> list[Estimate]:
    alike = defaultdict(list)
    for at, (models, values, _) in enumerate(asked):
        alike[models, tuple(values)].append(at)
    estimates: dict[int, Estimate] = {}
    for (models, names), places in alike.items():
        found = _estimate_alike(models, names, [asked[at] for at in places])
        estimates.update(zip(places, found, strict=True))
    return [estimates[at] for at in range(len(asked))]


def _estimate_alike(
    models: tuple[Weights, ...], names: tuple[str, ...], asked: list[_Asked]
) -> Iterator[Estimate]:
    """The arrays have a row for each question, and a column for each name."""
    given = np.array([np.fromiter(own.values.values(), float, len(names)) for own in asked])
    first, second = np.array([own.shares for own in asked], float).T[:, :, None]
    p_right, factors = np.ones(len(asked)), np.zeros_like(given)
    for weights in models:
        means, of_any, of_first, of_second = _columns(weights, names)
        parts = (given - means) * (of_any + of_first * first + of_second * second)
        p_right *= list(map(chance, parts.sum(axis=1).tolist()))
        factors += parts
    # The first feature is the bias, which explains nothing.
    weightiest = 1 + (-abs(factors[:, 1:])).argsort(kind="stable")[:, :_EXPLAINED]
    rounded = np.take_along_axis(factors, weightiest, axis=1).round(2)
    for p, places, own in zip(p_right.tolist(), weightiest.tolist(), rounded.tolist(), strict=True):
        yield Estimate(round(p, 3), dict(zip([names[at] for at in places], own, strict=True)))


@lru_cache(64)
def _columns(weights: Weights, names: tuple[str, ...]) -> NDArray[Any]:
    """By label and name."""
    return np.array(list(map(weights.row, names))).T.copy()


def features(route: RouterResult, retrieval: RetrievalResult) -> dict[str, float]:
    statuses = {target.status for target in retrieval.targets}
    return {
        "bias": 1,
        **{f"kind_{kind}": share for kind, share in retrieval.kinds.items()},
        "answerable_wording": retrieval.answerable_odds,
        "russian": route.language == "ru",
        "name_found": "found" in statuses,
        "name_mentioned": "mentioned" in statuses,
        "name_absent": not statuses.isdisjoint(("absent", "misspelt")),
        "subject_coverage": 1 if retrieval.coverage is None else retrieval.coverage,
        "unknown_terms": bool(retrieval.unknown_terms),
        **(_of_search(route, retrieval) if retrieval.is_ranked else _of_lookup(route, retrieval)),
    }


def _of_search(route: RouterResult, retrieval: RetrievalResult) -> dict[str, float]:
    attested = retrieval.attestation or ()
    return {
        **retrieval.signs,
        "documents_only": "C0" not in route.layers,
        "documents_asked_for": route.sub_intent == "FIND_DOCS" and not route.is_doubtful,
        # A route that was sure of what is wanted found none of it, and these passages stand in.
        "in_place_of_a_list": retrieval.searched_generally and not route.is_doubtful,
        **{f"attested_{sign}": value for sign, value in attested},
    }


def _of_lookup(route: RouterResult, retrieval: RetrievalResult) -> dict[str, float]:
    asked, first = route.constraints, retrieval.evidence[0]
    return {
        **{f"route_{name.lower()}": route.sub_intent == name for name in _LOOKUPS},
        "router_confidence": route.confidence,
        "router_sure": not route.is_doubtful,
        "written_as_code": bool(asked.symbols or asked.url or route.path_scope),
        "terms": log1p(sum([term.distinctive for term in asked.terms])),
        "name_ambiguous": any(target.status == "ambiguous" for target in retrieval.targets),
        "first_score": first.score,
        "first_is_a_guess": first.part in ("candidate", "match"),
        "agrees_with_search": retrieval.signs.get("agrees_with_search", 0),
        "search_p_right": retrieval.signs.get("search_p_right", 0),
    }


_LOOKUPS = ("OPEN_FILE", "EXPLAIN", "FIND_TESTS", "FIND_ENTRYPOINTS", "FIND_USAGES", "TRACE_FLOW")
