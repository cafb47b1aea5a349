"""Measures how fully a question spells out a definition's name in plain words.

"The class that proxies a mutable value" has all of `MutableProxy`, and half of
`ReadOnlyMutableProxy`. BM25 sees the same two words in both.
"""

from collections.abc import Sequence
from functools import lru_cache

from opora.layers.core.words import piece_terms
from opora.layers.search.index import SearchIndex
from opora.queries.retrieval.rank.concepts import Concept

# Added to a name's length, so that a name of one word is less of a find than a name of three.
_CHANCE_WORDS = 0.5
# Every test has it, and no question has to.
_UNSPOKEN = frozenset({"test"})


class Descriptions:
    def __init__(self, index: SearchIndex) -> None:
        self._holders = index.passages.reader("symbol")
        self._name, self._kind, self._parent = map(index.symbols.reader, ("name", "kind", "parent"))
        self._words = lru_cache(1 << 16)(self._name_words)

    def shares(self, concepts: Sequence[Concept], passages: Sequence[int]) -> list[float]:
        """For each passage, the share of its definition's name that the concepts say."""
        said = {term for concept in concepts for form in concept.forms for term in form}
        names = map(self._words, map(self._holders, passages))
        return [len(words & said) / (len(words) + _CHANCE_WORDS) for words in names]

    def _name_words(self, symbol: int) -> frozenset[str]:
        """Of its own name, and of the names of the definitions around it."""
        if symbol < 0 or self._kind(symbol) == "module":
            return frozenset()
        return self._words(self._parent(symbol)).union(piece_terms(self._name(symbol))) - _UNSPOKEN
