"""Fits the gate's estimate: a logistic regression on whether the leading evidence was right."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opora.queries.contracts.outcome import Finding
from opora.queries.gate.estimate import WEIGHED_KINDS, features
from opora.queries.investigation import followed_route
from opora.queries.retrieval.rank.signs import OF_THE_ORDER
from opora.queries.tuning.examples import Example
from opora.queries.tuning.regression import Array, log_loss, minimise
from opora.queries.weights import Weights

# On weights of features that are scaled to one deviation. Whether the right passage leads is mostly
# told by the ranker's own odds, and further signs soon fit noise.
_PENALTIES = {"gate_subject": 25.0, "gate_search": 250.0, "gate_lookup": 50.0}
# These mark groups of questions with a rate of their own, which the data should be free to set.
_GROUPS = (
    "bias",
    "documents_asked_for",
    "in_place_of_a_list",
    "router_sure",
    "written_as_code",
    "agrees_with_search",
)
# Log-odds from earlier stages are as free: shrinking them would only flatten the estimate.
_FREE, _PENALTY_OF_THE_FREE = (*_GROUPS, "leading_odds", "answerable_wording"), 0.5
# Signs overlap, and a free fit sets one against another: a missing word then speaks for the answer.
# That explains nothing, and goes wrong on a repository unlike those that were fitted to.
_AGAINST = re.compile(r".*_(total|worst|share|lack)|outdone_.*|unknown_terms|name_absent")
_IN_FAVOUR = re.compile(
    r"(attested|best|leading)_(?!file_(test|c|d)).*|subject_coverage|first_chance"
)
# A feature that seldom varies would otherwise be scaled up, and get a great weight for a few cases.
_LEAST_DEVIATION = 0.1


class Verdicted(NamedTuple):
    features: dict[str, float]
    is_right: bool
    weight: float


def observe_gate(estimator: str, example: Example, finding: Finding) -> list[Verdicted]:
    """What one of the Estimators can learn from a finding: nothing, if a fact refused it."""
    found = finding.retrieval
    if not finding.gate.factors or found.is_ranked == (estimator == "gate_lookup"):
        return []
    if estimator == "gate_search" and not example.spans:
        return []
    is_right = (
        bool(example.spans)
        if estimator == "gate_subject"
        else example.is_answered_by(found.evidence)
    )
    return [
        Verdicted(features(followed_route(example.request, found), found), is_right, example.weight)
    ]


def fit_gate(
    estimator: str, cases: Sequence[Verdicted], prior: Weights, firmness: float
) -> Weights:
    if not cases:
        return prior
    names = sorted({name for case in cases for name in case.features})
    values = np.array([[case.features.get(name, 0) for name in names] for case in cases], float)
    known = np.array(list(map(prior.row, names)))
    is_bias = np.array(names) == "bias"
    means = known[:, 0] if prior.features else values.mean(axis=0).round(3) * ~is_bias
    scales = np.where(is_bias, 1, np.maximum(values.std(axis=0), _LEAST_DEVIATION))[:, None]
    scaled = (values - means) / scales.T
    kinds = np.array([[1, *(c.features[f"kind_{k}"] for k in WEIGHED_KINDS)] for c in cases])
    wanted, weights = np.array([(case.is_right, case.weight) for case in cases], float).T

    signs = np.array([-1 if _AGAINST.fullmatch(n) else bool(_IN_FAVOUR.match(n)) for n in names])
    is_fitted = np.ones((len(names), kinds.shape[1]), bool)
    is_fitted[np.isin(names, OF_THE_ORDER)] = estimator != "gate_subject"

    def loss(point: Array) -> tuple[float, Array]:
        value, slopes = log_loss((scaled @ point * kinds).sum(axis=1), wanted, weights)
        return value, scaled.T @ (kinds * slopes[:, None]) * is_fitted

    penalties = np.full((len(names), kinds.shape[1]), _PENALTIES[estimator])
    penalties[np.isin(names, _FREE), 0] = penalties[is_bias] = _PENALTY_OF_THE_FREE
    while True:
        fitted = minimise(loss, known[:, 1:] * scales, penalties * firmness) / scales
        if not (is_contrary := (fitted[:, 0] * signs < 0) & is_fitted[:, 0]).any():
            break
        is_fitted[is_contrary] = False
    rows = np.column_stack([means, fitted]).tolist()
    return Weights.of(prior.labels, dict(zip(names, rows, strict=True)))
