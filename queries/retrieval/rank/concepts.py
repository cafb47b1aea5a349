"""Turns the words of a question into postings: one list for a word and its stand-ins."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from opora.layers.core.words import split_identifier, stem
from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Floats, Ints, run_starts
from opora.queries.contracts.routing import Term
from opora.queries.retrieval.lookup.occurrences import NOWHERE, Form, Found, Occurrences
from opora.queries.retrieval.rank.forms import FormFinder

# What an everyday word, a piece or a pair is worth in the ranking, beside a distinctive word.
EVERYDAY_WEIGHT = 0.7
# A word that names a topic recurs in the files that have it; one that is only phrasing does not.
# Its worth is its passages per file, beside the usual number, to this power.
RECURRENCE_POWER = 0.5
_USUAL_RECURRENCE = 2
# A term vouches for a passage in full from this BM25F weight. One use in a long text falls short.
FULL_STRENGTH = 0.55
_ANY_STRENGTH = 0.01


class Matches(NamedTuple):
    owners: Ints  # passages or files, in order
    gains: Floats  # towards the rank of each
    credits: Floats  # towards its coverage, 0 to 1


# Equal only to itself, so that what is worked out from it can be cached.
@dataclass(frozen=True, eq=False)
class Concept:
    word: str  # empty if it only helps to rank
    forms: tuple[Form, ...]
    passages: Matches
    files: Matches
    rarity: float  # its inverse document frequency; the highest there is, if it is absent
    distinctive: bool = True
    # Written as code. It is no accident wherever it stands, however long the text around it.
    is_name: bool = False
    # A Russian word that the repository has only in English.
    is_translated: bool = False

    @cached_property
    def is_absent(self) -> bool:
        return not len(self.passages.owners)

    @cached_property
    def spread(self) -> float:
        """How many passages have it, each counted by its credit."""
        return float(self.passages.credits.sum())


_NO_MATCHES = Matches(*NOWHERE, NOWHERE.weights)
_NO_POINTER = Concept("", (), _NO_MATCHES, _NO_MATCHES, 0, distinctive=False)


class Lexicon:
    def __init__(self, index: SearchIndex, occurrences: Occurrences) -> None:
        self._occurrences, self._forms = occurrences, FormFinder(index, occurrences)
        self._files: Ints = index.passages.column("file")
        self._file_count = len(run_starts(self._files))
        self.highest_rarity = _rarity(0, len(self._files))
        self._concept = lru_cache(1 << 13)(self._build)
        self._helper = lru_cache(1 << 13)(self._build_helper)
        self._pieces = lru_cache(1 << 13)(self._split)
        self._pair = lru_cache(1 << 15)(self._run_together)

    def concepts(self, terms: Sequence[Term]) -> list[Concept]:
        """The terms' concepts, then those of their pieces and of neighbours run together."""
        said = [self._concept(t.word, t.distinctive, t.alternatives, t.spellings) for t in terms]
        pieces = [piece for term in terms for piece in self._pieces(term.word)]
        pairs = [
            pair
            for a, b in pairwise(terms)
            if (a.distinctive or b.distinctive)
            and (pair := self._pair((a.word, *a.alternatives[:2]), (b.word, *b.alternatives[:2])))
        ]
        distinct: dict[Form, Concept] = {}
        for concept in (*said, *pieces, *pairs):
            if concept.forms:
                distinct.setdefault(concept.forms[0], concept)
        return list(distinct.values())

    def pointer(self, passages: Sequence[int], weight: float) -> Concept:
        """A concept that only these passages have. It helps to rank, and need not be covered."""
        if not passages:
            return _NO_POINTER
        owners = np.array(sorted(set(passages)), np.int32)
        rarity = _rarity(len(owners), len(self._files))
        ones = np.ones(len(owners), np.float32)
        gains = ones * np.float32(rarity * weight)
        files = np.array(sorted(set(self._files.take(owners).tolist())), np.int32)
        in_files = Matches(files, gains[: len(files)], ones[: len(files)])
        return Concept("", (), Matches(owners, gains, ones), in_files, rarity, distinctive=False)

    def _build_helper(self, word: str) -> Concept:
        return replace(self._concept(word, False), word="")

    def _split(self, word: str) -> list[Concept]:
        pieces = split_identifier(word)
        return list(map(self._helper, pieces)) if len(pieces) > 1 else []

    def _run_together(self, first: tuple[str, ...], second: tuple[str, ...]) -> Concept | None:
        # Russian puts the owner last: "загрузка файлов" is a file upload.
        is_russian = not (first[0] + second[0]).isascii()
        for left, right in ((a, b) for a in first for b in second if a.isascii() == b.isascii()):
            for joined in (left + right, right + left) if is_russian else (left + right,):
                if joined.isalpha() and self._occurrences.number(stem(joined)) is not None:
                    return self._helper(joined)
        return None

    def _build(
        self,
        word: str,
        distinctive: bool,
        alternatives: tuple[str, ...] = (),
        spellings: tuple[str, ...] = (),
    ) -> Concept:
        trusts = self._forms.forms(word, distinctive, alternatives, spellings)
        found = list(map(self._occurrences.find, trusts))
        is_name = word.isupper() or (" " not in word and len(split_identifier(word)) > 1)
        # A name or a whole phrase counts in full from one use.
        full = _ANY_STRENGTH if is_name or " " in word else FULL_STRENGTH
        weights = list(trusts.values())
        passages = _merge(
            [in_passages for in_passages, _ in found], weights, full, len(self._files)
        )
        files = _merge([in_files for _, in_files in found], weights, full, self._file_count)
        rarity = _rarity(len(passages.owners), len(self._files))
        weight = (1 if distinctive else EVERYDAY_WEIGHT) * _topicality(passages, files)
        for matches in (passages, files):
            np.multiply(matches.gains, weight, out=matches.gains)
        is_translated = not (word.isascii() or any(len(own.owners) for own, _ in found[:1]))
        forms = tuple(trusts)
        return Concept(word, forms, passages, files, rarity, distinctive, is_name, is_translated)


def _merge(found: list[Found], trusts: list[float], full_strength: float, size: int) -> Matches:
    """Every owner of any form, with the best that a form does for it."""
    present = [(each, trust) for each, trust in zip(found, trusts, strict=True) if len(each.owners)]
    if not present:
        return _NO_MATCHES
    # No stand-in counts as rarer than the first form that is there, or an odd one would take over.
    leading = _rarity(len(present[0][0].owners), size)
    return _strongest(
        Matches(
            owners,
            weights * np.float32(trust * min(_rarity(len(owners), size), leading)),
            np.minimum(weights * np.float32(trust / full_strength), np.float32(trust)),
        )
        for (owners, weights), trust in present
    )


def _strongest(lists: Iterable[Matches]) -> Matches:
    first, *others = lists
    if not others:
        return first
    owners, gains, credits = map(np.concatenate, zip(first, *others, strict=True))
    order = np.argsort(owners, kind="stable")
    owners = owners[order]
    firsts = run_starts(owners)
    best = np.maximum.reduceat
    return Matches(owners[firsts], best(gains[order], firsts), best(credits[order], firsts))


def _topicality(passages: Matches, files: Matches) -> float:
    recurrence = (len(passages.owners) + 1) / (len(files.owners) + 1)
    return math.pow(recurrence / _USUAL_RECURRENCE, RECURRENCE_POWER)


def _rarity(having: int, size: int) -> float:
    return math.log(1 + (size - having + 0.5) / (having + 0.5))
