"""Walks C1 and C2: who owns, inherits, overrides and calls what."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from opora.layers.search.index import SearchIndex

CALLABLE_KINDS = frozenset({"function", "method", "constructor", "procedure", "property"})
VALUE_KINDS = frozenset({"variable", "constant", "attribute", "field"})
_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__", "constructor", "initialize"})
# A search that has seen this many symbols has left the neighbourhood of any readable flow.
MAX_VISITED = 4_000


class Hop(NamedTuple):
    source: int
    target: int
    kind: str
    file: int
    line: int


class Graph:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.lineage = lru_cache(1 << 14)(self._lineage)
        self.family = lru_cache(1 << 13)(self._family)
        self._successors = lru_cache(1 << 16)(self._find_successors)
        self.targets = lru_cache(1 << 15)(self._targets)
        self.overriders = lru_cache(1 << 15)(self._overriders)
        self.onward = lru_cache(1 << 15)(self._onward)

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

    def _onward(self, symbol: int) -> tuple[Hop, ...]:
        """Where control may go from a symbol: calls in their order, then less certain ways."""
        index, record = self._index, self._index.symbol(symbol)
        hops: dict[int, Hop] = {}
        column = index.relations.column
        rows = index.relations_from[symbol]
        rows = rows[column("target")[rows] >= 0]
        for kind in ("calls", "references") if len(rows) else ():
            own = index.relations.having("kind", (kind,), rows)
            sites = zip(column("target")[own].tolist(), column("line")[own].tolist(), strict=True)
            for target, line in sites:
                # A function that is passed along will be called by someone.
                if target not in hops and (kind == "calls" or self._runs(target)):
                    hops[target] = Hop(symbol, target, kind, record.file, line)
        inner = [(member, "defines") for member in self._run_with(symbol)]
        overriders = self.overriders(symbol) if record.kind in CALLABLE_KINDS else ()
        for target, kind in inner + [(overrider, "overrides") for overrider in overriders]:
            place = index.symbol(target)
            # A test's stand-in is no step in the flow of the code that it tests.
            if index.file(place.file).role != "test" or index.file(record.file).role == "test":
                hops.setdefault(target, Hop(symbol, target, kind, place.file, place.line))
        hops.pop(symbol, None)
        return tuple(hops.values())

    def _runs(self, symbol: int) -> bool:
        return self._index.symbol(symbol).kind in CALLABLE_KINDS

    def _run_with(self, symbol: int) -> list[int]:
        """A function's inner functions, or a class's constructors."""
        index = self._index
        if self._runs(symbol):
            return [member for member in index.members[symbol].tolist() if self._runs(member)]
        for owner in self.lineage(symbol, "inherits"):
            members = index.members[owner].tolist()
            if found := [m for m in members if self._constructs(m)]:
                return found
        return []

    def _constructs(self, symbol: int) -> bool:
        record = self._index.symbol(symbol)
        return record.kind == "constructor" or record.name in _CONSTRUCTORS

    def _find_successors(self, symbol: int) -> frozenset[int]:
        return frozenset(hop.target for hop in self.onward(symbol))

    def shortest_path(self, starts: Iterable[int], ends: set[int], max_hops: int) -> list[Hop]:
        rings = [set(starts)]
        seen = set(rings[0])
        while rings[-1] and len(rings) <= max_hops and len(seen) < MAX_VISITED:
            reached = set().union(*map(self._successors, rings[-1])) - seen
            if arrivals := reached & ends:
                return self._retrace(rings, arrivals)
            seen |= reached
            rings.append(reached)
        return []

    def _retrace(self, rings: list[set[int]], arrivals: set[int]) -> list[Hop]:
        path: list[Hop] = []
        for ring in reversed(rings):
            sources = [s for s in ring if not arrivals.isdisjoint(self._successors(s))]
            hops = [hop for s in sources for hop in self.onward(s) if hop.target in arrivals]
            path.append(min(hops, key=lambda hop: (hop.kind != "calls", hop)))
            arrivals = {path[-1].source}
        return path[::-1]

    def call_tree(
        self, starts: list[int], limit: int, max_hops: int, lines: range | None = None
    ) -> list[Hop]:
        """The calls nearest to the start, or to some lines of it, in the order they would run."""
        children: dict[int, list[Hop]] = {start: [] for start in starts}
        queue = [(start, 0) for start in starts]
        for symbol, depth in queue:
            for hop in self.onward(symbol) if depth < max_hops else ():
                if lines and not depth and hop.line not in lines:
                    continue
                if hop.target not in children and len(children) < limit + len(starts):
                    children[symbol].append(hop)
                    children[hop.target] = []
                    queue.append((hop.target, depth + 1))
            if len(children) >= limit + len(starts):
                break

        def below(symbol: int) -> Iterator[Hop]:
            for hop in children[symbol]:
                yield hop
                yield from below(hop.target)

        return [hop for start in starts for hop in below(start)]
