"""Finds the project's function or class behind what a framework is handed."""

from collections.abc import Iterator

from opora.layers.code.c3_entrypoints.evaluation import calls
from opora.layers.code.c3_entrypoints.evaluation.attributes import AS_VIEW
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Activation,
    Arg,
    Function,
    Made,
    Member,
    Value,
)
from opora.layers.code.c3_entrypoints.graph import Handler
from opora.layers.semantics.definitions import Definition
from opora.layers.syntax.expressions import Argument, Attribute, Expr, Name, dotted_name
from opora.layers.syntax.facts import Scope

MAX_WRAPPERS = 6
MIN_ADAPTOR_CALLS = 4


def handler_in(reading: Reading, value: Value) -> Handler | None:
    core = unwrapped(reading, value)
    if type(core) is Made:
        core = core.maker.of if type(core.maker) is Member else core.maker
    if type(core) is Function:
        scope = core.definition.scope
        is_inline = "anonymous" in scope.traits
        return Handler(core.definition, None, (scope.line, scope.end_line) if is_inline else None)
    return Handler(core) if type(core) is Definition else None


def unwrapped(reading: Reading, value: Value) -> Value:
    """`view` for `login_required(cache(60)(view))`, whoever wrote those wrappers."""
    for _ in range(MAX_WRAPPERS):
        inner = _wrapped_by(reading, value)
        if inner is None:
            break
        value = inner
    return value


def _wrapped_by(reading: Reading, value: Value) -> Value:
    if type(value) is Function and value.definition.outer.is_function:
        return _enclosed(reading, value)
    if type(value) is Function and value.definition.name == "ServeHTTP":
        return _wrapped_by(reading, value.receiver)  # of `Handler(view)`, a type of function
    if type(value) is not Made or not value.call or _is_class_view(value):
        return None
    for position in range(min(len(value.call.written.arguments), 3)):
        if _may_handle(given := calls.argument(reading, value.call, Arg(position))):
            return given
    return None


def _enclosed(reading: Reading, wrapper: Function) -> Value:
    """The function that a closure stands in for, if an enclosing function was passed it."""
    definition = wrapper.definition
    at = Activation(definition, None, wrapper.outer)
    for name in _handed_to(definition.scope, _is_adaptor(reading, definition.outer)):
        is_passed = type(name) is Name and not name.versions and _is_parameter(definition, name.id)
        if is_passed and _may_handle(found := reading.evaluate(at, name)):
            return found
    return None


def _is_adaptor(reading: Reading, maker: Definition) -> bool:
    """Whether it is called in so many places that its closure cannot be one route's own view."""
    return len(reading.code.callers(maker)) >= MIN_ADAPTOR_CALLS


def _handed_to(closure: Scope, is_adaptor: bool) -> Iterator[Expr]:
    """A view may use a function that it was given, but only a wrapper passes everything on."""
    names = [each.name for each in closure.parameters]
    takes_anything = any(each.kind in ("rest", "options") for each in closure.parameters)
    for call in closure.calls:
        given = list(map(dotted_name, call.arguments))
        if takes_anything:
            yield from (call.callee, *call.arguments[:1])
        elif type(call.callee) is Attribute and call.callee.name == "ServeHTTP":
            yield call.callee.of
        elif given == names or (is_adaptor and type(call.callee) is Name):
            yield call.callee
        elif names and given[:-1] == names:  # `serve(request, response, next)`
            yield from (call.arguments[-1], call.callee)


def _is_parameter(inner: Definition, name: str) -> bool:
    scope = inner.outer
    while scope.is_function and name not in scope.scope.bindings:
        scope = scope.outer
    return any(type(each.value) is Argument for each in scope.scope.bindings.get(name, ()))


def _is_class_view(value: Made) -> bool:
    return type(value.maker) is Member and value.maker.name == AS_VIEW


def _may_handle(value: Value) -> bool:
    """A bare class is more often a model or a form than the view that is wrapped."""
    if type(value) is Made:
        has_arguments = bool(value.call and value.call.written.arguments)
        is_object = type(value.maker) is Definition and value.maker.scope.kind != "type"
        return _is_class_view(value) or (has_arguments and not is_object)
    return type(value) is Function
