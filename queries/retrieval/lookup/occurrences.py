"""Finds where a word or a phrase stands, by passage and by file."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from opora.layers.core.words import whole_terms
from opora.layers.search.index import Postings, SearchIndex
from opora.layers.search.store import Floats, Ints

Form = tuple[str, ...]  # the terms of one way to say something

# The order of a phrase's words is checked in so many passages, by reading them.
_MAX_PHRASE_READS = 30
_BETWEEN_WORDS = r"\w{0,6}?[\W_]{0,9}(?:(?:an?|the|of|to)[\W_]*)?"


class Found(NamedTuple):
    owners: Ints  # passages or files, in order
    weights: Floats  # of BM25F


NOWHERE = Found(np.empty(0, np.int32), np.empty(0, np.float32))


class Occurrences:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.number = lru_cache(1 << 16)(index.vocabulary.find)
        self._phrase = lru_cache(1 << 12)(self._find_phrase)

    def are_known(self, form: Form) -> bool:
        """Whether each of its terms is somewhere."""
        return None not in map(self.number, form)

    def passages_with(self, text: str) -> Ints:
        """The passages that have every word of the text."""
        return self._together(self._index.passage_postings, tuple(whole_terms(text))).owners

    def find(self, form: Form) -> tuple[Found, Found]:
        """Its passages and its files."""
        if len(form) > 1:
            return self._phrase(form)
        if (term := self.number(form[0])) is None:
            return NOWHERE, NOWHERE
        passages, files = self._index.passage_postings, self._index.file_postings
        return Found(*passages.weighted(term)), Found(*files.weighted(term))

    def _find_phrase(self, form: Form) -> tuple[Found, Found]:
        """Its words must stand side by side: "place order" is not any order in any place."""
        index = self._index
        owners, weights = self._together(index.passage_postings, form)
        if not len(owners):
            return NOWHERE, NOWHERE
        stems = [re.escape(term.removesuffix("i")) for term in form]
        has_phrase = re.compile(_BETWEEN_WORDS.join(stems), re.IGNORECASE).search
        strongest = np.sort(np.argsort(-weights, kind="stable")[:_MAX_PHRASE_READS])
        kept = [at for at in strongest.tolist() if has_phrase(index.passage_text(int(owners[at])))]
        in_files = self._together(index.file_postings, form)
        has_one = np.isin(in_files.owners, index.passages.column("file")[owners[kept]])
        return (
            Found(owners[kept], weights[kept]),
            Found(in_files.owners[has_one], in_files.weights[has_one]),
        )

    def _together(self, postings: Postings, form: Form) -> Found:
        """Where all of a form's terms are, with the weight of the weakest."""
        numbers = [number for term in form if (number := self.number(term)) is not None]
        if not form or len(numbers) < len(form):
            return NOWHERE
        rarest, *others = sorted(set(numbers), key=lambda number: (postings.count(number), number))
        owners, weights = postings.weighted(rarest)
        for their_owners, their_weights in map(postings.weighted, others):
            at = their_owners.searchsorted(owners)
            is_shared = their_owners.take(at, mode="clip") == owners
            owners = owners[is_shared]
            weights = np.minimum(weights[is_shared], their_weights[at[is_shared]])
        return Found(owners, weights)
