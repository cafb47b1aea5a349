"""The chance that the leading evidence answers the question, from fitted weights.

For ranked passages it is the chance that the repository has an answer (gate_subject.tsv in
data/weights) times the chance that they are it (gate_search.tsv). What was looked up by name is
judged by its route and its targets (gate_lookup.tsv).
"""

from functools import cache, lru_cache
from math import log1p
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.queries.contracts.evidence import RetrievalResult
from opora.queries.contracts.routing import RouterResult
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


@cache
def load_estimators(folder: Path | None = None) -> Estimators:
    return Estimators(*(Weights.load(name, LABELS, folder) for name in Estimators._fields))


def estimate(route: RouterResult, retrieval: RetrievalResult, estimators: Estimators) -> Estimate:
    if not retrieval.evidence:
        return Estimate(0, {})
    *of_search, of_lookup = estimators
    first, second = (retrieval.kinds.get(kind, 0) for kind in WEIGHED_KINDS)
    values = features(route, retrieval)
    names, p_right, factors = tuple(values), 1.0, np.zeros(len(values))
    given = np.fromiter(values.values(), float, len(values))
    for weights in of_search if retrieval.is_ranked else [of_lookup]:
        means, slopes = _arrays(weights, names)
        parts = (given - means) * (slopes @ (1, first, second))
        p_right *= chance(parts.sum())
        factors += parts
    # The first feature is the bias, which explains nothing.
    weightiest = (1 + (-abs(factors[1:])).argsort(kind="stable")[:_EXPLAINED]).tolist()
    rounded = factors.round(2).tolist()
    return Estimate(round(p_right, 3), {names[at]: rounded[at] for at in weightiest})


@lru_cache(64)
def _arrays(weights: Weights, names: tuple[str, ...]) -> tuple[NDArray[Any], NDArray[Any]]:
    rows = np.array(list(map(weights.row, names)))
    return rows[:, 0], rows[:, 1:]


def features(route: RouterResult, retrieval: RetrievalResult) -> dict[str, float]:
    statuses = {target.status for target in retrieval.targets}
    return {
        "bias": 1,
        **{f"kind_{kind}": share for kind, share in retrieval.kinds.items()},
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
