"""The fitted weights that retrieval uses. `queries/tuning` makes them."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from opora.queries.retrieval.question.wording import KINDS
from opora.queries.weights import ANY, Weights

# A passage's features have a weight for any question, and a further one for each kind.
RANKING_LABELS = (ANY, *KINDS)


class Models(NamedTuple):
    variants: Weights
    keywords: Weights
    kinds: Weights
    answerable: Weights
    ranking: Weights


@cache
def load_models(folder: Path | None = None) -> Models:
    return Models(
        Weights.load("variants", folder=folder),
        Weights.load("keywords", folder=folder),
        Weights.load("kinds", KINDS, folder),
        Weights.load("answerable", folder=folder),
        Weights.load("ranking", RANKING_LABELS, folder),
    )
