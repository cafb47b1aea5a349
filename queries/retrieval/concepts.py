"""Turns the words of a question into postings: one list for a word and its stand-ins."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from opora.layers.search.index import Postings, SearchIndex
from opora.layers.search.store import Floats, Ints, run_starts
from opora.layers.search.words import fold, piece_terms, split_identifier, stem, whole_terms
from opora.queries.contracts.routing import Term
from opora.queries.retrieval.spelling import Speller

# How far each stand-in is trusted, beside the word as the question wrote it.
SYNONYM_TRUST = 0.7
RESPELLING_TRUST = 0.6
LATER_TRUST = 0.75  # of each translation, beside the one before it
LEAST_TRUST = 0.6
# What an everyday word, a piece or a pair is worth in the ranking, beside a distinctive word.
EVERYDAY_WEIGHT = 0.7
# A word that names a topic recurs in the files that have it; one that is only phrasing does not.
# Its worth is its passages per file, beside the usual number, to this power.
RECURRENCE_POWER = 0.5
_USUAL_RECURRENCE = 2
# A term vouches for a passage in full from this BM25F weight. One use in a long text falls short.
FULL_STRENGTH = 0.55
_ANY_STRENGTH = 0.01
# Among shorter words, one slip makes another real word.
_MIN_RESPELT_CHARS = 6
# The order of a phrase's words is checked in so many passages, by reading them.
_MAX_PHRASE_READS = 30

Form = tuple[str, ...]  # the terms of one way to say something


class Matches(NamedTuple):
    owners: Ints  # passages or files, in order
    gains: Floats  # towards the rank of each
    credits: Floats  # towards its coverage, 0 to 1


class Concept(NamedTuple):
    word: str
    forms: tuple[Form, ...]
    passages: Matches
    files: Matches
    rarity: float  # its inverse document frequency; the highest there is, if it is absent
    distinctive: bool = True
    # Written as code. It is no accident wherever it stands, however long the text around it.
    is_name: bool = False
    # A Russian word that the repository has only in English.
    is_translated: bool = False

    @property
    def is_absent(self) -> bool:
        return not len(self.passages.owners)


class _Found(NamedTuple):
    owners: Ints
    weights: Floats


_NOWHERE = _Found(np.empty(0, np.int32), np.empty(0, np.float32))
_NO_MATCHES = Matches(*_NOWHERE, _NOWHERE.weights)
_NO_POINTER = Concept("", (), _NO_MATCHES, _NO_MATCHES, 0, distinctive=False)


class Lexicon:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._speller = Speller(index.vocabulary)
        self._files: Ints = index.passages.column("file")
        self._file_count = len(run_starts(self._files))
        self.highest_rarity = _rarity(0, len(self._files))
        self._number = lru_cache(1 << 16)(index.vocabulary.find)
        self._concept = lru_cache(1 << 13)(self._build)
        self._pair = lru_cache(1 << 15)(self._run_together)
        self._phrase = lru_cache(1 << 12)(self._find_phrase)

    def concepts(self, terms: Sequence[Term]) -> list[Concept]:
        """The terms' concepts, then those of their pieces and of neighbours run together."""
        said = [self._concept(t.word, t.distinctive, t.alternatives, t.spellings) for t in terms]
        pieces = [
            self._concept(piece, False)._replace(word="")
            for term in terms
            if len(split := split_identifier(term.word)) > 1
            for piece in split
        ]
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

    def passages_with(self, text: str) -> Ints:
        """The passages that have every word of the text."""
        return self._together(self._index.passage_postings, tuple(whole_terms(text))).owners

    def _run_together(self, first: tuple[str, ...], second: tuple[str, ...]) -> Concept | None:
        # Russian puts the owner last: "загрузка файлов" is a file upload.
        is_russian = not (first[0] + second[0]).isascii()
        for left, right in ((a, b) for a in first for b in second if a.isascii() == b.isascii()):
            for joined in (left + right, right + left) if is_russian else (left + right,):
                if joined.isalpha() and self._number(stem(joined)) is not None:
                    return self._concept(joined, False)._replace(word="")
        return None

    def _build(
        self,
        word: str,
        distinctive: bool,
        alternatives: tuple[str, ...] = (),
        spellings: tuple[str, ...] = (),
    ) -> Concept:
        trusts = _trusted_forms(word, alternatives, spellings)
        # The glossary's words are spelt right. Any other may be mistyped, or a guess.
        if distinctive and not alternatives and not any(map(self._is_known, trusts)):
            trust = 1 if spellings else RESPELLING_TRUST
            trusts |= dict.fromkeys(self._respelt(list(trusts)), trust)
        if distinctive and not word.isascii() and not alternatives:
            trusts |= {form: LATER_TRUST for form in self._named_beside(word) if form not in trusts}
        found = [self._find(form) for form in trusts]
        is_name = word.isupper() or (" " not in word and len(split_identifier(word)) > 1)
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

    def _named_beside(self, word: str) -> list[Form]:
        """What the code calls a Russian word: the rarest word in the names that it describes."""
        index, term = self._index, stem(word)
        holders = index.passages.column("symbol")[self.passages_with(word)[:_MAX_PHRASE_READS]]
        records = [index.symbol(symbol) for symbol in holders.tolist() if symbol >= 0]
        described = [r.name for r in records if term in fold(r.summary) and r.kind != "module"]
        votes = Counter(
            piece for name in described for piece in piece_terms(name) if piece.isascii()
        )
        numbers = {p: number for p in votes if (number := self._number(p)) is not None}
        ranked = sorted(
            numbers, key=lambda p: (-votes[p], index.passage_postings.count(numbers[p]), p)
        )
        return [(piece,) for piece in ranked[:1]]

    def _is_known(self, form: Form) -> bool:
        return all(self._number(term) is not None for term in form)

    def _respelt(self, forms: list[Form]) -> list[Form]:
        terms = [form[0] for form in forms if len(form) == 1 and len(form[0]) >= _MIN_RESPELT_CHARS]
        return [(near,) for term in terms[:4] for near in self._speller.near(term, 1)]

    def _find(self, form: Form) -> tuple[_Found, _Found]:
        """Where a form is, by passage and by file."""
        if len(form) > 1:
            return self._phrase(form)
        index = self._index
        return self._together(index.passage_postings, form), self._together(
            index.file_postings, form
        )

    def _find_phrase(self, form: Form) -> tuple[_Found, _Found]:
        """Its words must stand side by side: "place order" is not any order in any place."""
        index = self._index
        owners, weights = self._together(index.passage_postings, form)
        stems = [re.escape(term.removesuffix("i")) for term in form]
        has_phrase = re.compile(
            r"\w{0,6}?[\W_]{0,9}(?:(?:an?|the|of|to)[\W_]*)?".join(stems), re.I
        ).search
        strongest = np.sort(np.argsort(-weights, kind="stable")[:_MAX_PHRASE_READS])
        kept = [at for at in strongest.tolist() if has_phrase(index.passage_text(int(owners[at])))]
        in_files = self._together(index.file_postings, form)
        has_one = np.isin(in_files.owners, self._files[owners[kept]])
        return (
            _Found(owners[kept], weights[kept]),
            _Found(in_files.owners[has_one], in_files.weights[has_one]),
        )

    def _together(self, postings: Postings, form: Form) -> _Found:
        """Where all of a form's terms are, with the weight of the weakest."""
        numbers = [number for term in form if (number := self._number(term)) is not None]
        if not form or len(numbers) < len(form):
            return _NOWHERE
        rarest, *others = sorted(set(numbers), key=lambda number: (postings.count(number), number))
        owners, weights = postings.weighted(rarest)
        for their_owners, their_weights in map(postings.weighted, others):
            at = their_owners.searchsorted(owners)
            is_shared = their_owners.take(at, mode="clip") == owners
            owners = owners[is_shared]
            weights = np.minimum(weights[is_shared], their_weights[at[is_shared]])
        return _Found(owners, weights)


def _trusted_forms(
    word: str, alternatives: tuple[str, ...], spellings: tuple[str, ...]
) -> dict[Form, float]:
    if word.isascii():
        others = [(other, SYNONYM_TRUST) for other in alternatives]
    else:
        others = [(a, max(LATER_TRUST**n, LEAST_TRUST)) for n, a in enumerate(alternatives)]
    trusts: dict[Form, float] = {}
    for text, trust in ((word, 1), *others, *((spelling, 1) for spelling in spellings)):
        terms = tuple(whole_terms(text))
        # A phrase may be written as separate words, or as one.
        joined = [(stem("".join(split_identifier(text))),)] if len(terms) > 1 else []
        for form in (terms, *joined) if terms else ():
            trusts.setdefault(form, trust)
    return trusts


def _merge(found: list[_Found], trusts: list[float], full_strength: float, size: int) -> Matches:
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
