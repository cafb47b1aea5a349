"""Follows control through C2: from one symbol to another, or outward from one."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from opora.layers.search.index import SearchIndex
from opora.layers.search.words import fold, split_identifier
from opora.queries.retrieval.graph import CALLABLE_KINDS, Graph

_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__", "constructor", "initialize"})
# A search that has seen this many symbols has left the neighbourhood of any readable flow.
MAX_VISITED = 2_000
# Shorter names, such as `get_item`, belong to libraries' objects as often as to ours.
_TELLING_NAME_CHARS = 12


class Hop(NamedTuple):
    source: int
    target: int
    kind: str
    file: int
    line: int


class FlowFinder:
    def __init__(self, index: SearchIndex, graph: Graph) -> None:
        self._index, self._graph = index, graph
        self.onward = lru_cache(1 << 15)(self._onward)
        self._namesakes = lru_cache(1 << 14)(self._find_namesakes)
        self._resolved = _PathSearch(self.onward)
        self._by_name = _PathSearch(self._onward_by_name)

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
        overriders = self._graph.overriders(symbol) if record.kind in CALLABLE_KINDS else ()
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
        for owner in self._graph.lineage(symbol, "inherits"):
            members = index.members[owner].tolist()
            if found := [m for m in members if self._constructs(m)]:
                return found
        return []

    def _constructs(self, symbol: int) -> bool:
        record = self._index.symbol(symbol)
        return record.kind == "constructor" or record.name in _CONSTRUCTORS

    def _onward_by_name(self, symbol: int) -> tuple[Hop, ...]:
        """Also the methods called on an unknown object, as hooks are, whose names are telling."""
        index = self._index
        rows = index.relations.having("kind", ("calls",), index.relations_from[symbol])
        unresolved = rows[index.relations.column("target")[rows] < 0].tolist()
        guesses = [
            Hop(symbol, target, "by_name", call.file, call.line)
            for call in map(index.relations.__getitem__, unresolved)
            for target in self._namesakes(call.name)
        ]
        return (*self.onward(symbol), *guesses)

    def _find_namesakes(self, called: str) -> list[int]:
        index = self._index
        receiver, _, name = called.rpartition(".")
        if not receiver or len(name) < _TELLING_NAME_CHARS or len(split_identifier(name)) < 2:
            return []
        # A library's own function is none of ours, whatever it is called.
        for part in (name, receiver.rpartition(".")[2]):
            if len(index.relations.having("kind", ("imports",), index.unresolved_by_name[part])):
                return []
        return [
            symbol
            for symbol in index.symbols_by_name[fold(name)].tolist()
            if self._runs(symbol) and index.file(index.symbol(symbol).file).role == "source"
        ]

    def shortest_path(self, starts: Sequence[int], ends: set[int], max_hops: int) -> list[Hop]:
        """Through resolved calls; failing that, through calls known by their name alone."""
        if not ends:
            return []
        return self._resolved.search(starts, ends, max_hops) or self._by_name.search(
            starts, ends, max_hops
        )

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


class _PathSearch:
    """Breadth first, a whole ring of symbols at a time."""

    def __init__(self, onward: Callable[[int], tuple[Hop, ...]]) -> None:
        self._onward = onward
        self._successors = lru_cache(1 << 16)(self._find_successors)

    def _find_successors(self, symbol: int) -> frozenset[int]:
        return frozenset(hop.target for hop in self._onward(symbol))

    def search(self, starts: Sequence[int], ends: set[int], max_hops: int) -> list[Hop]:
        rings = [set(starts)]
        seen = set(starts)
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
            hops = [hop for s in sources for hop in self._onward(s) if hop.target in arrivals]
            path.append(min(hops, key=lambda hop: (hop.kind != "calls", hop)))
            arrivals = {path[-1].source}
        return path[::-1]
