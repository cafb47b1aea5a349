"""C3: the ways into a program."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.evaluation.values import UNKNOWN
from opora.layers.code.c3_entrypoints.graph import Finding, Graph, Registration
from opora.layers.code.c3_entrypoints.mains import mains
from opora.layers.code.c3_entrypoints.programs import programs
from opora.layers.code.c3_entrypoints.registry import FRAMEWORKS, is_library_name
from opora.layers.code.c3_entrypoints.scanning import scan
from opora.layers.core import faults
from opora.layers.core.ids import digest
from opora.layers.core.reads import matches
from opora.layers.core.table import Table, Tables
from opora.layers.semantics.project import Project


class Entrypoint(NamedTuple):
    entrypoint_id: str
    kind: str  # http, grpc, cli, script, main, task, flow, dag, container, event, export
    method: str | None
    route: str
    route_complete: bool  # false where a part could not be worked out, and `…` stands for it
    symbol_id: str | None
    framework: str
    path: str
    line: int
    action: str | None  # the method that serves, where the handler is a class
    # Where the handler is only a part of its symbol: an inline function, a `__main__` block.
    handler_start_line: int | None
    handler_end_line: int | None


C3 = Table("c3_entrypoints", Entrypoint)


def find_entrypoints(project: Project, tables: Tables) -> pl.DataFrame:
    graph = Graph(_findings(Codebase(project, tables, is_library_name)))
    rows = {}
    for registration, route in graph.routes():
        row = _row(project, registration, route)
        rows[row.entrypoint_id] = row
    return C3.frame(sorted(rows.values(), key=_order))


def _order(row: Entrypoint) -> tuple[str, int, str, str, str]:
    return row.path, row.line, row.route, row.method or "", row.entrypoint_id


def _findings(code: Codebase) -> Iterator[Finding]:
    of_any = "|".join(f"(?:{each.package_pattern.pattern})" for each in FRAMEWORKS if each.packages)
    imports = code.imports(matches("target_name", of_any))
    used = []
    for framework in FRAMEWORKS:
        is_its_own = pl.col("target_name").str.contains(framework.package_pattern.pattern)
        its_imports = imports.filter(is_its_own)
        may_be_used = len(its_imports) or not framework.packages
        with faults.confined(faults.ANY_FILE, faults.ENTRYPOINTS_NOT_READ):
            if may_be_used and (found := list(scan(framework, code, its_imports))):
                used.append(framework)
                yield from found
    yield from programs(code, used)
    yield from mains(code)


def _row(project: Project, found: Registration, route: str) -> Entrypoint:
    handler, repo = found.handler, project.repo
    project.files.depend_on_lines(found.place.path)
    if handler and handler.lines:
        project.files.depend_on_lines(handler.definition.path)
    symbol_id = handler.definition.symbol_id if handler else None
    start_line, end_line = (handler and handler.lines) or (None, None)
    return Entrypoint(
        # No line goes into the id, so that it outlives edits above it.
        entrypoint_id=digest(repo, found.place.path, found.kind, found.method, route, symbol_id),
        kind=found.kind,
        method=found.method,
        route=route,
        route_complete=UNKNOWN not in route,
        symbol_id=symbol_id,
        framework=found.framework,
        path=found.place.path,
        line=found.place.line,
        action=handler.action if handler else None,
        handler_start_line=start_line,
        handler_end_line=end_line,
    )
