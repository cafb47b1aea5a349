"""Signs, for the gate, that the leading passages answer a question and do not just echo it."""

from collections.abc import Sequence
from math import log, log1p

import numpy as np

from opora.layers.search.store import Floats
from opora.queries.retrieval.rank.ranking import Ranking
from opora.queries.retrieval.rank.selection import Hit

# Only what a reader sees first may vouch for an answer.
LEADING = 3
_OF_THE_LEADERS = (
    *("bm25", "bm25_relative", "file_bm25", "other_forms", "coverage", "exact", "line", "near"),
    *("titled_line", "in_name", "in_file_name", "title", "first_keyword", "second_keyword"),
    *("first_in_title", "greatest_lack", "keywords", "pairs", "file_mates", "pointed_at"),
    *("file_test", "file_changelog", "file_document", "file_config"),
)
_OF_ANY_CANDIDATE = ("bm25", "coverage", "titled_line", "near")
# The weights have seen no smaller repository, and must not be carried beyond what they saw.
_SMALLEST = 500  # passages
_SELDOM = 2  # passages


def search_signs(ranking: Ranking, hits: Sequence[Hit], passage_count: int) -> dict[str, float]:
    leaders = [hit.candidate for hit in hits[:LEADING]]
    chances, features = ranking.chances, ranking.features
    weights = chances.take(leaders) / chances.take(leaders).sum()
    of_leaders = dict(zip(ranking.names, (weights @ features[leaders]).tolist(), strict=True))
    of_any = dict(zip(ranking.names, features.max(axis=0).tolist(), strict=True))
    in_leading_files = (ranking.files[:, None] == ranking.files.take(leaders)).any(axis=1)
    return {
        "first_chance": hits[0].chance,
        "leading_chance": sum([hit.chance for hit in hits[:LEADING]]),
        "leading_files_chance": float(chances @ in_leading_files),
        "entropy": -float(chances @ np.log(chances + 1e-9)),
        "repository_size": log(max(passage_count, _SMALLEST)),
        **{f"leading_{name}": of_leaders[name] for name in _OF_THE_LEADERS},
        **{f"best_{name}": of_any[name] for name in _OF_ANY_CANDIDATE},
        **_what_is_lacking(ranking, leaders, weights),
    }


def _what_is_lacking(ranking: Ranking, leaders: list[int], weights: Floats) -> dict[str, float]:
    """Each way in which a keyword can be missing: in all, and at its worst."""
    query, signs = ranking.query, ranking.matching.signs
    same, exact = np.array([(c.same_trust, c.exact_passages) for c in query.concepts], "f").T
    unmet = 1 - signs["same_meaning"][:, leaders].max(axis=1)
    is_thing = np.array([names_a_thing(keyword.marks) for keyword in query.keywords], "f")
    lacks = {
        "absent": same == 0,
        "absent_thing": (same == 0) * is_thing,
        "unmet_thing": unmet * is_thing,
        "never_exact": exact == 0,
        "seldom": (exact > 0) & (exact <= _SELDOM),
        "weakly_known": 1 - query.trusts,
        "unmet": unmet,
        "unmet_exactly": signs["exact"][:, leaders].max(axis=1) == 0,
        "far": 1 - ranking.measures.nearby[:, leaders] @ weights,
        "untitled": 1 - ranking.measures.titled[:, leaders].max(axis=1),
    }
    table = np.array(list(lacks.values()), np.float32)
    # One word that the answer must have counts for more than two that it may.
    weighted = table * query.needs**2 / 2
    summaries = {
        "total": np.log1p(weighted.sum(axis=1)),
        "worst": weighted.max(axis=1),
        "share": table @ query.masses / query.masses.sum(),
    }
    return {
        "question_mass": log1p(query.attainable),
        "question_length": log1p(float(query.needs.sum())),
        **{
            f"{lack}_{summary}": value
            for summary, values in summaries.items()
            for lack, value in zip(lacks, values.tolist(), strict=True)
        },
    }


def names_a_thing(marks: dict[str, float]) -> float:
    """A product or a feature can be missing from a repository; a verb is only said otherwise."""
    if "capitalised" in marks or "borrowed" in marks or "capitals" in marks:
        return 1
    if "verb" in marks or "everyday" in marks or "in_statement" in marks or "in_phrase" in marks:
        return 0
    return 1 - marks.get("topic_verbs", 0) - marks.get("topic_qualities", 0)
