"""Ranks passages for a subject given in words."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, Mask
from opora.queries.retrieval.concepts import Concept, Matches
from opora.queries.retrieval.coverage import coverage_of, credits_of, to_cover

Audience = Literal["demote", "exclude", "prefer", "tests", "documents", "code", "how_to", "history"]

# What a match is worth in a file of each role. Tests repeat the words of the code that they
# test, and changelogs and generated files those of everything.
_USUAL = {
    "source": 1.0,
    "example": 0.9,
    "config": 0.8,
    "document": 0.8,
    "test": 0.75,
    "changelog": 0.6,
    "generated": 0.5,
}
ROLE_WEIGHTS: dict[Audience, dict[str, float]] = {
    "demote": _USUAL,
    "exclude": {**_USUAL, "test": 0},
    "prefer": {**_USUAL, "test": 1.1},
    "how_to": {**_USUAL, "document": 1.2},
    "history": {**_USUAL, "changelog": 1.6},
    "tests": {"test": 1},
    "code": {"source": 1, "example": 0.9},
    "documents": {"document": 1, "changelog": 0.6, "test": 0.5, "generated": 0.5},
}
# The share of a passage's score that is its whole file's.
FILE_SHARE = 0.3
# The share that depends on having all of the terms, rather than some of them many times.
COVERAGE_SHARE = 0.3
# Each further passage of one file counts for less, so that the list shows several files.
REPEAT_WEIGHT = 0.8
# What a passage loses if it is all imports.
IMPORT_MARKDOWN = 0.5
_CANDIDATES = 80


class Field(NamedTuple):
    """What is searched: which files count for how much, and whether C0 and D0 are read."""

    audience: Audience
    code: bool
    documents: bool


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


class Ranker:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._files: Ints = index.passages.column("file")
        self._is_document: Mask = index.passages.column("is_document")
        self._priors = lru_cache(None)(self._weigh_passages)

    def rank(
        self, concepts: Sequence[Concept], field: Field, scope: Mask | None, limit: int
    ) -> Ranking:
        priors, wanted = self._priors(field), to_cover(concepts)
        scores = self._passage_scores(concepts)
        scores *= priors
        if scope is not None:
            scores *= scope.take(self._files)
        candidates = _best(scores, _CANDIDATES)
        if not len(candidates):
            return Ranking([])
        files, priors = self._files[candidates], priors[candidates] / self._substance[candidates]
        credits = credits_of(wanted, candidates, files)
        coverage = coverage_of(wanted, credits)

        own, of_file = scores[candidates], self.file_scores(concepts)[files] * priors
        merits = (1 - FILE_SHARE) * own / own.max() + FILE_SHARE * of_file / of_file.max()
        merits *= 1 - COVERAGE_SHARE + COVERAGE_SHARE * coverage
        if field.audience in ("demote", "how_to"):
            is_test = self._index.files.where("role", ("test",))[files]
            _put_tests_second(merits, coverage, is_test)
            files = np.where(is_test, -1, files)  # as repeats of one another
        chosen = _spread(merits, files, limit)
        matched, top = scores > 0, chosen[0][1]
        document_hits = int(np.count_nonzero(matched & self._is_document))
        return Ranking(
            hits=[
                Hit(int(candidates[at]), merit / top, float(coverage[at])) for at, merit in chosen
            ],
            code_hits=int(np.count_nonzero(matched)) - document_hits,
            document_hits=document_hits,
            credits=credits[:, [at for at, _ in chosen]],
        )

    def fit(self, concepts: Sequence[Concept], symbols: Sequence[int]) -> list[float]:
        """How well each definition matches: by its best passage, and by its file."""
        index = self._index
        scores, file_scores = self._passage_scores(concepts), self.file_scores(concepts)
        return [
            (1 - FILE_SHARE) * scores[index.passages_of(symbol)].max(initial=0)
            + FILE_SHARE * file_scores[index.symbol(symbol).file]
            for symbol in symbols
        ]

    def credits(self, concepts: Sequence[Concept], passages: Ints) -> Floats:
        return credits_of(concepts, passages, self._files[passages])

    def file_scores(self, concepts: Sequence[Concept]) -> Floats:
        return _add_up([(c.files, c.weight) for c in concepts], len(self._index.paths))

    def _passage_scores(self, concepts: Sequence[Concept]) -> Floats:
        return _add_up([(c.passages, c.weight) for c in concepts], len(self._files))

    def _weigh_passages(self, field: Field) -> Floats:
        files = self._index.files
        weights = [ROLE_WEIGHTS[field.audience].get(role, 0) for role in files.labels("role")]
        by_role = np.array(weights, np.float32)[files.column("role")][self._files]
        is_read = np.where(self._is_document, field.documents, field.code)
        return np.where(is_read, by_role * self._substance, np.float32(0))

    @cached_property
    def _substance(self) -> Floats:
        """For each passage, 1; less as far as it is imports, which name much and say nothing."""
        relations, passages = self._index.relations, self._index.passages
        is_import = relations.where("kind", ("imports",))
        sites = relations.column("file")[is_import].astype(np.int64) << 32
        sites |= relations.column("line")[is_import]
        files = self._files.astype(np.int64) << 32
        starts, ends = passages.column("start_line"), passages.column("end_line")
        imports = sites.searchsorted(files | ends, "right") - sites.searchsorted(files | starts)
        shares = np.minimum(imports / (ends - starts + 1), 1)
        return (1 - IMPORT_MARKDOWN * shares).astype(np.float32)  # type: ignore[no-any-return]


def _add_up(lists: list[tuple[Matches, float]], size: int) -> Floats:
    scores = np.zeros(size, np.float32)
    for (owners, gains, _), weight in lists:
        np.add.at(scores, owners, gains if weight == 1 else gains * np.float32(weight))
    return scores


def _best(scores: Floats, count: int) -> Ints:
    """The numbers of the highest scores, in order of number. Ties go to the lower number."""
    # Cutting the long tail first is much cheaper than partitioning all of it.
    found = np.flatnonzero(scores > scores.max(initial=0) / 4)
    if len(found) > count:
        own = scores.take(found)
        found = found[own >= np.partition(own, -count)[-count]]
        found = np.sort(found[np.argsort(-scores[found], kind="stable")[:count]])
    return found.astype(np.int32)


def _put_tests_second(scores: Floats, coverage: Floats, is_test: Mask) -> None:
    """However often a test repeats the terms, it follows a passage that has as many of them."""
    if is_test.any() and not is_test.all():
        best = int(np.argmax(scores * ~is_test))
        outdone = is_test & (coverage <= coverage[best])
        scores[outdone] *= min(1, 0.99 * scores[best] / scores[outdone].max(initial=1e-9))


def _spread(scores: Floats, files: Ints, limit: int) -> list[tuple[int, float]]:
    """The best places and their scores, once each file's repeats are marked down."""
    order = np.lexsort((-scores, files))
    repeats = np.arange(len(order)) - files[order].searchsorted(files[order])
    marked_down = scores[order] * REPEAT_WEIGHT**repeats
    best = np.argsort(-marked_down, kind="stable")[:limit]
    return list(zip(order[best].tolist(), marked_down[best].tolist(), strict=True))
