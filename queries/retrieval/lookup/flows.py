"""Follows control through C2: from one symbol to another, or outward from one."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from opora.layers.core.words import fold, split_identifier
from opora.layers.search.index import SearchIndex
from opora.queries.retrieval.lookup.graph import CALLABLE_KINDS, Graph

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
    conditions: int = 0  # the branches, loops and early returns that it depends on


class FlowFinder:
    def __init__(self, index: SearchIndex, graph: Graph) -> None:
        self._index, self._graph = index, graph
        self._line_of = index.symbols.reader("line")
        self._called = index.relations.reader("name")
        self._link = tuple(map(index.relations.reader, ("kind", "target", "line", "conditions")))
        self.onward = lru_cache(1 << 15)(self._onward)
        self._namesakes = lru_cache(1 << 14)(self._find_namesakes)
        self._resolved = _PathSearch(self.onward)
        self._by_name = _PathSearch(self._onward_by_name)

    def _onward(self, symbol: int) -> tuple[Hop, ...]:
        """Where control may go from a symbol: calls in their order, then less certain hops."""
        file = self._graph.file_of(symbol)
        hops: dict[int, Hop] = {}
        passed: list[Hop] = []
        for kind, target, line, conditions in self._links_from(symbol):
            if target < 0:
                continue
            if kind == "calls":
                # Of several calls, the one to cite is the one that is surest to run.
                if target not in hops or conditions < hops[target].conditions:
                    hops[target] = Hop(symbol, target, kind, file, line, conditions)
            elif kind == "references" and self._runs(target):
                # A function that is passed along will be called by someone.
                passed.append(Hop(symbol, target, kind, file, line))
        for hop in (*passed, *self._implied(symbol)):
            hops.setdefault(hop.target, hop)
        hops.pop(symbol, None)
        return tuple(hops.values())

    def _links_from(self, symbol: int) -> Iterator[tuple[str, int, int, int]]:
        rows = self._index.relations_from[symbol].tolist()
        return zip(*[map(read, rows) for read in self._link], strict=True)

    def _implied(self, symbol: int) -> list[Hop]:
        """To a function's inner functions and overrides, or to a class's constructors."""
        if self._runs(symbol):
            inner = list(filter(self._runs, self._index.members[symbol].tolist()))
            targets_by_kind: dict[str, Sequence[int]] = {
                "defines": inner,
                "overrides": self._graph.overriders(symbol),
            }
        else:
            targets_by_kind = {"defines": self._constructors(symbol)}
        return [
            Hop(symbol, target, kind, self._graph.file_of(target), self._line_of(target))
            for kind, targets in targets_by_kind.items()
            for target in targets
            # A test's stand-in is no step in the flow of the code that it tests.
            if self._graph.role_of(target) != "test" or self._graph.role_of(symbol) == "test"
        ]

    def _runs(self, symbol: int) -> bool:
        return self._graph.kind_of(symbol) in CALLABLE_KINDS

    def _constructors(self, symbol: int) -> list[int]:
        for owner in self._graph.lineage(symbol, "inherits"):
            if found := list(filter(self._constructs, self._index.members[owner].tolist())):
                return found
        return []

    def _constructs(self, symbol: int) -> bool:
        return (
            self._graph.kind_of(symbol) == "constructor"
            or self._graph.name_of(symbol) in _CONSTRUCTORS
        )

    def _onward_by_name(self, symbol: int) -> tuple[Hop, ...]:
        """Also the methods called on an unknown object, as hooks are, whose names are telling."""
        rows = self._index.relations_from[symbol].tolist()
        guesses = [
            Hop(symbol, guess, "by_name", self._graph.file_of(symbol), line, conditions)
            for row, (kind, target, line, conditions) in zip(
                rows, self._links_from(symbol), strict=True
            )
            if target < 0 and kind == "calls"
            for guess in self._namesakes(self._called(row))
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
            if self._runs(symbol) and self._graph.role_of(symbol) == "source"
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
        return [hop for start in starts for hop in _below(start, children)]


def _below(symbol: int, children: dict[int, list[Hop]]) -> Iterator[Hop]:
    # A nested function that calls itself is a reference cycle, and workers never collect those.
    for hop in children[symbol]:
        yield hop
        yield from _below(hop.target, children)


class _PathSearch:
    """Breadth first, a whole ring of symbols at a time."""

    def __init__(self, onward: Callable[[int], tuple[Hop, ...]]) -> None:
        self._onward = onward
        self._successors = lru_cache(1 << 16)(self._find_successors)

    def _find_successors(self, symbol: int) -> frozenset[int]:
        return frozenset([hop.target for hop in self._onward(symbol)])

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
        """Of the equally short paths, the one that is surest to run, and not an error's."""
        onwards: dict[int, list[Hop]] = {arrival: [] for arrival in arrivals}
        for ring in reversed(rings):
            onwards = {
                source: min(
                    (
                        [hop, *onwards[hop.target]]
                        for hop in self._onward(source)
                        if hop.target in onwards
                    ),
                    key=_plainness,
                )
                for source in ring
                if not self._successors(source).isdisjoint(onwards)
            }
        return min(onwards.values(), key=_plainness)


def _plainness(path: list[Hop]) -> tuple[int, int, list[Hop]]:
    """Least first: the hops that are no calls, then the conditions on the way."""
    return sum(hop.kind != "calls" for hop in path), sum(hop.conditions for hop in path), path
