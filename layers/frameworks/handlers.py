"""Finds the project's function or class behind what a framework is handed."""

from opora.layers.frameworks.evaluation import calls
from opora.layers.frameworks.evaluation.attributes import AS_VIEW
from opora.layers.frameworks.evaluation.reading import Reading
from opora.layers.frameworks.evaluation.values import (
    Activation,
    Arg,
    Function,
    Made,
    Member,
    Value,
)
from opora.layers.frameworks.graph import Handler
from opora.layers.languages.expressions import Argument, Attribute, Name, dotted_name
from opora.layers.linking.definitions import Definition, LoadedFile

MAX_WRAPPERS = 6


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
    if type(value) is not Made or not value.call or _is_class_view(value):
        return None
    for position in range(min(len(value.call.written.arguments), 3)):
        if _may_handle(given := calls.argument(reading, value.call, Arg(position))):
            return given
    return None


def _enclosed(reading: Reading, wrapper: Function) -> Value:
    """The function that a closure calls or hands on, if an enclosing function was passed it."""
    definition = wrapper.definition
    at = Activation(definition, None, wrapper.outer)
    parameters, calls_made = definition.scope.parameters, definition.scope.calls
    if any(each.kind in ("rest", "options") for each in parameters):
        used = [each for call in calls_made for each in (call.callee, *call.arguments[:1])]
    else:  # a view may use a function that it was given, but only a wrapper passes all on to it
        names = [each.name for each in parameters]
        used = [c.callee for c in calls_made if list(map(dotted_name, c.arguments)) == names]
        callees = (call.callee for call in calls_made)
        used += [
            each.of for each in callees if type(each) is Attribute and each.name == "ServeHTTP"
        ]
    for name in used:
        is_passed = type(name) is Name and not name.versions and _is_parameter(definition, name.id)
        if is_passed and _may_handle(found := reading.evaluate(at, name)):
            return found
    return None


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
        is_wrapper = type(value.maker) is not Definition and bool(value.call)
        return _is_class_view(value) or (is_wrapper and _has_arguments(value))
    return type(value) is Function


def _has_arguments(value: Made) -> bool:
    return bool(value.call and value.call.written.arguments)


def python_command(file: LoadedFile) -> str | None:
    """What runs a file as a program, if it is meant to be one."""
    if file.path.endswith("/__main__.py"):
        return f"python -m {file.module.qualified_name.removesuffix('.__main__')}"
    return f"python {file.path}" if file.module.scope.main_lines else None
