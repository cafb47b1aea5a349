"""Walks C1 and C2: who owns, inherits and overrides what."""

from collections.abc import Iterator
from functools import lru_cache

from opora.layers.search.index import SearchIndex

CALLABLE_KINDS = frozenset({"function", "method", "constructor", "procedure", "property"})
VALUE_KINDS = frozenset({"variable", "constant", "attribute", "field"})


class Graph:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.lineage = lru_cache(1 << 14)(self._lineage)
        self.family = lru_cache(1 << 13)(self._family)
        self.targets = lru_cache(1 << 15)(self._targets)
        self.overriders = lru_cache(1 << 15)(self._overriders)

    def owners(self, symbol: int) -> Iterator[int]:
        while (symbol := self._index.symbol(symbol).parent) >= 0:
            yield symbol

    def is_local(self, symbol: int) -> bool:
        return any(
            self._index.symbol(owner).kind in CALLABLE_KINDS for owner in self.owners(symbol)
        )

    def is_member(self, symbol: int) -> bool:
        parent = self._index.symbol(symbol).parent
        return parent >= 0 and self._index.symbol(parent).kind != "module"

    def _family(self, chosen: tuple[int, ...], namesakes: tuple[int, ...]) -> tuple[int, ...]:
        """The chosen, with those namesakes that are the same to a caller: overloads, overrides."""
        record = self._index.symbol
        places = {(record(symbol).file, record(symbol).qualified_name) for symbol in chosen}
        relatives = [
            namesake
            for namesake in namesakes
            if (record(namesake).file, record(namesake).qualified_name) in places
            or any(base in chosen for base in self.lineage(namesake, "overrides"))
        ]
        return tuple(dict.fromkeys((*chosen, *relatives)))

    def with_members(self, symbol: int) -> list[int]:
        """A symbol and all that is defined inside it."""
        found = [symbol]
        for outer in found:
            found += self._index.members[outer].tolist()
        return found

    def _targets(self, symbol: int, kind: str) -> tuple[int, ...]:
        relations = self._index.relations
        rows = relations.having("kind", (kind,), self._index.relations_from[symbol])
        return tuple(dict.fromkeys(t for t in relations.column("target")[rows].tolist() if t >= 0))

    def _overriders(self, symbol: int) -> tuple[int, ...]:
        relations = self._index.relations
        rows = relations.having("kind", ("overrides",), self._index.relations_to[symbol])
        return tuple(relations.column("source")[rows].tolist())

    def _lineage(self, symbol: int, kind: str) -> tuple[int, ...]:
        """The symbol, then all that it inherits from or overrides, nearest first."""
        found = [symbol]
        for derived in found:
            found += [base for base in self.targets(derived, kind) if base not in found]
        return tuple(found)
