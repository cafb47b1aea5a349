"""The product's calls and facts by symbol, for following an entrypoint. Tests are left out."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import polars as pl

from opora.layers.core.reads import among, distinct, is_null, is_true, read
from opora.layers.core.table import Tables

MAX_ANCESTORS = 30
_LINK_COLUMNS = "kind", "source_id", "target_id", "target_name", "path", "line", "resolved_by"
_NOT_FAILURES = ("NotImplementedError", "StopIteration", "StopAsyncIteration")
_CONSTRUCTORS = frozenset({"__init__", "__post_init__", "constructor"})
_ACTIONS = frozenset(
    [
        "get",
        "post",
        "put",
        "patch",
        "delete",
        "head",
        "options",
        "trace",
        "list",
        "create",
        "retrieve",
        "update",
        "partial_update",
        "destroy",
    ]
)
# Hooks that a ready-made view calls only for a request that changes something.
_WRITING_HOOKS = {
    "form_valid": ("post", "put"),
    "form_invalid": ("post", "put"),
    "get_success_url": ("post", "put", "delete"),
    "perform_create": ("post", "create"),
    "perform_update": ("put", "patch", "update", "partial_update"),
    "perform_destroy": ("delete", "destroy"),
}
_HOOKS = ("get_", "dispatch", "handle", "execute", "__call__", "run", "check_", "filter_queryset")


class Start(NamedTuple):
    symbol_id: str
    action: str | None
    start_line: int | None
    end_line: int | None


class Fact(NamedTuple):
    kind: str
    value: str
    access: str | None
    path: str
    line: int


Edge = tuple[str, str, int]  # the target, and the path and line that lead to it


class _Call(NamedTuple):
    target: str
    path: str
    line: int
    on_self: str | None  # the method's name, where it is called on `self`


class _Index:
    """A frame's rows by its first column. They become Python objects only when asked for."""

    def __init__(self, frame: pl.DataFrame) -> None:
        key = frame.columns[0]
        ordered = frame.sort(key, maintain_order=True)
        runs = ordered[key].rle().struct.unnest()
        spans = zip(runs["len"].cum_sum().to_list(), runs["len"].to_list(), strict=True)
        self._spans = dict(zip(runs["value"].to_list(), spans, strict=True))
        self._rows = ordered.drop(key)

    def __getitem__(self, key: str) -> list[tuple[Any, ...]]:
        end, count = self._spans.get(key, (0, 0))
        return self._rows.slice(end - count, count).rows() if count else []


class CallGraph:
    def __init__(self, tables: Tables, kinds: Sequence[str]) -> None:
        in_product = ~among("path", distinct(tables, "files", "path", is_true("is_test")))
        is_link = in_product & ~is_null("target_id") & ~among("kind", ["imports"])
        links = read(tables, "c2_symbol_relations", *_LINK_COLUMNS, where=is_link)
        # A function that nothing leads to changes no path.
        matters = among("kind", ["class", "method"]) | among("symbol_id", links["target_id"])
        columns = "symbol_id", "name", "kind", "parent_id", "path", "line"
        symbols = read(tables, "c1_symbol_catalog", *columns, where=in_product & matters)
        relations = links.filter(pl.col("target_id").is_in(symbols["symbol_id"].implode()))
        is_effect = among("kind", kinds) & ~among("value", _NOT_FAILURES)
        facts = read(tables, "c6_code_facts", where=in_product & is_effect)
        methods = symbols.filter(pl.col("kind") == "method")
        inherits = relations.filter(pl.col("kind") == "inherits")
        self._classes = set(symbols.filter(pl.col("kind") == "class")["symbol_id"])
        self._facts = _Index(facts.select("symbol_id", *Fact._fields))
        self._edges = _Index(_edges(relations, symbols, facts))
        self._methods = _Index(methods.select("parent_id", "name", "symbol_id", "path", "line"))
        self._bases = _Index(inherits.select("source_id", "target_id"))
        self._own = cache(self._facts_and_edges)
        self._members = cache(self._all_methods)
        self._lineage_methods = cache(self._method_ids)

    def is_class(self, symbol_id: str) -> bool:
        return symbol_id in self._classes

    def starting(self, start: Start) -> tuple[list[Fact], list[Edge]]:
        if self.is_class(start.symbol_id):
            return [], list(self._serving(start))
        facts, edges = self.leaving(start.symbol_id, start)
        lines = range(start.start_line or 0, (start.end_line or 1 << 31) + 1)
        return [f for f in facts if f.line in lines], [e for e in edges if e[2] in lines]

    def leaving(self, symbol_id: str, start: Start) -> tuple[list[Fact], list[Edge]]:
        """In a method that the handler inherits, `self.x()` is the handler's own `x`."""
        facts, edges = self._own(symbol_id)
        own = self._members(start.symbol_id) if self.is_class(start.symbol_id) else {}
        if own and symbol_id in self._lineage_methods(start.symbol_id):
            edges = [
                each._replace(target=own[each.on_self][0]) if each.on_self in own else each
                for each in edges
            ]
        return facts, [(each.target, each.path, each.line) for each in edges]

    def _facts_and_edges(self, symbol_id: str) -> tuple[list[Fact], list[_Call]]:
        edges = []
        for call in map(_Call._make, self._edges[symbol_id]):
            if self.is_class(call.target):  # calling a class runs its constructor
                methods = self._members(call.target)
                names = sorted(_CONSTRUCTORS & methods.keys())
                edges += [call._replace(target=methods[name][0]) for name in names]
            else:
                edges.append(call)
        return list(map(Fact._make, self._facts[symbol_id])), edges

    def _lineage(self, cls: str) -> list[str]:
        lineage = [cls]
        for each in lineage:
            if len(lineage) < MAX_ANCESTORS:
                lineage += [base for (base,) in self._bases[each] if base not in lineage]
        return lineage

    def _method_ids(self, cls: str) -> set[str]:
        return {method[1] for each in self._lineage(cls) for method in self._methods[each]}

    def _all_methods(self, cls: str) -> dict[str, Edge]:
        """Its own and those that it inherits within the project, by name."""
        found: dict[str, Edge] = {}
        for each in self._lineage(cls):
            for name, symbol_id, path, line in self._methods[each]:
                found.setdefault(name, (symbol_id, path, line))
        return found

    def _serving(self, start: Start) -> Iterator[Edge]:
        """The method for the request. Where a library has it, the hooks that it would call."""
        methods, action = self._members(start.symbol_id), start.action
        if action in methods:
            yield methods[action]
        own = {name for name, *_ in self._methods[start.symbol_id]}
        for name, edge in methods.items():
            if action is None:
                serves = name in _ACTIONS or name in _WRITING_HOOKS or name.startswith(_HOOKS)
            elif name in _WRITING_HOOKS:
                serves = action in _WRITING_HOOKS[name] and (name in own or action not in methods)
            else:
                serves = action not in methods and name.startswith(_HOOKS)
            if serves:
                yield edge


def _edges(relations: pl.DataFrame, symbols: pl.DataFrame, facts: pl.DataFrame) -> pl.DataFrame:
    """Calls; functions that are handed on or read as properties; constants that have facts."""
    functions = symbols.filter(pl.col("kind").is_in(["function", "method"]))["symbol_id"]
    constants = symbols.filter(
        pl.col("kind").is_in(["constant", "variable"]),
        pl.col("symbol_id").is_in(
            facts.filter(pl.col("kind") == "reads_env")["symbol_id"].implode()
        ),
    )["symbol_id"]
    is_used = pl.col("target_id").is_in(pl.concat([functions, constants]).implode())
    kind = pl.col("kind")
    how, name = pl.col("resolved_by"), pl.col("target_name").str.split(".").list.last()
    direct = (
        relations.filter((kind == "calls") | ((kind == "references") & is_used), how != "shape")
        .with_columns(name=name, on_self=pl.when(how == "self").then(name))
        # A path is a chain of claims, and one wrong guess spoils all that follows it.
        .filter(pl.col("target_id").n_unique().over("source_id", "line", "name") == 1)
    )
    # With two overrides or more, nothing tells which of them runs.
    overrides = relations.filter(kind == "overrides").filter(pl.len().over("target_id") == 1)
    dispatched = (
        direct.filter(~how.is_in(["super", "constructor", "class"]))
        .join(overrides.select("target_id", override="source_id"), on="target_id")
        .with_columns(target_id="override")
    )
    columns = "source_id", "target_id", "path", "line", "on_self"
    return pl.concat([direct.select(columns), dispatched.select(columns)]).sort(
        columns[2:] + columns[:2]
    )
