"""Walks C1 and C2: who owns, inherits and overrides what."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from opora.layers.search.index import SearchIndex

CALLABLE_KINDS = frozenset({"function", "method", "constructor", "procedure", "property"})
VALUE_KINDS = frozenset({"variable", "constant", "attribute", "field"})


class Graph:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        # One field costs far less than a whole record, and most namesakes are never cited.
        self.name_of: Callable[[int], str] = index.symbols.reader("name")
        self.kind_of: Callable[[int], str] = index.symbols.reader("kind")
        self.file_of: Callable[[int], int] = index.symbols.reader("file")
        self.parent_of: Callable[[int], int] = index.symbols.reader("parent")
        self._role: Callable[[int], str] = index.files.reader("role")
        self.lineage = lru_cache(1 << 14)(self._lineage)
        self.family = lru_cache(1 << 13)(self._family)
        self.targets = lru_cache(1 << 15)(self._targets)
        self.overriders = lru_cache(1 << 15)(self._overriders)

    def role_of(self, symbol: int) -> str:
        """That of its file."""
        return self._role(self.file_of(symbol))

    def owners(self, symbol: int) -> Iterator[int]:
        while (symbol := self.parent_of(symbol)) >= 0:
            yield symbol

    def is_local(self, symbol: int) -> bool:
        return not CALLABLE_KINDS.isdisjoint(map(self.kind_of, self.owners(symbol)))

    def is_member(self, symbol: int) -> bool:
        parent = self.parent_of(symbol)
        return parent >= 0 and self.kind_of(parent) != "module"

    def _family(self, chosen: tuple[int, ...], namesakes: tuple[int, ...]) -> tuple[int, ...]:
        """The chosen, with those namesakes that are the same to a caller: overloads, overrides."""
        record, files = self._index.symbol, set(map(self.file_of, chosen))
        places = {(record(symbol).file, record(symbol).qualified_name) for symbol in chosen}
        relatives = [
            other
            for other in namesakes
            if (
                self.file_of(other) in files
                and (record(other).file, record(other).qualified_name) in places
            )
            or not set(chosen).isdisjoint(self.lineage(other, "overrides"))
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
