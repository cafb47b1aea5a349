"""Exceptions that are raised, and notices of deprecation."""

import re
from collections.abc import Iterator

from opora.layers.code.c6_code_facts.scope import Effect, ScopeView, argument
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage
from opora.layers.semantics.values import Instance
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Call

_DEPRECATION = re.compile(r"Deprecat|RemovedIn|FutureWarning")
_NOTICE = re.compile(
    r"(?m)^(?:\.\. deprecated::|\s*@deprecated\b|Deprecated[:.]|Устарела\.)(.*(?:\n.+)*)"
)
_DECORATORS = frozenset({"deprecated", "deprecate", "obsolete", "deprecated_callable"})
_NO_MESSAGE = "no reason given"


def raised(view: ScopeView) -> Iterator[Effect]:
    is_panic = view.definition.language.name == "go"
    for statement in view.scope.raises:
        if name := "panic" if is_panic else _error_name(view, statement.value):
            yield Effect("raises", name, None, statement.line)


def _error_name(view: ScopeView, value: ex.Expr, depth: int = 0) -> str | None:
    """None for an error that was only caught and is raised again."""
    call = view.call_of(value)
    written = call.callee if call else value
    name = ex.last_name(written) or ""
    if name.lstrip("_")[:1].isupper():
        return name
    if depth > 3:
        return None
    if name == "with_traceback" and type(written) is ex.Attribute:
        return _error_name(view, written.of, depth + 1)
    if not call:
        names = {_error_name(view, each, depth + 1) for each in view.assigned(value)}
        return names.pop() if len(names) == 1 else None
    made = {each.of for each in view.frame.evaluate(value) if type(each) is Instance}
    name = made.pop().name.rpartition(".")[2] if len(made) == 1 else ""
    return name if name.lstrip("_")[:1].isupper() else None


def warning_effects(view: ScopeView, call: Call) -> Iterator[Effect]:
    """For `warn(message, category)` and `warn(Category(message))`."""
    message, category = argument(call, 0, "message"), argument(call, 1, "category")
    if category is None and (made := view.call_of(message)):
        message, category = argument(made, 0), made.callee
    if category and _is_deprecation(view, category):
        yield Effect("deprecated", view.text(message), None, call.line)


def _is_deprecation(view: ScopeView, category: ex.Expr) -> bool:
    names = [ex.last_name(category) or ""]
    for each in view.frame.evaluate(category):
        if type(each) is Definition and each.is_class:
            names += [base.name for base in lineage(view.project, each)]
    return any(map(_DEPRECATION.search, names))


def declared_deprecation(view: ScopeView) -> Iterator[Effect]:
    """By a decorator, an annotation, or a notice in the symbol's own documentation."""
    scope = view.scope
    for decorator in scope.decorators:
        outer = ScopeView(view.project, view.definition.outer)
        call = outer.call_of(decorator)
        if (ex.last_name(call.callee if call else decorator) or "").lower() in _DECORATORS:
            message = call and argument(call, 0, "reason message msg help")
            text = outer.constant(message) if message else None
            yield Effect("deprecated", text or _NO_MESSAGE, None, scope.line)
            return
    if scope.doc and (notice := _NOTICE.search(scope.doc)):
        yield Effect("deprecated", notice[1].strip() or _NO_MESSAGE, None, scope.line)
