"""The handlers that test code reaches by a URL or a command, with no call to be seen."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import polars as pl

from opora.layers.code.c5_test_mappings.nodes import Nodes, upwards

_VERBS = "get|post|put|patch|delete|head|options"
# client.post("/orders"), NewRequest("POST", "/orders"), client.open(f"/orders/{number}")
_URL = (
    rf"""(?i)({_VERBS}|open|request|fetch|url)["']?\s*[(,=:]\s*"""
    r"""f?["'`](?:https?://[\w.:-]+)?(/[^"'`\s?#]*)"""
)
# Much quicker to look for, and most tests have none.
_START_OF_URL = r"""["'`](?:/|http)"""
# runner.invoke(cli, ["db", "init"]), call_command("migrate")
_COMMAND = (
    r"""(?:[Ii]nvoke|[Cc]ommand|[Mm]ain|[Rr]un|[Cc]li|CLI)\w*\([^"'()]{0,80}"""
    r"""["'](\w[\w: -]*)["'](?:,\s*["']([\w:-]+)["'])?"""
)
_PARAMETER = re.compile(r"\([^()]*\)|<[^>]*>|\$?\{[^}]*\}|(?<=/):\w+|%[sd]|[…*]")
_ANY = "*"
# With more handlers than this equally likely, a request says little about any of them.
MAX_HANDLERS = 2


class _Route(NamedTuple):
    parts: tuple[str, ...]  # a URL's segments, or a command's words
    method: str | None
    handler: int
    path: str


def requested_handlers(
    entrypoints: pl.DataFrame, nodes: Nodes, test_code: pl.DataFrame
) -> pl.DataFrame:
    """Rows of source and target: the node of a chunk of `test_code`, and that of a handler."""
    pairs: list[tuple[int, int]] = []
    if routes := _routes(entrypoints.filter(kind="http"), nodes, _segments):
        with_urls = test_code.filter(pl.col("text").str.contains(_START_OF_URL))
        pairs += _requests(with_urls, _URL, _Urls(routes).find)
    if routes := _routes(entrypoints.filter(kind="cli"), nodes, str.split):
        pairs += _requests(test_code, _COMMAND, _Commands(routes).find)
    return pl.DataFrame(pairs, {"source": pl.UInt32, "target": pl.UInt32}, orient="row")


def _routes(
    entrypoints: pl.DataFrame, nodes: Nodes, split: Callable[[str], Iterable[str]]
) -> list[_Route]:
    if entrypoints.is_empty():
        return []
    actions = nodes.rows.select(symbol_id="parent_id", action="name", action_node="node")
    rows = (
        entrypoints.with_columns(node=nodes.nodes_of(entrypoints["symbol_id"]))
        .join(actions, on=["symbol_id", "action"], how="left")
        .with_columns(handler=pl.coalesce("action_node", "node"))
        .drop_nulls("handler")
        .select("route", "method", "handler", "path")
    )
    return [_Route(tuple(split(route)), *rest) for route, *rest in rows.unique().iter_rows()]


def _requests(
    test_code: pl.DataFrame, pattern: str, find: Callable[[str, str], list[_Route]]
) -> Iterator[tuple[int, int]]:
    """`find` takes the pattern's two groups."""
    requests = (
        test_code.select("node", "path", pl.col("text").str.extract_all(pattern))
        .explode("text")
        .drop_nulls()
        .group_by("text")
        .agg("node", "path")
        .with_columns(pl.col("text").str.extract_groups(pattern))
        .unnest("text")
    )
    for first, second, sources, paths in requests.iter_rows():
        if routes := find(first, second or ""):
            nearest = cache(partial(_nearest, _handlers_by_folder(routes)))
            for source, path in zip(sources, paths, strict=True):
                yield from ((source, handler) for handler in nearest(path))


class _Urls:
    def __init__(self, routes: list[_Route]) -> None:
        self._routes: dict[tuple[str, ...], list[_Route]] = defaultdict(list)
        # By the number of segments: the positions of a route's parameters.
        self._shapes: dict[int, set[frozenset[int]]] = defaultdict(set)
        for route in routes:
            parameters = frozenset(at for at, part in enumerate(route.parts) if part == _ANY)
            if len(parameters) < len(route.parts):
                self._routes[route.parts].append(route)
                self._shapes[len(route.parts)].add(parameters)

    def find(self, verb: str, url: str) -> list[_Route]:
        """Of the routes that fit, those with the fewest parameters."""
        asked = _segments(url)
        method = verb.upper() if verb.lower() in _VERBS.split("|") else None
        forms = {
            tuple(_ANY if part and at in shape else part for at, part in enumerate(asked))
            for shape in self._shapes[len(asked)]
        }
        fitting = [
            route
            for form in forms
            for route in self._routes.get(form, ())
            if not method or route.method in (None, method)
        ]
        fewest = min((route.parts.count(_ANY) for route in fitting), default=0)
        return [route for route in fitting if route.parts.count(_ANY) == fewest]


class _Commands:
    def __init__(self, routes: list[_Route]) -> None:
        self._by_ending: dict[tuple[str, ...], list[_Route]] = defaultdict(list)
        for route in routes:
            for ending in {route.parts[-1:], route.parts[-2:]}:
                self._by_ending[ending].append(route)

    def find(self, first: str, second: str) -> list[_Route]:
        words = (*first.split(), second)[:2]
        return self._by_ending.get(words) or self._by_ending.get(words[:1], [])


def _segments(url: str) -> tuple[str, ...]:
    parts = _PARAMETER.sub(_ANY, url).replace("^", "").strip("/$?").split("/")
    return tuple(_ANY if _ANY in part else part for part in parts)


def _handlers_by_folder(routes: list[_Route]) -> dict[str, set[int]]:
    handlers = defaultdict(set)
    for route in routes:
        for folder in upwards(route.path):
            handlers[folder].add(route.handler)
    return handlers


def _nearest(handlers: dict[str, set[int]], test_path: str) -> set[int]:
    """A repository may hold several applications, and a test means the one beside it."""
    nearest = next(handlers[folder] for folder in upwards(test_path) if folder in handlers)
    return nearest if len(nearest) <= MAX_HANDLERS else set()
