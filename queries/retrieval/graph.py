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
        rows = index.relations_from[symbol]
        rows = rows[index.relations.column("target")[rows] >= 0]
        relations = [index.relations[row] for row in rows.tolist()]
        for kind in ("calls", "references"):
            for relation in relations:
                if relation.kind == kind and (kind == "calls" or self._runs(relation.target)):
                    hop = Hop(symbol, relation.target, kind, relation.file, relation.line)
                    hops.setdefault(relation.target, hop)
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

    def shortest_path(self, starts: Iterable[int], ends: set[int], max_hops: int) -> list[Hop]:
        came_by: dict[int, Hop | None] = dict.fromkeys(starts)
        frontier = list(came_by)
        for _ in range(max_hops):
            reached = []
            for hop in (hop for symbol in frontier for hop in self.onward(symbol)):
                if hop.target in ends:
                    return _retrace(hop, came_by)
                if hop.target not in came_by and len(came_by) < MAX_VISITED:
                    came_by[hop.target] = hop
                    reached.append(hop.target)
            frontier = reached
        return []

    def call_tree(self, starts: list[int], limit: int, max_hops: int) -> list[Hop]:
        """The calls nearest to the start, in the order in which they would run."""
        children: dict[int, list[Hop]] = {start: [] for start in starts}
        queue = [(start, 0) for start in starts]
        for symbol, depth in queue:
            for hop in self.onward(symbol) if depth < max_hops else ():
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


def _retrace(last: Hop, came_by: dict[int, Hop | None]) -> list[Hop]:
    path = [last]
    while (earlier := came_by[path[-1].source]) is not None:
        path.append(earlier)
    return path[::-1]
