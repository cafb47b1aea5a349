"""Fits how a question is understood: its kind, which words matter, which variants to trust."""

from collections.abc import Iterable, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from opora.queries.retrieval.models import Models
from opora.queries.retrieval.question.variants import AS_WRITTEN, translation_rank
from opora.queries.retrieval.question.wording import KINDS, wording
from opora.queries.retrieval.rank.query import keywords_of
from opora.queries.retrieval.repository import Repository
from opora.queries.tuning.examples import Example
from opora.queries.tuning.regression import Observation, fit_sparse
from opora.queries.weights import Weights

# A common word is in the answer by chance. This feature takes that up in the fit, and is left out
# afterwards, so that every word is weighed as if it were in this share of the passages.
_COMMONNESS, _USUAL_SHARE = "commonness", 0.02
_PASSAGES_OF_A_FILE = 3
_CLOSE_TRANSLATION = 0.25
_MIN_GROUPS = 4


class WordObservations(NamedTuple):
    variants: list[Observation]
    keywords: list[Observation]
    kinds: list[Observation]
    answerable: list[Observation]


def observe_words(example: Example, repository: Repository) -> WordObservations:
    """Which of the question's words, and of their variants, the right passages have."""
    seen, request = WordObservations([], [], [], []), example.request

    def observed(features: dict[str, float], *wanted: float) -> Observation:
        return Observation(features, wanted, example.weight, example.group)

    worded: dict[str, float] = dict.fromkeys(wording(request.question), 1)
    seen.answerable.append(observed(worded, bool(example.spans)))
    if example.kind:
        seen.kinds.append(observed(worded, *[kind == example.kind for kind in KINDS]))
    right = np.array(example.right_passages(), np.int32)
    if not len(right):
        return seen
    total, find = len(example.index.passages.column("file")), repository.occurrences.find
    keywords = keywords_of(request.question, request.route.constraints.terms)
    forms = [repository.lexicon.forms.grounds(keyword.word, ()) for keyword in keywords]
    has = {form: np.isin(right, find(form).passages) for own in forms for form in own}
    if not example.has_lines:
        # Only the file is known, so its passages with the most of the words stand for the answer.
        counts = np.sum([np.zeros(len(right)), *has.values()], axis=0)
        best = np.argsort(-counts, kind="stable")[:_PASSAGES_OF_A_FILE]
        has = {form: each[best] for form, each in has.items()}

    def commonness(sizes: Iterable[int]) -> dict[str, float]:
        share = min(max(sizes) / total, 0.9)
        return {_COMMONNESS: (log(share / (1 - share)) - log(_USUAL_SHARE)) / 3}

    for keyword, own in zip(keywords, forms, strict=True):
        close = [
            f
            for f, g in own.items()
            if AS_WRITTEN in g or translation_rank(g) >= _CLOSE_TRANSLATION
        ]
        if close:
            features = keyword.marks | commonness(len(find(form).passages) for form in close)
            seen.keywords.append(observed(features, np.any([has[f] for f in close], axis=0).mean()))
        if keyword.marks.keys().isdisjoint(("chatter", "everyday")) and example.kind != "report":
            for form, grounds in own.items():
                features = grounds | commonness([len(find(form).passages)])
                seen.variants.append(observed(features, has[form].mean()))
    return seen


def fit_words(seen: Sequence[WordObservations], prior: Models, firmness: float) -> Models:
    """The ranking's weights stay as they are."""

    def fitted(name: str, penalty: float, decimals: int) -> Weights:
        observations = [each for own in seen for each in getattr(own, name)]
        start: Weights = getattr(prior, name)
        rows = fit_sparse(observations, start, penalty * firmness, _MIN_GROUPS)
        rows.pop(_COMMONNESS, None)
        return Weights.of(start.labels, rows, decimals)

    return prior._replace(
        variants=fitted("variants", 1, 2),
        keywords=fitted("keywords", 2, 2),
        kinds=fitted("kinds", 0.5, 1),
        answerable=fitted("answerable", 2.5, 2),
    )
