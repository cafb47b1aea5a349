"""The handlers that test code reaches by a URL or a command, with no call to be seen."""

import re
from collections import defaultdict
from posixpath import commonpath
from typing import NamedTuple

import polars as pl

from opora.layers.table import Tables

_VERBS = "get|post|put|patch|delete|head|options"
# client.post("/orders"), NewRequest("POST", "/orders"), client.open(f"/orders/{number}")
_URL = (
    rf"""(?i)({_VERBS}|open|request|fetch|url)["']?\s*[(,=:]\s*"""
    r"""f?["'`](?:https?://[\w.:-]+)?(/[^"'`\s?#]*)"""
)
# runner.invoke(cli, ["db", "init"]), call_command("migrate")
_COMMAND = (
    r"""(?i)(?:invoke|command|main|run|cli)\w*\([^"'()]{0,80}"""
    r"""["'](\w[\w: -]*)["'](?:,\s*["']([\w:-]+)["'])?"""
)
_PARAMETER = re.compile(r"\([^()]*\)|<[^>]*>|\$?\{[^}]*\}|(?<=/):\w+|%[sd]|[…*]")
_ANY = "*"
# With more handlers than this equally likely, a request says little about any of them.
MAX_HANDLERS = 2


class _Way(NamedTuple):
    parts: tuple[str, ...]
    method: str | None
    handler_id: str
    path: str


def requested_handlers(
    tables: Tables, test_code: pl.DataFrame, nodes: pl.DataFrame
) -> pl.DataFrame:
    """Rows of source_id and target_id, for the chunks of `test_code`."""
    ways = _ways_in(tables["c3_entrypoints"], nodes)
    pairs: set[tuple[str, str]] = set()
    for kind, pattern, match in (("http", _URL, _by_url), ("cli", _COMMAND, _by_command)):
        if not ways[kind]:
            continue
        found = test_code.select("symbol_id", "path", pl.col("text").str.extract_all(pattern))
        asked = (
            found.explode("text")
            .drop_nulls()
            .with_columns(pl.col("text").str.extract_groups(pattern))
        )
        for (path, first, second), sources in asked.unnest("text").group_by("path", "1", "2"):
            handlers = _nearest(match(ways[kind], first, second), path)
            pairs.update((source, each) for source in sources["symbol_id"] for each in handlers)
    return pl.DataFrame(
        sorted(pairs), {"source_id": pl.String, "target_id": pl.String}, orient="row"
    )


def _ways_in(entrypoints: pl.DataFrame, nodes: pl.DataFrame) -> dict[str, dict[str, list[_Way]]]:
    """By kind, and then by a URL's first segment or a command's last word."""
    actions = nodes.select(symbol_id="parent_id", action="name", action_id="symbol_id")
    rows = entrypoints.drop_nulls("symbol_id").join(actions, on=["symbol_id", "action"], how="left")
    handler = pl.coalesce("action_id", "symbol_id")
    ways: dict[str, dict[str, list[_Way]]] = defaultdict(lambda: defaultdict(list))
    for kind, route, *rest in rows.select("kind", "route", "method", handler, "path").iter_rows():
        if kind == "http":
            ways[kind][_segments(route)[0]].append(_Way(_segments(route), *rest))
        elif kind == "cli" and (words := tuple(route.split())):
            ways[kind][words[-1]].append(_Way(words, *rest))
    return ways


def _segments(url: str) -> tuple[str, ...]:
    parts = _PARAMETER.sub(_ANY, url).replace("^", "").strip("/$?").split("/")
    return tuple(_ANY if _ANY in part else part for part in parts)


def _by_url(ways: dict[str, list[_Way]], verb: str, url: str) -> list[_Way]:
    asked = _segments(url)
    method = verb.upper() if verb.lower() in _VERBS.split("|") else None
    fitting = [
        way
        for way in (*ways.get(asked[0], ()), *ways.get(_ANY, ()))
        if len(way.parts) == len(asked)
        and (not method or way.method in (None, method))
        and all(
            own == part or (own == _ANY and part)
            for own, part in zip(way.parts, asked, strict=True)
        )
    ]
    fewest = min((way.parts.count(_ANY) for way in fitting), default=0)
    return [way for way in fitting if way.parts.count(_ANY) == fewest < len(asked)]


def _by_command(ways: dict[str, list[_Way]], first: str, second: str | None) -> list[_Way]:
    words = (*first.split(), second or "")[:2]
    nested = [way for way in ways.get(words[-1], ()) if way.parts[-2:] == words]
    return nested or ways.get(words[0], [])


def _nearest(ways: list[_Way], test_path: str) -> set[str]:
    """A repository may hold several applications, and a test means the one beside it."""
    nearness = {way: len(commonpath([way.path, test_path])) for way in ways}
    best = max(nearness.values(), default=0)
    handlers = {way.handler_id for way in ways if nearness[way] == best}
    return handlers if len(handlers) <= MAX_HANDLERS else set()
