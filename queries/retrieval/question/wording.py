"""What a question's wording tells before any search.

It tells the kind of answer wanted, by which the ranker and the gate weigh their features. It also
tells how often such a question has an answer at all: nearly every application has a default port
and few have a Helm chart, so the gate wants better evidence for the chart.
"""

from itertools import pairwise
from typing import NamedTuple

from opora.layers.core.words import WORD, fold
from opora.queries.retrieval.question.variants import in_english
from opora.queries.text.morphology import root
from opora.queries.weights import Weights

KINDS = (
    "behaviour",  # how or where something happens
    "value",  # a default or a limit
    "version",  # of a dependency or a runtime
    "data",  # a table or a column
    "how_to",  # a procedure
    "yes_no",
    "ops",  # builds, containers, deployment
    "ci",
    "trouble",  # a cause
    "overview",
    "internals",  # asked in the code's own words
    "report",  # a whole bug report
    "generic",  # about programming, and no one repository
)
_WORDS_READ = 40
_LENGTHS = (4, 7, 11, 16, 24, 40, 80)
_SIGNS = {"lines": "\n", "question_mark": "?", "backticks": "`", "underscore": "_", "call": "("}


class Expectation(NamedTuple):
    kinds: list[float]  # the chance of each of KINDS
    answerable_odds: float  # log-odds


def expectation_of(text: str, kinds: Weights, answerable: Weights) -> Expectation:
    features = wording(text)
    return Expectation(kinds.chances(features), answerable.totals(features)[0])


def wording(text: str) -> set[str]:
    """The features of kinds.tsv and answerable.tsv in data/weights."""
    words = WORD.findall(fold(text[:1000]))
    roots = list(map(root, words[:_WORDS_READ]))
    return {
        "bias",
        *(f"word:{word}" for word in roots),
        *(f"means:{in_english(word)}" for word in words[:_WORDS_READ] if not word.isdigit()),
        *(f"pair:{first} {second}" for first, second in pairwise(["^", *roots])),
        *(f"over_{length}_words" for length in _LENGTHS if len(words) > length),
        *(f"has_{name}" for name, sign in _SIGNS.items() if sign in text.strip()),
    }
