"""Signs, for the gate, that the leading passages answer a question and do not just echo it."""

from collections.abc import Sequence
from math import log

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.store import Floats
from opora.queries.retrieval.question.keywords import Keyword
from opora.queries.retrieval.rank.batch import Batch, total
from opora.queries.retrieval.rank.features import Measures
from opora.queries.retrieval.rank.selection import Hit

# Only what a reader sees first may vouch for an answer.
LEADING = 3
# The ranker measures these against what the repository has of the question. For the gate they are
# shares of the whole question: one word found of three is a third, though no passage has more.
_SHARES = (
    *("bm25", "file_bm25", "other_forms", "coverage", "exact", "line", "near", "titled_line"),
    *("in_name", "in_file_name", "title", "pairs"),
)
_OF_THE_LEADERS = (
    *_SHARES,
    *("bm25_relative", "first_keyword", "second_keyword", "first_in_title", "greatest_lack"),
    *("keywords", "file_mates", "pointed_at", "meaning", "meaning_of_title", "meaning_of_each"),
    *("file_test", "file_changelog", "file_document", "file_config"),
)
_OF_ANY_CANDIDATE = ("bm25", "coverage", "titled_line", "near", "meaning", "meaning_of_title")
# The leaders are less sure where other candidates do better by one of these.
_RIVALLED = ("coverage", "line", "file_bm25", "meaning", "meaning_of_title")
# How far the leaders stand out. Among a few candidates any does, whether or not it answers.
OF_THE_ORDER = ("first_chance", "leading_chance", "leading_odds", "leading_files_chance", "entropy")
# The weights have seen no smaller repository, and must not be carried beyond what they saw.
_SMALLEST = 500  # passages
_SELDOM = 2  # passages
_SLIGHT = 0.01  # of a chance: the ranker is never as sure as it says


def search_signs(
    batch: Batch,
    measures: Measures,
    chances: Floats,
    hits: Sequence[Sequence[Hit]],
    passage_count: int,
) -> list[dict[str, float]]:
    """For each question."""
    # By question and leader. Where there are too few, the first stands in, with no weight.
    leaders = np.array(
        [[hit.candidate for hit in [*own, *[own[0]] * LEADING][:LEADING]] for own in hits]
    )
    at = np.arange(len(hits))[:, None], leaders
    weights = chances[at] * (np.arange(LEADING) < np.array(list(map(len, hits)))[:, None])
    weights /= weights.sum(axis=1, keepdims=True)
    known = batch.attainable / total(batch.masses)
    features = measures.features | {name: measures.features[name] * known for name in _SHARES}
    in_leading_files = (batch.files == batch.files[at].T[:, :, None]).any(axis=0)
    leading = np.array([sum([hit.chance for hit in own[:LEADING]]) for own in hits])
    signs = {
        "first_chance": [own[0].chance for own in hits],
        "leading_chance": leading,
        "leading_odds": np.log((leading + _SLIGHT) / (1 + _SLIGHT - leading)),
        "leading_files_chance": (chances * in_leading_files).sum(axis=1),
        "entropy": -(chances * np.log(chances + 1e-9)).sum(axis=1),
        "repository_size": [log(max(passage_count, _SMALLEST))] * len(hits),
        **{f"leading_{n}": (features[n][at] * weights).sum(axis=1) for n in _OF_THE_LEADERS},
        **{f"best_{name}": features[name].max(axis=1) for name in _OF_ANY_CANDIDATE},
        **{f"outdone_in_{n}": _outdone(measures.features[n], at, batch) for n in _RIVALLED},
        **_what_is_lacking(batch, measures, leaders, weights),
    }
    rows = np.array(list(signs.values()), float).T.tolist()
    return [dict(zip(signs, row, strict=True)) for row in rows]


def _outdone(values: Floats, leaders: tuple[NDArray[np.intp], ...], batch: Batch) -> Floats:
    """The logarithm of the best leader's place among the candidates."""
    is_better = values > values[leaders].max(axis=1, keepdims=True)
    outdone: Floats = np.log1p((is_better & batch.is_real).sum(axis=1), dtype=np.float32)
    return outdone


def _what_is_lacking(
    batch: Batch, measures: Measures, leaders: NDArray[np.intp], weights: Floats
) -> dict[str, Floats]:
    """Each way in which a keyword can be missing: in all, and at its worst."""
    questions = np.arange(len(leaders))[:, None]

    def at_best(values: Floats) -> Floats:
        return values[:, questions, leaders].max(axis=2, keepdims=True)  # type: ignore[no-any-return]

    is_absent = batch.of_concepts(lambda concept: concept.same_trust) == 0
    exact = batch.of_concepts(lambda concept: concept.exact_passages)
    is_thing = batch.of_keywords(Keyword.thing_chance)
    unmet = 1 - at_best(batch.signs["same_meaning"])
    lacks = {
        "absent": is_absent,
        "absent_thing": is_absent * is_thing,
        "unmet_thing": unmet * is_thing,
        "never_exact": exact == 0,
        "seldom": (exact > 0) & (exact <= _SELDOM),
        "weakly_known": 1 - batch.trusts,
        "unmet": unmet,
        "unmet_exactly": at_best(batch.signs["exact"]) == 0,
        "far": 1 - (measures.nearby[:, questions, leaders] * weights).sum(axis=2, keepdims=True),
        "untitled": 1 - at_best(measures.titled),
    }
    table = np.concatenate(list(lacks.values()), axis=2, dtype=np.float32)
    # One word that the answer must have counts for more than two that it may.
    weighted = table * batch.needs**2 / 2
    summaries = {
        "total": np.log1p(total(weighted)),
        "worst": weighted.max(axis=0),
        "share": total(table * batch.masses) / total(batch.masses),
    }
    return {
        "question_mass": np.log1p(batch.attainable[:, 0]),
        "question_length": np.log1p(total(batch.needs)[:, 0]),
        **{
            f"{lack}_{summary}": value
            for summary, values in summaries.items()
            for lack, value in zip(lacks, values.T, strict=True)
        },
    }
