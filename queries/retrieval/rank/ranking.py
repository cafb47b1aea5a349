"""Ranks passages for a subject given in words."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, Mask
from opora.queries.retrieval.rank.concepts import Concept, Matches
from opora.queries.retrieval.rank.coverage import coverage_of, credits_of, to_cover
from opora.queries.retrieval.rank.descriptions import Descriptions
from opora.queries.retrieval.rank.priors import Field, Priors

# A file's score is this norm of its passages': two as good as each other make 1.26 of one.
POOLING_POWER = 3
# The weight of the file's score in a passage's, as a geometric mean.
FILE_SHARE = 0.6
# The share that depends on having all of the terms, rather than some of them many times.
COVERAGE_SHARE = 0.4
# What a passage gains if the question spells out the whole name of its definition.
NAME_BONUS = 0.5
# Each further passage of one file counts for less, so that the list shows several files.
REPEAT_WEIGHT = 0.75
# In choosing among namesakes, the share of a definition's fit that is its whole file's.
SURROUNDINGS_SHARE = 0.3
_CANDIDATES = 48
# Reading a name costs more than the rest of a candidate's score, and seldom lifts it from lower.
_NAMES_READ = 12

Places = NDArray[np.intp]


class Hit(NamedTuple):
    passage: int
    score: float  # beside the best one's
    coverage: float


class Ranking(NamedTuple):
    hits: list[Hit]
    code_hits: int = 0
    document_hits: int = 0
    # Of each concept that is to be covered, in each hit.
    credits: Floats = np.empty((0, 0), np.float32)


class _Shortlist(NamedTuple):
    passages: Ints
    scores: Floats  # BM25F times the prior, the highest first
    code_hits: int
    document_hits: int


class Ranker:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._files: Ints = index.passages.column("file")
        self._priors, self._descriptions = Priors(index), Descriptions(index)

    def rank(
        self, concepts: Sequence[Concept], field: Field, scope: Mask | None, limit: int
    ) -> Ranking:
        passages, scores, code_hits, document_hits = self._shortlist(concepts, field, scope)
        if not len(passages):
            return Ranking([])
        files, wanted = self._files.take(passages), to_cover(concepts)
        credits = credits_of(wanted, passages, files)
        coverage = coverage_of(wanted, credits)

        merits = _pooled(scores, files) * (1 - COVERAGE_SHARE + COVERAGE_SHARE * coverage)
        if field.code:
            leaders = (-merits).argsort(kind="stable")[:_NAMES_READ]
            named = self._descriptions.shares(concepts, passages.take(leaders).tolist())
            merits[leaders] *= 1 + NAME_BONUS * np.array(named)
        if field.audience in ("demote", "how_to"):
            is_test = self._index.files.where("role", ("test",)).take(files)
            _put_tests_second(merits, coverage, is_test)
            files = np.where(is_test, -1, files)  # as repeats of one another
        places, merits = _spread(merits, files, limit)

        columns = passages.take(places), merits / merits[0], coverage.take(places)
        hits = list(map(Hit, *(column.tolist() for column in columns)))
        return Ranking(hits, code_hits, document_hits, credits.take(places, axis=1))

    def fit(self, concepts: Sequence[Concept], symbols: Sequence[int]) -> list[float]:
        """How well each definition matches: by its best passage, and by its file."""
        index = self._index
        scores, file_scores = self._passage_scores(concepts), self.file_scores(concepts)
        return [
            (1 - SURROUNDINGS_SHARE) * scores[index.passages_of(symbol)].max(initial=0)
            + SURROUNDINGS_SHARE * file_scores[index.symbol(symbol).file]
            for symbol in symbols
        ]

    def credits(self, concepts: Sequence[Concept], passages: Ints) -> Floats:
        return credits_of(concepts, passages, self._files[passages])

    def file_scores(self, concepts: Sequence[Concept]) -> Floats:
        return _add_up((concept.files for concept in concepts), len(self._index.paths))

    def _passage_scores(self, concepts: Sequence[Concept]) -> Floats:
        return _add_up((concept.passages for concept in concepts), len(self._files))

    def _shortlist(
        self, concepts: Sequence[Concept], field: Field, scope: Mask | None
    ) -> _Shortlist:
        eligible = self._priors.eligible(field)
        scores = eligible.pick(self._passage_scores(concepts))
        scores *= eligible.priors
        if scope is not None:
            scores *= scope.take(eligible.files)
        best, matched = _best(scores, _CANDIDATES), scores > 0
        document_hits = int(np.count_nonzero(matched & eligible.is_document))
        code_hits = int(np.count_nonzero(matched)) - document_hits
        return _Shortlist(eligible.passages.take(best), scores.take(best), code_hits, document_hits)


def _add_up(lists: Iterable[Matches], size: int) -> Floats:
    scores = np.zeros(size, np.float32)
    for owners, gains, _ in lists:
        if len(owners):
            np.add.at(scores, owners, gains)
    return scores


def _best(scores: Floats, count: int) -> Places:
    """The places of the highest scores, the highest first. Ties go to the earlier place."""
    # Cutting the long tail first is much cheaper than partitioning all of it.
    highest = scores.max(initial=0)
    found = (scores > highest / 2).nonzero()[0]
    if len(found) < count // 2:
        found = (scores > highest / 4).nonzero()[0]
    if len(found) > 4 * count:
        own = scores.take(found)
        found = found[own >= np.partition(own, -count)[-count]]
    order = (-scores.take(found)).argsort(kind="stable")
    best: Places = found.take(order[:count])
    return best


def _pooled(scores: Floats, files: Ints) -> Floats:
    """A subject that comes up again and again in a file is that file's own."""
    totals = np.bincount(files, scores**POOLING_POWER).take(files)
    return scores ** (1 - FILE_SHARE) * totals ** (FILE_SHARE / POOLING_POWER)


def _put_tests_second(scores: Floats, coverage: Floats, is_test: Mask) -> None:
    """However often a test repeats the terms, it follows a passage that has as many of them."""
    if 0 < np.count_nonzero(is_test) < len(is_test):
        best = (scores * ~is_test).argmax()
        outdone = is_test & (coverage <= coverage[best])
        scores[outdone] *= min(1, 0.99 * scores[best] / scores[outdone].max(initial=1e-9))


def _spread(scores: Floats, files: Ints, limit: int) -> tuple[Places, Floats]:
    """The best places and their scores, once each file's repeats are marked down."""
    order = np.lexsort((-scores, files))
    files = files.take(order)
    repeats = np.arange(len(order)) - files.searchsorted(files)
    marked_down = scores.take(order) * REPEAT_WEIGHT**repeats
    best = (-marked_down).argsort(kind="stable")[:limit]
    return order.take(best), marked_down.take(best)
