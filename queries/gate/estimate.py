"""The chance that the leading evidence answers the question, from fitted weights.

For ranked passages it is the chance that the repository has an answer (gate_subject.tsv in
data/weights) times the chance that they are it (gate_search.tsv). What was looked up by name is
judged by its route and its targets (gate_lookup.tsv).
"""

from functools import cache
from math import log1p
from pathlib import Path
from typing import NamedTuple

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
    p_right, factors = 1.0, dict.fromkeys(values, 0.0)
    for weights in of_search if retrieval.is_ranked else [of_lookup]:
        log_odds = 0.0
        for name, value in values.items():
            mean, usual, of_first, of_second = weights.row(name)
            part = (value - mean) * (usual + first * of_first + second * of_second)
            log_odds += part
            factors[name] += part
        p_right *= chance(log_odds)
    del factors["bias"]
    weightiest = sorted(factors, key=lambda name: -abs(factors[name]))[:_EXPLAINED]
    return Estimate(round(p_right, 3), {name: round(factors[name], 2) for name in weightiest})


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
        "documents_asked_for": route.sub_intent == "FIND_DOCS" and not route.general_search,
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
