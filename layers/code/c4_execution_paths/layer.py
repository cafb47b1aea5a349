"""C4: bounded paths from each entrypoint to the effects that it reaches."""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import polars as pl

from opora.layers.code.c3_entrypoints.layer import C3, Entrypoint
from opora.layers.code.c4_execution_paths.call_graph import CallGraph, Fact, Start
from opora.layers.core.ids import digest
from opora.layers.core.reads import among, distinct, is_null, is_true, read
from opora.layers.core.table import Table, Tables

MAX_CALLS = 6
MAX_SYMBOLS_VISITED = 300
MAX_PATHS = 16
# In order of interest, with the number of calls from the handler within which each is still its
# own doing. Far enough down, everything raises ValueError and reads DEBUG.
_REACH = {
    "sql_table": MAX_CALLS,
    "orm_model": MAX_CALLS,
    "http_call": MAX_CALLS,
    "subprocess": MAX_CALLS,
    "file_io": 4,
    "reads_env": 3,
    "raises": 2,
    "reads_config": 2,
}
# These guard a function against misuse, and matter only next to the handler.
_GENERAL_ERRORS = frozenset(
    {"AssertionError", "AttributeError", "KeyError", "RuntimeError", "TypeError", "ValueError"}
)
_INTEREST = {kind: rank for rank, kind in enumerate(_REACH)}


class PathStep(NamedTuple):
    path_id: str
    entrypoint_id: str
    step: int  # 0 is the handler
    symbol_id: str
    effect: str | None  # on a path's last step: the C6 fact that it ends in
    path: str
    line: int  # of the call that leads on, or of the effect


C4 = Table("c4_execution_paths", PathStep)


class _Path(NamedTuple):
    steps: tuple[tuple[str, str, int], ...]  # each symbol, with the path and line where it goes on
    fact: Fact

    @property
    def effect(self) -> str:
        return f"{' '.join(filter(None, (self.fact.kind, self.fact.access)))}: {self.fact.value}"


def trace_paths(tables: Tables) -> pl.DataFrame:
    in_tests = among("path", distinct(tables, "files", "path", is_true("is_test")))
    entrypoints = read(tables, C3.name, where=~is_null("symbol_id") & ~in_tests)
    if entrypoints.is_empty():
        return C4.frame()
    paths_from = cache(partial(_paths, CallGraph(tables, list(_REACH))))
    rows = []
    for entry in map(Entrypoint._make, entrypoints.select(Entrypoint._fields).iter_rows()):
        lines = entry.handler_start_line, entry.handler_end_line
        for path in paths_from(Start(entry.symbol_id or "", entry.action, *lines)):
            path_id, last = digest(entry.entrypoint_id, path.effect), len(path.steps) - 1
            for step, (symbol_id, *place) in enumerate(path.steps):
                effect = path.effect if step == last else None
                rows.append((path_id, entry.entrypoint_id, step, symbol_id, effect, *place))
    return C4.frame(rows)


def _paths(graph: CallGraph, start: Start) -> list[_Path]:
    """The shortest way to each effect: writes first, then by kind and by length."""
    shortest: dict[str, _Path] = {}
    for path in _reached(graph, start):
        shortest.setdefault(path.effect, path)
    ranked = sorted(
        shortest.values(),
        key=lambda p: (p.fact.access != "write", _INTEREST[p.fact.kind], len(p.steps)),
    )
    return ranked[:MAX_PATHS]


def _reached(graph: CallGraph, start: Start) -> Iterator[_Path]:
    """Breadth first. No symbol is entered twice, which is what ends a cycle."""
    seen = {start.symbol_id}
    queue: list[tuple[str, tuple[tuple[str, str, int], ...]]] = [(start.symbol_id, ())]
    # The step from a class to its method is no call.
    free_steps = int(graph.is_class(start.symbol_id))
    for symbol_id, before in queue:
        calls = len(before) - free_steps
        facts, edges = graph.leaving(symbol_id, start) if before else graph.starting(start)
        for fact in facts:
            if calls <= (1 if fact.value in _GENERAL_ERRORS else _REACH[fact.kind]):
                yield _Path((*before, (symbol_id, fact.path, fact.line)), fact)
        for target, path, line in edges if calls < MAX_CALLS else ():
            if target not in seen and len(seen) < MAX_SYMBOLS_VISITED:
                seen.add(target)
                queue.append((target, (*before, (symbol_id, path, line))))
