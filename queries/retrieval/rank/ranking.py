"""Ranks passages for a subject in words: BM25F picks candidates, and fitted weights order them."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, Mask
from opora.queries.retrieval.lookup.occurrences import Occurrences
from opora.queries.retrieval.rank.concepts import Concept, Matches
from opora.queries.retrieval.rank.coverage import credit_in, credits_of
from opora.queries.retrieval.rank.features import Matching, Measures, match, measure
from opora.queries.retrieval.rank.query import Query
from opora.queries.retrieval.rank.traits import Traits
from opora.queries.weights import Weights

# A manifest or a compose file says a thing once, in a long passage, and BM25F alone would never
# let it compete with code that repeats the word. So configuration has places of its own.
_OF_ANY_FILE, _OF_CONFIGURATION = 48, 14
CANDIDATES = _OF_ANY_FILE + _OF_CONFIGURATION
# In choosing among namesakes, the share of a definition's fit that is its whole file's.
SURROUNDINGS_SHARE = 0.3

Corpus = Literal["all", "no_tests", "with_tests", "tests", "code", "documents"]

# Who may be a candidate. Tests repeat the words of the code that they test, and changelogs and
# generated files those of everything, so unchecked they would fill the list.
_USUAL = dict(source=1, example=1, document=1, config=1, changelog=0.8, test=0.6, generated=0.5)  # noqa: C408
_ROLES: dict[Corpus, dict[str, float]] = {
    "all": _USUAL,
    "no_tests": {**_USUAL, "test": 0},
    "with_tests": {**_USUAL, "test": 1},
    "tests": {"test": 1},
    "code": {"source": 1, "example": 1},
    "documents": {"document": 1, "changelog": 0.8, "test": 0.5, "generated": 0.5},
}


class Field(NamedTuple):
    """What is searched: which files, and whether C0 and D0 are read."""

    corpus: Corpus
    code: bool
    documents: bool


class Ranking(NamedTuple):
    """The candidates, in the order of the first stage."""

    query: Query
    passages: Ints
    files: Ints
    names: list[str]
    features: Floats  # a row for each candidate, a column for each name
    weights: Floats  # of each name, for this kind of question
    chances: Floats  # of being the one that answers, if one does
    matching: Matching
    measures: Measures
    code_hits: int
    document_hits: int


class Ranker:
    def __init__(self, index: SearchIndex, occurrences: Occurrences, weights: Weights) -> None:
        self._index, self._weights = index, weights
        self._files: Ints = index.passages.column("file")
        self._traits = Traits(index, occurrences)
        self._priors, self._matrix = cache(self._field_priors), cache(self._weight_matrix)

    def rank(
        self, query: Query, field: Field, scope: Mask | None, pointers: Sequence[Concept] = ()
    ) -> Ranking | None:
        """`pointers` are passages that the question points at, as by a name that they define."""
        lists = [concept.passages for concept in (*query.concepts, *pointers)]
        scores = _add_up(lists, [*query.needs.tolist(), *[1] * len(pointers)], len(self._files))
        scores *= self._priors(field)
        if scope is not None:
            scores *= scope.take(self._files)
        passages = self._shortlist(scores)
        if not (len(passages) and query.concepts):
            return None
        files = self._files.take(passages)
        matching = match(query.concepts, passages, files)
        measures = measure(query, matching, files, self._traits.line_kinds.take(passages, 0))
        measures.features.update(_pointed(pointers, passages, files))
        spelt = matching.signs["in_name"].sum(axis=0) / self._traits.name_lengths(passages)
        measures.features["name_spelt_out"] = np.minimum(spelt, 1)
        names = [*measures.features, *self._traits.names]
        matched = np.array(list(measures.features.values()), np.float32).T
        features = np.concatenate([matched, self._traits.of(passages, files)], axis=1)
        weights = self._matrix(tuple(names)) @ np.array([1, *query.kinds], np.float32)
        if field.corpus == "with_tests":
            weights[names.index("file_test")] = weights[names.index("file_source")]
        merits = features @ weights
        if field.corpus == "all":
            is_test = self._index.files.where("role", ("test",)).take(files)
            _put_tests_second(merits, measures.features["coverage"], is_test)
        odds = np.exp(merits - merits.max())
        has_match = scores > 0
        documents = int(np.count_nonzero(has_match & self._index.passages.column("is_document")))
        hits = int(np.count_nonzero(has_match)) - documents, documents
        chances = odds / odds.sum()
        return Ranking(
            query, passages, files, names, features, weights, chances, matching, measures, *hits
        )

    def fit(self, concepts: Sequence[Concept], symbols: Sequence[int]) -> list[float]:
        """How well each definition matches: by its best passage, and by its file."""
        index, lists = self._index, [concept.passages for concept in concepts]
        scores = _add_up(lists, [1] * len(lists), len(self._files))
        file_scores = self.file_scores(concepts)
        return [
            (1 - SURROUNDINGS_SHARE) * scores[index.passages_of(symbol)].max(initial=0)
            + SURROUNDINGS_SHARE * file_scores[index.symbol(symbol).file]
            for symbol in symbols
        ]

    def credits(self, concepts: Sequence[Concept], passages: Ints) -> Floats:
        return credits_of(concepts, passages, self._files[passages])

    def file_scores(self, concepts: Sequence[Concept]) -> Floats:
        lists = [concept.files for concept in concepts]
        return _add_up(lists, [1] * len(lists), len(self._index.paths))

    def _shortlist(self, scores: Floats) -> Ints:
        """The highest score first."""
        best, left = _best(scores, _OF_ANY_FILE), scores.take(self._configuration)
        left *= left < scores.take(best[-1:]).max(initial=0)
        further = self._configuration.take(_best(left, _OF_CONFIGURATION))
        return np.concatenate([best, further]).astype(np.int32)

    @cached_property
    def _configuration(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._index.files.where("role", ("config",)).take(self._files))

    def _weight_matrix(self, names: tuple[str, ...]) -> Floats:
        return np.array(list(map(self._weights.row, names)), np.float32)

    def _field_priors(self, field: Field) -> Floats:
        files, roles = self._index.files, _ROLES[field.corpus]
        by_role = np.array([roles.get(role, 0) for role in files.labels("role")], np.float32)
        is_read = np.where(self._index.passages.column("is_document"), field.documents, field.code)
        priors: Floats = by_role[files.column("role")][self._files] * is_read
        return priors


def _put_tests_second(merits: Floats, coverage: Floats, is_test: Mask) -> None:
    """However often a test repeats the words, it follows a passage that has as many of them."""
    if is_test[merits.argmax()] and not is_test.all():
        best = np.where(is_test, -np.inf, merits).argmax()
        outdone = is_test & (coverage <= coverage[best])
        merits[outdone] = np.minimum(merits[outdone], merits[best] - 0.1)


def _pointed(pointers: Sequence[Concept], passages: Ints, files: Ints) -> dict[str, Floats]:
    at_passage, at_file = np.zeros((2, len(passages)), np.float32)
    for pointer in pointers:
        if not pointer.is_absent:
            worth = pointer.passages.gains[0] / pointer.rarity
            at_passage += worth * credit_in(pointer.passages, passages)
            at_file += worth * credit_in(pointer.files, files)
    return {"pointed_at": np.log1p(at_passage), "file_pointed_at": np.log1p(at_file)}


def _add_up(lists: Iterable[Matches], weights: Iterable[float], size: int) -> Floats:
    scores = np.zeros(size, np.float32)
    for (owners, gains, _), weight in zip(lists, weights, strict=True):
        np.add.at(scores, owners, gains * np.float32(weight))
    return scores


def _best(scores: Floats, count: int) -> NDArray[np.intp]:
    """The places of the highest scores, the highest first. Ties go to the earlier place."""
    # Cutting the long tail first is much cheaper than partitioning all of it.
    highest = scores.max(initial=0)
    for share in (1 / 2, 1 / 4, 0):
        if len(found := (scores > highest * share).nonzero()[0]) >= count:
            break
    if len(found) > 4 * count:
        own = scores.take(found)
        found = found[own >= np.partition(own, -count)[-count]]
    order = (-scores.take(found)).argsort(kind="stable")
    best: NDArray[np.intp] = found.take(order[:count])
    return best
