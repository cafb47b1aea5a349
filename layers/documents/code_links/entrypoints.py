"""From a route or a command in a document to the entrypoints that serve it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.code.c1_symbol_catalog import C1
from opora.layers.core.reads import among, read
from opora.layers.documents.code_links.lookup import Definition, Lookup, Missing
from opora.layers.documents.repository import Repository
from opora.layers.documents.vocabulary import pattern

ANY = "*"

_PARAMETER = re.compile(r"\(\?P<\w+>[^)]*\)|<[^<>]*>|\{[^{}]*\}|\[+[^\]/]*\]+")
_RUNNER = re.compile(r"^(?:(?:uv|poetry|pipenv) run |sudo |python3? (?=manage)|\./)+")


class _Route(NamedTuple):
    segments: tuple[str, ...]
    method: str | None
    is_complete: bool
    handler: Definition


def _segments(route: str) -> tuple[str, ...]:
    """A route's parts, with every framework's way of writing a parameter made one."""
    parts = _PARAMETER.sub(ANY, route).replace("^", "").replace("$", "").split("/")
    return tuple(ANY if ANY in part or part[0] == ":" else part for part in parts if part)


def _entrypoints(
    repository: Repository, *kinds: str
) -> Iterator[tuple[str, str | None, bool, Definition]]:
    """The route, method, completeness and handler of each of the product's entrypoints."""
    tables, columns = repository.tables, ("route", "method", "route_complete", "symbol_id", "path")
    found = read(tables, "c3_entrypoints", *columns, where=among("kind", kinds))
    handlers = read(
        tables, C1.name, "symbol_id", "path", where=among("symbol_id", found["symbol_id"])
    )
    served = found.join(handlers, on="symbol_id", how="left", maintain_order="left")
    for route, method, is_complete, symbol_id, path, handler_path in served.iter_rows():
        if path not in repository.test_paths and not pattern("mentions.side_code").search(path):
            yield route, method, is_complete, Definition(symbol_id, handler_path or path)


class CommandFinder:
    def __init__(self, repository: Repository) -> None:
        self.handlers: dict[tuple[str, ...], set[Definition]] = defaultdict(set)
        for route, _, _, handler in _entrypoints(repository, "cli", "script", "main"):
            self.handlers[tuple(route.split())].add(handler)

    def find(self, written: str) -> Lookup:
        """The longest command that the line starts with. A program's name alone says too little."""
        typed = tuple(_RUNNER.sub("", written).split())
        for length in range(len(typed), 1, -1):
            if handlers := self.handlers.get(typed[:length]):
                return list(handlers)
        return []


class RouteFinder:
    def __init__(self, repository: Repository) -> None:
        self.by_last_word: dict[str, list[_Route]] = defaultdict(list)
        self.first_words: set[str] = set()
        for route, method, is_complete, handler in _entrypoints(repository, "http"):
            segments = _segments(route.removeprefix("...").removeprefix("…"))
            fixed = [segment for segment in segments if segment != ANY]
            self.first_words.update(fixed[:2])
            for word in fixed[-1:] or [""]:
                self.by_last_word[word].append(_Route(segments, method, is_complete, handler))

    def find(self, method: str, written: str, is_declared: bool) -> Lookup:
        """`is_declared`: a specification lists it, perhaps under a base URL of its own."""
        segments = _segments(written)
        if not segments and not method:
            return []
        nearby = [route for word in (*segments, "") for route in self.by_last_word.get(word, ())]
        ranked = [(_closeness(segments, route, bool(method)), route) for route in nearby]
        allowed = [
            (closeness, route)
            for closeness, route in ranked
            if closeness and (not method or route.method in (None, method))
        ]
        if allowed:
            best = max(closeness for closeness, _ in allowed)
            return list(dict.fromkeys(r.handler for closeness, r in allowed if closeness == best))
        is_ours = not self.first_words.isdisjoint(segments[:1])
        if method and (is_ours or (is_declared and self.first_words)):
            return Missing(segments[-1] if segments else "", is_certain=True)
        return []


def _closeness(written: tuple[str, ...], route: _Route, has_method: bool) -> int:
    """0 for no match; more for each segment that is the same, most for a whole match."""
    shared = min(len(written), len(route.segments))
    pairs = list(zip(written[::-1], route.segments[::-1], strict=False))
    if any(served not in (ANY, said) for said, served in pairs):
        return 0
    same = sum(said == served for said, served in pairs)
    names_a_word = any(said == served != ANY for said, served in pairs)
    if len(written) == len(route.segments):
        return 100 + same if names_a_word or same == shared else 0
    # Either side may leave a prefix out: the document its base URL, the index an unknown mount.
    may_differ = has_method if len(written) == shared else not route.is_complete
    return same if may_differ and names_a_word else 0
