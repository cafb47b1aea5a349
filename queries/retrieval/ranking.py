"""Ranks passages for a subject given in words, and measures how much of it they cover."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, Mask
from opora.queries.retrieval.concepts import Concept, Lexicon, Weighted

Audience = Literal["demote", "exclude", "prefer", "tests", "documents"]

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
    "tests": {"test": 1},
    "documents": {"document": 1, "changelog": 0.6, "test": 0.5, "generated": 0.5},
}
# The share of a passage's score that is its whole file's.
FILE_SHARE = 0.3
# The share that depends on having all of the terms, rather than some of them many times.
COVERAGE_SHARE = 0.3
# Each further passage of one file counts for less, so that the list shows several files.
REPEAT_WEIGHT = 0.8
# A term elsewhere in the file is half as good as one in the passage.
NEARBY_CREDIT = 0.5
# Terms as rare together as this many unique words settle a subject, however much more is said.
ENOUGH_RARE_WORDS = 2.5
# A term counts in full from this weight. One occurrence in a very long passage falls short.
FULL_STRENGTH = 0.3
# What a term that is nowhere in the repository weighs, beside a unique word that is.
ABSENT_WEIGHT = 1.5
SHORT_QUESTION_TERMS = 5
_CANDIDATES = 120
# Only the passages that a reader sees first may vouch for the subject.
_WITNESSES = 3


class Hit(NamedTuple):
    passage: int
    score: float  # beside the best one's
    coverage: float


class Ranking(NamedTuple):
    hits: list[Hit]
    code_hits: int = 0
    document_hits: int = 0
    coverage: float = 0
    uncovered: tuple[str, ...] = ()


class Ranker:
    def __init__(self, index: SearchIndex, lexicon: Lexicon) -> None:
        self._index, self._lexicon = index, lexicon
        self._files: Ints = index.passages.column("file")
        self._is_document: Mask = index.passages.column("is_document")
        self._priors = lru_cache(None)(self._weigh_passages)

    def _weigh_passages(self, audience: Audience, code: bool, documents: bool) -> Floats:
        files = self._index.files
        weights = [ROLE_WEIGHTS[audience].get(role, 0) for role in files.labels("role")]
        by_role = np.array(weights, np.float32)[files.column("role")][self._files]
        return np.where(np.where(self._is_document, documents, code), by_role, np.float32(0))

    def rank(
        self,
        concepts: Sequence[Concept],
        *,
        audience: Audience,
        code: bool,
        documents: bool,
        scope: Mask | None,
        limit: int,
    ) -> Ranking:
        scores = _add_up([(c.passages, c.weight) for c in concepts], len(self._files))
        scores *= self._priors(audience, code, documents)
        if scope is not None:
            scores *= scope[self._files]
        wanted = [concept for concept in concepts if concept.distinctive]
        wanted = wanted or [concept for concept in concepts if concept.forms]
        candidates = _best(scores, _CANDIDATES)
        if not len(candidates):
            return Ranking([], uncovered=tuple(concept.word for concept in wanted))
        files = self._files[candidates]
        of_file = (
            self.file_scores(concepts)[files] * self._priors(audience, code, documents)[candidates]
        )
        own = scores[candidates]
        blended = (1 - FILE_SHARE) * own / own.max() + FILE_SHARE * of_file / max(
            of_file.max(), 1e-9
        )
        credits = self.credits(wanted, candidates)
        coverage = self.coverage(wanted, credits)
        blended *= 1 - COVERAGE_SHARE + COVERAGE_SHARE * coverage
        if audience == "demote":
            _put_tests_second(blended, coverage, self._index.files.where("role", ("test",))[files])
        chosen = _spread(blended, files, limit)
        witness = max((place for place, _ in chosen[:_WITNESSES]), key=coverage.__getitem__)
        top = chosen[0][1]
        matched = scores > 0
        document_hits = int(np.count_nonzero(matched & self._is_document))
        return Ranking(
            [Hit(int(candidates[at]), score / top, float(coverage[at])) for at, score in chosen],
            int(np.count_nonzero(matched)) - document_hits,
            document_hits,
            float(coverage[witness]),
            tuple(
                c.word for c, credit in zip(wanted, credits[:, witness], strict=True) if credit < 1
            ),
        )

    def fit(self, concepts: Sequence[Concept], symbols: Sequence[int]) -> list[float]:
        """How well each definition matches: by its best passage, and by its file."""
        index = self._index
        scores = _add_up([(c.passages, c.weight) for c in concepts], len(self._files))
        file_scores = self.file_scores(concepts)
        fits = []
        for symbol in symbols:
            own = scores[index.passages_of(symbol)].max(initial=0)
            fits.append(
                (1 - FILE_SHARE) * own + FILE_SHARE * file_scores[index.symbol(symbol).file]
            )
        return fits

    def file_scores(self, concepts: Sequence[Concept]) -> Floats:
        return _add_up([(c.files, c.weight) for c in concepts], len(self._index.paths))

    def credits(self, concepts: Sequence[Concept], passages: Ints) -> Floats:
        """For each concept and passage: up to 1 if it is there, less if only in the same file."""
        files = self._files[passages]
        credits = np.zeros((len(concepts), len(passages)), np.float32)
        for row, concept in zip(credits, concepts, strict=True):
            if not concept.is_absent:
                owners, gains = concept.passages
                at = owners.searchsorted(passages)
                is_there = owners.take(at, mode="clip") == passages
                row[:] = gains.take(at, mode="clip") * is_there / (concept.rarity * FULL_STRENGTH)
                np.maximum(row, _has(concept.files.owners, files) * NEARBY_CREDIT, out=row)
        return np.minimum(credits, 1)

    def coverage(self, concepts: Sequence[Concept], credits: Floats) -> Floats:
        """For each passage, the share of the concepts that it has, the rare ones weighing more."""
        rarities = np.array([concept.rarity for concept in concepts], np.float32)
        absent = sum(concept.rarity for concept in concepts if concept.is_absent)
        present = sum(concept.rarity for concept in concepts if not concept.is_absent)
        if not present:
            return np.zeros(credits.shape[1], np.float32)
        enough = min(present, ENOUGH_RARE_WORDS * self._lexicon.highest_rarity)
        shares: Floats = np.minimum((credits * rarities[:, None]).sum(axis=0) / enough, 1)
        # In a short question the absent word is the subject. A long one just paraphrases more.
        absent *= ABSENT_WEIGHT * min(1, SHORT_QUESTION_TERMS / len(concepts)) ** 2
        return shares * np.float32(present / (present + absent))


def _add_up(lists: list[tuple[Weighted, float]], size: int) -> Floats:
    scores = np.zeros(size, np.float32)
    for (owners, gains), weight in lists:
        np.add.at(scores, owners, gains if weight == 1 else gains * np.float32(weight))
    return scores


def _best(scores: Floats, count: int) -> Ints:
    """The numbers of the highest scores, in order of number. Ties go to the lower number."""
    # Cutting the long tail first is much cheaper than partitioning all of it.
    found = np.flatnonzero(scores > scores.max(initial=0) / 4).astype(np.int32)
    if len(found) > count:
        least = np.partition(scores[found], -count)[-count]
        found = found[scores[found] >= least]
        found = np.sort(found[np.argsort(-scores[found], kind="stable")[:count]])
    return found


def _has(ordered: Ints, wanted: Ints) -> Mask:
    return ordered.take(ordered.searchsorted(wanted), mode="clip") == wanted  # type: ignore[no-any-return]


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
