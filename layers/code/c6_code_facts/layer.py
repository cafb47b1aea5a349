"""C6: what a symbol does to the world outside it."""

from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.code.c6_code_facts import (
    calls,
    configuration,
    errors,
    mybatis,
    onec,
    orm,
    repositories,
    sql,
)
from opora.layers.code.c6_code_facts.catalog import known_verbs, words
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView
from opora.layers.core import faults
from opora.layers.core.table import Table
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.project import Project
from opora.layers.syntax import expressions as ex

MAX_VALUE_CHARS = 160
_STRINGS = (ex.Text, ex.Template, ex.Operation)
_ON_THE_JVM = ("java", "kotlin")
_JAVASCRIPT = ("javascript", "typescript", "tsx", "vue", "svelte")
_MODEL_FINDERS = {
    "python": orm.orm_effects,
    "bsl": onec.table_effects,
    "csharp": repositories.entity_set_effects,
    **dict.fromkeys((*_ON_THE_JVM, *_JAVASCRIPT), repositories.repository_effects),
}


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
        with faults.confined(path, faults.NOT_LINKED):  # it keeps the facts found so far
            for kind, value, access, line in _effects_of(ScopeView(project, definition)):
                symbol_id = _holder(definition, line)
                facts.append(CodeFact(symbol_id, kind, _shortened(value), access, path, line))
            if definition.scope.kind == "interface" and definition.language.name in _ON_THE_JVM:
                mapped = mybatis.mapper_effects(project, definition)
                facts += (CodeFact(holder, *e[:3], xml, e.line) for holder, xml, e in mapped)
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


def _effects_of(view: ScopeView) -> Iterator[Effect]:
    """Names are compared first, so that few calls need resolving."""
    scope = view.scope
    if scope.raises:
        yield from errors.raised(view)
    if scope.decorators or scope.doc:
        yield from errors.declared_deprecation(view)
    yield from configuration.read_effects(view)
    yield from _call_effects(view)
    if view.definition.is_class and scope.bases:
        yield from configuration.field_effects(view)
    # A test's queries set up its own rows. They are most of all queries, and tell nothing.
    if not view.definition.file.is_test:
        models = _MODEL_FINDERS.get(view.definition.language.name)
        yield from models(view) if models else ()
        yield from _statement_effects(view)


def _call_effects(view: ScopeView) -> Iterator[Effect]:
    verbs, runners = known_verbs(), words("sql", "runners")
    for position, call in enumerate(view.scope.calls):
        verb = ex.last_name(call.callee) or ""
        if verb in verbs:
            yield from calls.call_effects(view, position, call)
        if verb in runners:
            yield from sql.run_effects(view, call)
        elif verb == "warn":
            yield from errors.warning_effects(view, call)
        if call.arguments and (verb == "getattr" or type(call.arguments[0]) is ex.Text):
            yield from configuration.call_effects(view, position, call, verb)
        if "envvar" in call.keywords:
            yield from configuration.option_effects(view, call)


def _statement_effects(view: ScopeView) -> Iterator[Effect]:
    """SQL that is kept in a variable, or is passed to a helper of the project's."""
    scope = view.scope
    written = [(each, call.line) for call in scope.calls for each in call.arguments[:2]]
    written += [(each.value, each.line) for bound in scope.bindings.values() for each in bound]
    for expression, line in written:
        if type(expression) in _STRINGS:
            yield from sql.written_effects(view, expression, line)
