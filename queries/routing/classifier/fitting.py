"""Learns what to add to the rules' scores, by sparse multinomial logistic regression."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np

ROUNDS = 150
STEP = 0.3


class Example(NamedTuple):
    features: Set[str]
    # What the written rules give each label.
    scores: Sequence[float]
    label: int


class Fit(NamedTuple):
    # The log-odds that one point of the rules' score is worth. Weights come out in those points.
    odds_per_point: float
    # Penalties on the weights' sizes and squares. The first keeps most of them at zero.
    lasso: float
    ridge: float
    # A rarer feature gets no weight.
    min_examples: int


def fit(examples: Sequence[Example], settings: Fit) -> dict[str, list[float]]:
    """Each feature's weight for each label, found by proximal AdaGrad."""
    counts = Counter(feature for example in examples for feature in example.features)
    features = sorted(name for name, count in counts.items() if count >= settings.min_examples)
    column_of = {feature: column for column, feature in enumerate(features)}
    rows, columns = np.array(
        [
            (row, column_of[feature])
            for row, example in enumerate(examples)
            for feature in sorted(example.features & column_of.keys())
        ]
    ).T
    offsets = settings.odds_per_point * np.array([example.scores for example in examples]).T
    wanted = np.eye(len(offsets))[[example.label for example in examples]].T
    weights = np.zeros((len(offsets), len(features)))
    squares = weights + 0.01
    for _ in range(ROUNDS):
        logits = offsets + [np.bincount(rows, own[columns], len(examples)) for own in weights]
        odds = np.exp(logits - logits.max(axis=0))
        errors = odds / odds.sum(axis=0) - wanted
        slopes = [np.bincount(columns, own[rows], len(features)) for own in errors]
        gradient = settings.ridge * weights + slopes
        squares += gradient**2
        steps = STEP / np.sqrt(squares)
        weights -= steps * gradient
        weights = np.sign(weights) * np.maximum(abs(weights) - steps * settings.lasso, 0)
    return dict(zip(features, (weights.T / settings.odds_per_point).tolist(), strict=True))
