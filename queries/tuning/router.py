"""Fits what the wording adds to the cues' scores, by sparse multinomial logistic regression."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Set
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opora.data import DATA
from opora.queries.routing.decision import LEARNT
from opora.queries.routing.features import features as wording_features
from opora.queries.routing.router import IntentRouterV2
from opora.queries.weights import Weights

EXAMPLES = DATA / "examples" / "routing"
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


ROUTING = Fit(odds_per_point=0.5, lasso=0.1, ridge=0.5, min_examples=2)


def labelled_questions(*paths: Path) -> Iterator[tuple[str, str]]:
    """Each stands on a line under its `[label]`, and ⏎ is a line break."""
    for path in paths or sorted(EXAMPLES.glob("*.txt")):
        label = ""
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("["):
                label = line.strip("[]")
            elif line and not line.startswith("#"):
                yield line.replace("⏎", "\n"), label


def routing_examples(router: IntentRouterV2, questions: Iterable[tuple[str, str]]) -> list[Example]:
    readings = [(router.reader.read(text), label) for text, label in questions if label in LEARNT]
    return [
        Example(wording_features(each), router.decider.weigh(each).scores, LEARNT.index(label))
        for each, label in readings
    ]


def fit_router(examples: Sequence[Example]) -> Weights:
    return Weights.of(LEARNT, fit(examples, ROUTING), decimals=1)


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
