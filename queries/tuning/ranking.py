"""Fits the ranker: the weights that give the right passages the most of a question's chances."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opora.layers.search.store import Floats, Mask
from opora.queries.retrieval.rank.ranking import CANDIDATES, Ranking
from opora.queries.tuning.examples import Example
from opora.queries.tuning.regression import Array, minimise, softmax
from opora.queries.weights import Weights

# On a weight for any question, and on what a kind of question adds to it.
_PENALTY, _PENALTY_BY_KIND = 1.0, 3.0
# Mostly one right passage is to lead. This share of the loss asks for all of them.
_EVERY_SHARE = 0.1


class Candidates(NamedTuple):
    names: list[str]
    features: Floats
    kinds: list[float]
    is_right: Mask
    every_share: float
    weight: float


def observe_ranking(example: Example, ranking: Ranking | None) -> Candidates | None:
    """None where no candidate is right, and so there is no order to learn."""
    if not ranking or not (is_right := np.isin(ranking.passages, example.right_passages())).any():
        return None
    share = _EVERY_SHARE if example.has_lines else 0
    kinds = [1, *ranking.query.kinds]
    return Candidates(ranking.names, ranking.features, kinds, is_right, share, example.weight)


def fit_ranking(lists: Sequence[Candidates], prior: Weights, firmness: float) -> Weights:
    if not lists:
        return prior
    names = lists[0].names
    features = np.zeros((len(lists), CANDIDATES, len(names)), np.float32)
    is_right, is_padding = np.zeros(features.shape[:2], bool), np.ones(features.shape[:2], bool)
    for row, own in enumerate(lists):
        count = len(own.is_right)
        features[row, :count], is_right[row, :count] = own.features, own.is_right
        is_padding[row, :count] = False
    kinds = np.array([own.kinds for own in lists])
    every, weights = np.array([(own.every_share, own.weight) for own in lists]).T[:, :, None]
    even = is_right / is_right.sum(axis=1, keepdims=True)

    def loss(point: Array) -> tuple[float, Array]:
        merits = (features @ (kinds @ point.T).astype(np.float32)[:, :, None])[:, :, 0]
        chances = softmax(np.where(is_padding, -np.inf, merits.astype(float))) + 1e-30
        of_any = (chances * is_right).sum(axis=1, keepdims=True)
        of_every = (even * np.log(chances)).sum(axis=1, keepdims=True)
        value = -(weights * ((1 - every) * np.log(of_any) + every * of_every)).sum()
        slopes = weights * (chances - (1 - every) * chances * is_right / of_any - every * even)
        return float(value), (slopes.astype(np.float32)[:, None] @ features)[:, 0].T @ kinds

    start = np.array(list(map(prior.row, names)))
    penalties = np.full(start.shape, _PENALTY_BY_KIND)
    penalties[:, 0] = _PENALTY
    fitted = minimise(loss, start, penalties * firmness)
    return Weights.of(prior.labels, dict(zip(names, fitted.tolist(), strict=True)), decimals=2)
