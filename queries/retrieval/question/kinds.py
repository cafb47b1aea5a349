"""What kind of answer a question wants. The ranker and the gate weigh their features by it."""

from itertools import pairwise
from math import exp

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


def wording(text: str) -> set[str]:
    """The features of data/weights/kinds.tsv."""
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


_SIGNS = {"lines": "\n", "question_mark": "?", "backticks": "`", "underscore": "_", "call": "("}


def kind_chances(text: str, weights: Weights) -> list[float]:
    """In the order of KINDS. They add up to 1."""
    totals = weights.totals(wording(text))
    highest = max(totals)
    odds = [exp(total - highest) for total in totals]
    return [each / sum(odds) for each in odds]
