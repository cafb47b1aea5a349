"""Finds the definitions that go by a name, plain or qualified."""

import re
from functools import lru_cache

from opora.layers.core.words import fold
from opora.layers.search.index import SearchIndex
from opora.queries.retrieval.lookup.graph import Graph
from opora.queries.retrieval.lookup.paths import is_subsequence
from opora.queries.retrieval.lookup.spelling import Speller, closest

_SEPARATOR = re.compile(r"::|->|[.#:/]")
_RECEIVERS = ("self", "cls", "this")
MAX_SUGGESTIONS = 3


def name_parts(asked: str) -> list[str]:
    """
    >>> name_parts("@self.Cart::total()")
    ['Cart', 'total']
    """
    parts = [part for part in _SEPARATOR.split(asked.partition("(")[0].strip("@ ")) if part]
    return parts[1:] if len(parts) > 1 and parts[0] in _RECEIVERS else parts or [asked]


class NameFinder:
    def __init__(self, index: SearchIndex, graph: Graph) -> None:
        self._index, self._graph = index, graph
        self._speller = Speller(index.symbols_by_name.keys)
        self.find = lru_cache(1 << 14)(self._find)
        self.named = lru_cache(1 << 14)(self._named)
        self.suggest = lru_cache(1 << 12)(self._suggest)

    def _named(self, name: str) -> tuple[int, ...]:
        """In any case of letters, the most used first."""
        symbols = self._index.symbols_by_name[fold(name)].tolist()
        return tuple(sorted(symbols, key=self._index.relations_to.count, reverse=True))

    def defines(self, asked: str) -> bool:
        """Whether something has exactly this name, capitals and all."""
        name = name_parts(asked)[-1]
        return any(self._graph.name_of(symbol) == name for symbol in self.find(asked)[:1])

    def is_package(self, name: str) -> bool:
        """Whether this is what the project, or a whole package of it, is called."""
        records = map(self._index.symbol, self.named(name))
        return any(r.kind == "module" and fold(r.qualified_name) == fold(name) for r in records)

    def _find(self, asked: str) -> tuple[int, ...]:
        *qualifiers, name = name_parts(asked)
        if not qualifiers:
            return self._same_case(name, self.named(name))
        owners = self.find(".".join(qualifiers))
        found = self._members_named(owners, name) or self._within(qualifiers, name)
        whole = ".".join((*qualifiers, name))
        found = tuple(s for s in found if self._index.symbol(s).qualified_name == whole) or found
        return self._same_case(name, found)

    def _same_case(self, name: str, symbols: tuple[int, ...]) -> tuple[int, ...]:
        exact = tuple(symbol for symbol in symbols if self._graph.name_of(symbol) == name)
        return exact or symbols

    def _members_named(self, owners: tuple[int, ...], name: str) -> tuple[int, ...]:
        """Each owner's member of that name: its own, or else the nearest one that it inherits."""
        namesakes = self._index.symbols_by_name[fold(name)]
        parents = self._index.symbols.column("parent")[namesakes]
        found: list[int] = []
        for owner in owners if len(namesakes) else ():
            for holder in self._graph.lineage(owner, "inherits"):
                if members := namesakes[parents == holder].tolist():
                    found += members
                    break
        return tuple(dict.fromkeys(found))

    def _within(self, qualifiers: list[str], name: str) -> tuple[int, ...]:
        """Namesakes with these qualifiers on the way to them. Packages re-export from deep down."""
        wanted = [fold(qualifier) for qualifier in qualifiers]
        found = []
        for symbol in self.named(name):
            record = self._index.symbol(symbol)
            folders = fold(self._index.paths[record.file]).split("/")[:-1]
            owners = _SEPARATOR.split(fold(record.qualified_name))[:-1]
            # A method is reached through its class, never straight from a package.
            is_reachable = owners[-1:] == wanted[-1:] or not self._graph.is_member(symbol)
            if is_reachable and is_subsequence(wanted, folders + owners):
                found.append(symbol)
        return tuple(found)

    def _suggest(self, asked: str) -> tuple[int, ...]:
        """What an unknown name may have been meant for, likeliest first."""
        *qualifiers, name = name_parts(asked)
        if not qualifiers:
            return tuple(self.named(near)[0] for near in self._speller.near(fold(name)))
        owners = self.find(".".join(qualifiers))
        if not owners:
            near_owners = self.suggest(".".join(qualifiers))
            return self._members_named(near_owners, name)[:MAX_SUGGESTIONS]
        members = {
            fold(self._graph.name_of(member)): member
            for owner in owners[:MAX_SUGGESTIONS]
            for holder in reversed(self._graph.lineage(owner, "inherits"))
            for member in self._index.members[holder].tolist()
        }
        return tuple(members[near] for near in closest(fold(name), list(members)))
