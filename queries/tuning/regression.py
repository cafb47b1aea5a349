"""Penalised regressions, small enough to need numpy alone.

Each is pulled towards prior weights: none for the bundled fit, and the bundled ones for a user's.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.queries.weights import Features, Weights

Array = NDArray[np.float64]
# From weights to their loss and its gradient.
Loss = Callable[[Array], tuple[float, Array]]

_ROUNDS = 150
_REMEMBERED = 10
_TOLERANCE = 1e-6


def minimise(loss: Loss, prior: Array, penalties: Array) -> Array:
    """The weights with the least loss plus penalised squared distance from the prior, by L-BFGS."""

    def penalised(point: Array) -> tuple[float, Array]:
        value, gradient = loss(point)
        pull = penalties * (point - prior)
        return value + float((pull * (point - prior)).sum()) / 2, gradient + pull

    point = prior
    value, gradient = penalised(point)
    history: list[tuple[Array, Array]] = []
    for _ in range(_ROUNDS):
        step = -_newton_step(gradient, history)
        while (trial := penalised(point + step))[0] > value + 1e-4 * (step * gradient).sum():
            step /= 2
            if abs(step).max() < _TOLERANCE**2:
                return point
        if (step * (change := trial[1] - gradient)).sum() > 0:
            history = [*history[1 - _REMEMBERED :], (step, change)]
        gain, point, (value, gradient) = value - trial[0], point + step, trial
        if gain <= _TOLERANCE * abs(value):
            break
    return point


def _newton_step(gradient: Array, history: list[tuple[Array, Array]]) -> Array:
    if not history:
        return gradient / (float(np.linalg.norm(gradient)) + 1e-12)
    direction, alphas = gradient.copy(), []
    for step, change in reversed(history):
        alphas.append((step * direction).sum() / (step * change).sum())
        direction -= alphas[-1] * change
    step, change = history[-1]
    direction *= (step * change).sum() / (change * change).sum()
    for (step, change), alpha in zip(history, reversed(alphas), strict=True):
        direction += step * (alpha - (change * direction).sum() / (step * change).sum())
    return direction


def log_loss(log_odds: Array, wanted: Array, weights: Array) -> tuple[float, Array]:
    """With its gradient by the log-odds."""
    losses = np.logaddexp(0, log_odds) - wanted * log_odds
    return float(weights @ losses), weights * (np.exp(-np.logaddexp(0, -log_odds)) - wanted)


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class Observation(NamedTuple):
    features: Features
    wanted: Sequence[float]  # the chance of each label
    weight: float
    group: str


def fit_sparse(
    observations: Sequence[Observation], prior: Weights, penalty: float, min_groups: int
) -> dict[str, list[float]]:
    """A logistic regression for one label, and a multinomial one for several.

    A word that comes up in too few groups gets no weight: it would only be their own.
    """
    seen: dict[str, set[str]] = {}
    for observation in observations:
        for name in observation.features:
            seen.setdefault(name, set()).add(observation.group)
    kept = {name for name, own in seen.items() if ":" not in name or len(own) >= min_groups}
    names = sorted(kept | set(prior.features))
    start = np.array(list(map(prior.row, names))).reshape(len(names), len(prior.labels))
    if not observations:
        return dict(zip(names, start.tolist(), strict=True))
    column_of = {name: column for column, name in enumerate(names)}
    cells = np.array(
        [
            (row, column_of[name], value)
            for row, observation in enumerate(observations)
            for name, value in sorted(observation.features.items())
            if name in column_of
        ]
    ).T
    (rows, columns), values = cells[:2].astype(np.intp), cells[2]
    wanted = np.array([observation.wanted for observation in observations], float)
    weights = np.array([observation.weight for observation in observations], float)

    def loss(point: Array) -> tuple[float, Array]:
        scores = np.array(
            [np.bincount(rows, own[columns] * values, len(wanted)) for own in point.T]
        )
        if len(scores) == 1:
            value, slope = log_loss(scores[0], wanted[:, 0], weights)
            slopes = slope[None]
        else:
            chances = softmax(scores.T.astype(float))
            value = -float(weights @ (wanted * np.log(chances + 1e-30)).sum(axis=1))
            slopes = (chances - wanted).T * weights
        gradient = [np.bincount(columns, own[rows] * values, len(names)) for own in slopes]
        return value, np.array(gradient, float).T

    fitted = minimise(loss, start, np.full(start.shape, penalty))
    return dict(zip(names, fitted.tolist(), strict=True))
