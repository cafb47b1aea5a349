"""Runs every finder over a scope. Names are compared first, so few calls need resolving."""

from collections.abc import Iterator

from opora.layers.code.c6_code_facts import calls, configuration, errors, orm, repositories, sql
from opora.layers.code.c6_code_facts.catalog import known_verbs, words
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView
from opora.layers.syntax import expressions as ex

_STRINGS = (ex.Text, ex.Template, ex.Operation)
_MODEL_FINDERS = {
    "python": orm.orm_effects,
    **dict.fromkeys(("java", "javascript", "typescript", "tsx"), repositories.repository_effects),
}


def effects_of(view: ScopeView) -> Iterator[Effect]:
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
