"""Ranks passages for a subject in words: BM25F picks candidates, and fitted weights order them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, Mask
from opora.queries.lockstep import start_stage, together
from opora.queries.retrieval.lookup.occurrences import Occurrences
from opora.queries.retrieval.rank.batch import Batch, total
from opora.queries.retrieval.rank.concepts import Concept, Matches
from opora.queries.retrieval.rank.coverage import credit_in, credits_of
from opora.queries.retrieval.rank.features import measure
from opora.queries.retrieval.rank.query import Query
from opora.queries.retrieval.rank.selection import Hit, select
from opora.queries.retrieval.rank.signs import search_signs
from opora.queries.retrieval.rank.traits import Traits
from opora.queries.retrieval.settings import RetrievalSettings
from opora.queries.weights import Weights

# A manifest or a compose file says a thing once, in a long passage, and BM25F alone would never
# let it compete with code that repeats the word. So configuration has places of its own.
_OF_ANY_FILE, _OF_CONFIGURATION = 48, 14
CANDIDATES = _OF_ANY_FILE + _OF_CONFIGURATION
# Questions in one set of arrays: enough to share the cost of a call, few enough for the cache.
_BATCH_SIZE = 32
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
    """The candidates, in the order of the first stage, and what is worth citing of them."""

    query: Query
    passages: Ints
    files: Ints
    names: list[str]
    features: Floats  # a row for each candidate, a column for each name
    weights: Floats  # of each name, for this kind of question
    chances: Floats  # of being the one that answers, if one does
    hits: list[Hit]
    signs: dict[str, float]  # for the gate
    code_hits: int
    document_hits: int


class _Shortlist(NamedTuple):
    query: Query
    corpus: Corpus
    pointers: Sequence[Concept]
    passages: Ints
    code_hits: int
    document_hits: int


class Ranker:
    def __init__(
        self,
        index: SearchIndex,
        occurrences: Occurrences,
        weights: Weights,
        limits: RetrievalSettings,
    ) -> None:
        self._index, self._weights, self._limits = index, weights, limits
        self._files: Ints = index.passages.column("file")
        self._traits = Traits(index, occurrences)
        self._priors, self._matrix = cache(self._field_priors), cache(self._weight_matrix)

    def rank(
        self, query: Query, field: Field, scope: Mask | None, pointers: Sequence[Concept] = ()
    ) -> Ranking | None:
        """`pointers` are passages that the question points at, as by a name that they define."""
        start_stage("shortlist")
        shortlist = self._shortlist(query, field, scope, pointers)
        if not (len(shortlist.passages) and query.concepts):
            return None
        return together(self._order_all, shortlist)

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

    def _shortlist(
        self, query: Query, field: Field, scope: Mask | None, pointers: Sequence[Concept]
    ) -> _Shortlist:
        """The highest score first."""
        lists = [concept.passages for concept in (*query.concepts, *pointers)]
        scores = _add_up(lists, [*query.needs, *[1] * len(pointers)], len(self._files))
        scores *= self._priors(field)
        if scope is not None:
            scores *= scope.take(self._files)
        best, left = _best(scores, _OF_ANY_FILE), scores.take(self._configuration)
        left *= left < (scores[best[-1]] if len(best) else 0)
        further = self._configuration.take(_best(left, _OF_CONFIGURATION))
        passages, has_match = np.concatenate([best, further], dtype=np.int32), scores > 0
        documents = int(np.count_nonzero(has_match & self._index.passages.column("is_document")))
        code = int(np.count_nonzero(has_match)) - documents
        return _Shortlist(query, field.corpus, pointers, passages, code, documents)

    def _order_all(self, shortlists: Sequence[_Shortlist]) -> list[Ranking]:
        # Questions with about as many keywords go together, so that little is filled up.
        order = sorted(range(len(shortlists)), key=lambda at: len(shortlists[at].query.keywords))
        rankings: dict[int, Ranking] = {}
        for start in range(0, len(order), _BATCH_SIZE):
            part = order[start : start + _BATCH_SIZE]
            rankings.update(zip(part, self._order([shortlists[at] for at in part]), strict=True))
        return [rankings[at] for at in range(len(shortlists))]

    def _order(self, shortlists: list[_Shortlist]) -> Iterator[Ranking]:
        queries, corpora, pointers, passages, *_ = zip(*shortlists, strict=True)
        batch, traits = Batch(queries, passages, CANDIDATES, self._files), self._traits
        line_kinds = np.moveaxis(traits.line_kinds.take(batch.passages, 0), -1, 0)
        name_lengths = traits.name_lengths(batch.passages)
        measures = measure(batch, line_kinds, name_lengths, self._index.vectors)
        measures.features.update(_pointed(pointers, batch))
        matched = np.array(list(measures.features.values()), np.float32).transpose(1, 2, 0)
        of_passages = traits.of(batch.passages, batch.files)
        measures.features.update(zip(traits.names, of_passages.transpose(2, 0, 1), strict=True))
        names = list(measures.features)
        features = np.empty((*batch.passages.shape, len(names)), np.float32)
        np.concatenate([matched, of_passages], axis=2, out=features)

        matrix = self._matrix(tuple(names))
        weights = matrix[0] + total(matrix[1:, None] * batch.kinds.T[:, :, None])
        with_tests = np.array(corpora) == "with_tests"
        of_tests, of_source = (weights[:, names.index(f"file_{r}")] for r in ("test", "source"))
        of_tests[with_tests] = of_source[with_tests]
        merits = np.where(batch.is_real, (features * weights[:, None]).sum(axis=2), -np.inf)
        is_test = self._index.files.where("role", ("test",)).take(batch.files)
        is_test &= (np.array(corpora) == "all")[:, None]
        merits = _with_tests_second(merits, measures.features["coverage"], is_test)
        odds = np.exp(merits - merits.max(axis=1, keepdims=True))
        chances = odds / odds.sum(axis=1, keepdims=True)

        hits = select(self._index, batch, chances, measures.best_bits, self._limits)
        signs = search_signs(batch, measures, chances, hits, len(self._files))
        for row, own in enumerate(shortlists):
            real = row, slice(len(own.passages))
            yield Ranking(
                own.query,
                own.passages,
                batch.files[real],
                names,
                features[real],
                weights[row],
                chances[real],
                hits[row],
                signs[row],
                own.code_hits,
                own.document_hits,
            )

    @cached_property
    def _configuration(self) -> NDArray[np.intp]:
        return np.flatnonzero(self._index.files.where("role", ("config",)).take(self._files))

    def _weight_matrix(self, names: tuple[str, ...]) -> Floats:
        """By label and name."""
        return np.array(list(map(self._weights.row, names)), np.float32).T.copy()

    def _field_priors(self, field: Field) -> Floats:
        files, roles = self._index.files, _ROLES[field.corpus]
        by_role = np.array([roles.get(role, 0) for role in files.labels("role")], np.float32)
        is_read = np.where(self._index.passages.column("is_document"), field.documents, field.code)
        priors: Floats = by_role[files.column("role")][self._files] * is_read
        return priors


def _with_tests_second(merits: Floats, coverage: Floats, is_test: Mask) -> Floats:
    """However often a test repeats the words, it follows a passage that has as many of them."""
    questions, others = np.arange(len(merits))[:, None], np.where(is_test, -np.inf, merits)
    first, other = ((questions, each.argmax(axis=1, keepdims=True)) for each in (merits, others))
    outdone = is_test[first] & (others[other] > -np.inf) & is_test & (coverage <= coverage[other])
    return np.where(outdone, np.minimum(merits, others[other] - 0.1), merits)


def _pointed(pointers: Sequence[Sequence[Concept]], batch: Batch) -> dict[str, Floats]:
    at_passage, at_file = np.zeros((2, *batch.passages.shape), np.float32)
    for row, own in enumerate(pointers):
        for pointer in own:
            if not pointer.is_absent:
                worth = pointer.passages.gains[0] / pointer.rarity
                at_passage[row] += worth * credit_in(pointer.passages, batch.passages[row])
                at_file[row] += worth * credit_in(pointer.files, batch.files[row])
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
