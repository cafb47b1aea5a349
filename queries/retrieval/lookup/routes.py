"""Matches a URL, or the words of a question, against the entrypoints of C3."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

import numpy as np

from opora.layers.core.words import whole_terms
from opora.layers.search.index import SearchIndex
from opora.layers.search.records import EntrypointRecord
from opora.layers.search.store import Ints
from opora.queries.retrieval.lookup.spelling import closest
from opora.queries.retrieval.lookup.titles import title_terms

_ORIGIN = re.compile(r"^(?:\w+://[^/]*|localhost(?::\d+)?)")
_PARAMETER = re.compile(
    r"\((?:[^()]|\([^()]*\))*\)[?*+]?|<[^>]*>|\{[^}]*\}|(?<=/):\w+\??|\*\w*"
    r"|(?<=/)\[+[^\]/]*\]+"
)
_ANY = "*"
_MIN_INNER_CHARS = 5
# How well a route fits a URL, best first.
EXACT, BY_PARAMETERS, BY_ENDING, BY_BEGINNING = 4, 3, 2, 1


def segments(route: str) -> tuple[str, ...]:
    """A route's or URL's pieces, with a star for each that holds a parameter.

    >>> segments("^orders/(?P<id>[0-9]+)/$") == segments("/orders/{id}") == ("orders", "*")
    True
    """
    plain = re.sub(r"[\\^$]|(?<=/)\?", "", _PARAMETER.sub(_ANY, route.lower()))
    return tuple(_ANY if _ANY in piece else piece for piece in plain.split("/") if piece.strip("…"))


class RouteFinder:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self.match = lru_cache(1 << 12)(self._match)
        self.with_term = lru_cache(1 << 12)(self._with_term)
        self.suggest = lru_cache(1 << 10)(self._suggest)

    @cached_property
    def records(self) -> list[EntrypointRecord]:
        entrypoints = self._index.entrypoints
        return [entrypoints[number] for number in range(len(entrypoints.column("line")))]

    @cached_property
    def passages(self) -> Ints:
        """For each entrypoint, the passage where its handler starts, or -1."""
        index = self._index
        places = [index.symbol(e.symbol) if e.symbol >= 0 else e for e in self.records]
        found = [index.passage_at(place.file, place.line) for place in places]
        return np.array([-1 if passage is None else passage for passage in found], np.int32)

    @cached_property
    def _shapes(self) -> dict[int, tuple[str, ...]]:
        return {n: segments(e.route) for n, e in enumerate(self.records) if e.kind == "http"}

    @cached_property
    def _by_segment(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for number, shape in self._shapes.items():
            for segment in dict.fromkeys(shape or [""]):
                found[segment].append(number)
        return found

    @cached_property
    def _by_term(self) -> dict[str, set[int]]:
        """The entrypoints with a term in their route, file's path, handler's name or summary."""
        found = defaultdict(set)
        for number, record in enumerate(self.records):
            texts = [record.route, record.framework, self._index.paths[record.file]]
            if record.symbol >= 0:
                handler = self._index.symbol(record.symbol)
                texts += [handler.qualified_name, handler.summary]
            for term in title_terms(*texts):
                found[term].add(number)
        return dict(found)

    def _with_term(self, term: str) -> set[int]:
        # Commands run their words together: createsuperuser.
        routes = enumerate(self._routes) if len(term) >= _MIN_INNER_CHARS else ()
        return self._by_term.get(term, set()) | {n for n, route in routes if term in route}

    @cached_property
    def _routes(self) -> list[str]:
        return [record.route.lower() if record.kind != "http" else "" for record in self.records]

    @cached_property
    def by_folder(self) -> dict[str, set[int]]:
        found = defaultdict(set)
        for number, record in enumerate(self.records):
            for term in whole_terms(self._index.paths[record.file].rpartition("/")[0]):
                found[term].add(number)
        return dict(found)

    def _match(self, url: str) -> dict[int, int]:
        """Each entrypoint that fits the URL, and how well."""
        asked = _asked_segments(url)
        # A route that is all parameters fits any URL, so one literal piece must agree.
        literals = [segment for segment in asked if segment != _ANY] or [_ANY if asked else ""]
        candidates = sorted({n for literal in literals for n in self._by_segment.get(literal, ())})
        fits = {n: _fit(asked, self._shapes[n], self.records[n]) for n in candidates}
        return {number: fit for number, fit in fits.items() if fit}

    def _suggest(self, url: str) -> list[int]:
        routes = {"/".join(shape): number for number, shape in reversed(self._shapes.items())}
        return [routes[near] for near in closest("/".join(_asked_segments(url)), list(routes))]


def _asked_segments(url: str) -> tuple[str, ...]:
    return segments(re.split(r"\?(?!P<)|#", _ORIGIN.sub("", url))[0])


def _fit(asked: tuple[str, ...], shape: tuple[str, ...], record: EntrypointRecord) -> int:
    if asked == shape:
        return EXACT
    if not asked or not shape:
        return 0
    takes_the_rest = shape[-1] == _ANY and re.search(r"<path:|:path\}|\*|\.\+", record.route)
    if _agree(asked[: len(shape)] if takes_the_rest else asked, shape):
        return BY_PARAMETERS
    # The question may leave out a prefix, or give one that the index could not work out.
    if shape[-len(asked) :] == asked or (
        not record.route_complete and _agree(asked[-len(shape) :], shape)
    ):
        return BY_ENDING
    return BY_BEGINNING if shape[: len(asked)] == asked else 0


def _agree(asked: tuple[str, ...], shape: tuple[str, ...]) -> bool:
    if len(asked) != len(shape):
        return False
    pairs = list(zip(asked, shape, strict=True))
    return all(own in (given, _ANY) for given, own in pairs) and any(a == b for a, b in pairs)
