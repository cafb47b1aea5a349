"""The handlers that test code reaches by a URL or a command, with no call to be seen."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import polars as pl

from opora.layers.code.c5_test_mappings.clues import COMMAND, HTTP_VERBS, URL
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.core.reads import among, holds, read
from opora.layers.core.table import Tables
from opora.layers.syntax.paths import folders_above

# Its base, if that is a variable; its path; and whether a value is added to it.
_URL_PARTS = re.compile(
    r"""(?:(?P<added>[\w.]+)\s*(?:\+\s*|$))?(?:[f$]?["'`](?:https?://[\w.:-]+|\$?\{(?P<put>[\w.]+)\})?)?"""
    r"""(?P<path>[^"'`]*)(?P<goes_on>["'`])?"""
)
# A variable that is given a path: API_V1: str = "/api/v1", String ORDER = ORDERS + "/{id}".
_PATH_VALUE = r"""=\s*((?:\w+\s*\+\s*)?["'`](?:https?://[\w.:-]+)?/[^"'`\s?#]*)["'`];?$"""
_PARAMETER = re.compile(r"\([^()]*\)|<[^>]*>|\$?\{[^}]*\}|(?<=/):\w+|\[+[^\]/]*\]+|%[sd]|[…*]")
_ANY = "*"
# With more handlers than this equally likely, a request says little about any of them.
MAX_HANDLERS = 2
MAX_BASE_SEGMENTS = 3


class _Route(NamedTuple):
    parts: tuple[str, ...]  # a URL's segments, or a command's words
    method: str | None
    handler: int
    path: str


def requested_handlers(tables: Tables, nodes: Nodes, test_code: pl.DataFrame) -> pl.DataFrame:
    """Rows of source and target: a node of `test_code`, and that of a handler."""
    columns = "kind", "method", "route", "symbol_id", "action", "path"
    entrypoints = read(tables, "c3_entrypoints", *columns)
    pairs: list[tuple[int, int]] = []
    if routes := _routes(entrypoints.filter(kind="http"), nodes, _segments):
        pairs += _requests(test_code, "urls", URL, _Urls(routes, tables).find)
    if routes := _routes(entrypoints.filter(kind="cli"), nodes, str.split):
        pairs += _requests(test_code, "commands", COMMAND, _Commands(routes).find)
    return pl.DataFrame(pairs, {"source": pl.UInt32, "target": pl.UInt32}, orient="row")


def _routes(
    entrypoints: pl.DataFrame, nodes: Nodes, split: Callable[[str], Iterable[str]]
) -> list[_Route]:
    if entrypoints.is_empty():
        return []
    named = nodes.rows.filter(pl.col("name").is_in(entrypoints["action"].implode()))
    actions = named.select(symbol_id="parent_id", action="name", action_node="node")
    rows = (
        entrypoints.with_columns(node=nodes.nodes_of(entrypoints["symbol_id"]))
        .join(actions, on=["symbol_id", "action"], how="left")
        .with_columns(handler=pl.coalesce("action_node", "node"))
        .drop_nulls("handler")
        .select("route", "method", "handler", "path")
    )
    return [_Route(tuple(split(route)), *rest) for route, *rest in rows.unique().iter_rows()]


def _requests(
    test_code: pl.DataFrame,
    column: str,
    pattern: str,
    find: Callable[[str, str, str], list[_Route]],
) -> Iterator[tuple[int, int]]:
    """`find` takes the pattern's two groups, and the path of the file."""
    requests = (
        test_code.select("node", "path", text=column)
        .explode("text", empty_as_null=False)
        .drop_nulls()
        .group_by("text", "path")
        .agg("node")
        .with_columns(pl.col("text").str.extract_groups(pattern))
        .unnest("text")
    )
    for first, second, path, sources in requests.iter_rows():
        if routes := find(first, second or "", path):
            yield from product(sources, _nearest(routes, path))


class _Urls:
    def __init__(self, routes: list[_Route], tables: Tables) -> None:
        self._routes, self._whole = routes, _Paths(routes)
        self._variables: dict[str, dict[str, str]] = defaultdict(dict)  # by name, then by file
        is_value = among("kind", ["variable", "constant"]) & holds("signature", ["/"])
        variables = read(tables, "c1_symbol_catalog", "name", "path", "signature", where=is_value)
        values = variables.select("name", "path", pl.col("signature").str.extract(_PATH_VALUE))
        for name, path, value in values.drop_nulls().sort(pl.all()).iter_rows():
            self._variables[name][path] = value

    @cached_property
    def _endings(self) -> list["_Paths"]:
        """For a URL whose base is not known: the routes without their first segment, and so on."""
        return [
            _Paths([r._replace(parts=r.parts[cut:]) for r in self._routes if r.parts[cut:]])
            for cut in range(1, MAX_BASE_SEGMENTS + 1)
        ]

    def find(self, verb: str, written: str, file: str) -> list[_Route]:
        url, is_whole = self._url(written, file)
        method = verb.upper() if verb.lower() in HTTP_VERBS.split("|") else None
        tables = [self._whole] if is_whole else [self._whole, *self._endings] if url else []
        return next(filter(None, (each.find(method, url) for each in tables)), [])

    def _url(self, written: str, file: str, depth: int = 0) -> tuple[str, bool]:
        """Its path, and whether the start of that is known."""
        parts = _URL_PARTS.match(written)
        assert parts  # every part of the pattern is optional
        path = parts["path"] + (_ANY if parts["goes_on"] and parts["path"].endswith("/") else "")
        if not (base := parts["added"] or parts["put"]):
            return path, True
        by_file = self._variables.get(base.rpartition(".")[2], {})
        values = {by_file[file]} if file in by_file else set(by_file.values())
        if len(values) != 1 or depth > 1:
            return path, False
        start, is_whole = self._url(values.pop(), file, depth + 1)
        return start.rstrip("/") + path, is_whole


class _Paths:
    def __init__(self, routes: list[_Route]) -> None:
        self._routes: dict[tuple[str, ...], list[_Route]] = defaultdict(list)
        # By the number of segments: the positions of a route's parameters.
        self._shapes: dict[int, set[frozenset[int]]] = defaultdict(set)
        for route in routes:
            self._routes[route.parts].append(route)
        for parts in self._routes:
            parameters = frozenset(at for at, part in enumerate(parts) if part == _ANY)
            if len(parameters) < len(parts):
                self._shapes[len(parts)].add(parameters)
            else:
                self._routes[parts] = []  # it would fit any URL

    def find(self, method: str | None, url: str) -> list[_Route]:
        """Of the routes that fit, those with the fewest parameters."""
        asked = _segments(url)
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

    def find(self, first: str, second: str, _file: str) -> list[_Route]:
        words = (*first.split(), second)[:2]
        return self._by_ending.get(words) or self._by_ending.get(words[:1], [])


@lru_cache(maxsize=1 << 14)
def _segments(url: str) -> tuple[str, ...]:
    parts = _PARAMETER.sub(_ANY, url).replace("^", "").strip("/$?").split("/")
    return tuple(_ANY if _ANY in part else part for part in parts)


def _nearest(routes: list[_Route], test_path: str) -> set[int]:
    """A repository may hold several applications, and a test means the one beside it."""
    for folder in (test_path, *folders_above(test_path)):
        start = f"{folder}/" if folder else ""
        if handlers := {each.handler for each in routes if f"{each.path}/".startswith(start)}:
            return handlers if len(handlers) <= MAX_HANDLERS else set()
    return set()
