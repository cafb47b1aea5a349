"""C6: what a symbol does to the world outside it."""

from contextlib import suppress
from typing import NamedTuple

from opora.layers.code.c6_code_facts.finding import effects_of
from opora.layers.code.c6_code_facts.scope import ScopeView
from opora.layers.core.table import Table
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.project import Project

MAX_VALUE_CHARS = 160


class CodeFact(NamedTuple):
    symbol_id: str
    kind: str  # raises, reads_env, reads_config, sql_table, orm_model, http_call, file_io, ...
    value: str
    access: str | None  # read or write, where the kind has a direction
    path: str
    line: int


C6 = Table("c6_code_facts", CodeFact)


def state_facts(project: Project, path: str) -> list[CodeFact]:
    """Each fact of each symbol once, at the first line that shows it."""
    file = project.load(path)
    facts = []
    for definition in file.definitions if file else ():
        with suppress(RecursionError):  # absurdly nested code keeps the facts found so far
            for kind, value, access, line in effects_of(ScopeView(project, definition)):
                symbol_id = _holder(definition, line)
                facts.append(CodeFact(symbol_id, kind, _shortened(value), access, path, line))
    first: dict[tuple[object, ...], CodeFact] = {}
    for fact in sorted(facts, key=lambda fact: fact.line):
        first.setdefault(fact[:4], fact)
    return list(first.values())


def _holder(scope: Definition, line: int) -> str:
    """A variable has the facts of its value, and a function those of its decorators."""
    if scope.is_function:
        return scope.symbol_id
    for variable in scope.scope.variables:
        if variable.line <= line <= variable.end_line and (named := scope.variable(variable.name)):
            return named[0]
    for inner in scope.file.definitions:
        if inner.parent is scope and inner.scope.start_line <= line <= inner.scope.end_line:
            return inner.symbol_id
    return scope.symbol_id


def _shortened(value: str) -> str:
    value = " ".join(value.split())
    return value if len(value) <= MAX_VALUE_CHARS else value[: MAX_VALUE_CHARS - 1] + "…"
