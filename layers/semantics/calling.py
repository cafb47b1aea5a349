"""What a call returns."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from opora.layers.semantics import generics, library, members
from opora.layers.semantics.annotations import instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import overridden, overriders
from opora.layers.semantics.memo import inferred
from opora.layers.semantics.values import (
    Bound,
    Container,
    External,
    Instance,
    Site,
    Value,
    Values,
    list_of,
    plain,
    union,
)
from opora.layers.syntax.expressions import Attribute, Derived, Expr, Imported, Name, simple_name
from opora.layers.syntax.facts import Call, Parameter
from opora.layers.syntax.type_syntax import generic, variable_key

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# Gives the values passed for a parameter of the called function. Most calls never ask.
Passed = Callable[[str], Values]
MAX_RETURNS = 16
MAX_OVERRIDERS = 4


def _nothing_passed(_name: str) -> Values:
    return ()


def result(frame: Frame, callee: Value, site: Site) -> Values:
    function, receiver = unbind(callee)
    call = site.call
    if type(function) is External and frame.scope.language.library_types and is_construction(call):
        if frame.scope.language.type_forms.get(function.name) not in (None, "marker"):
            written = generic(call.callee, list(call.type_arguments), call.line)
            return instances(frame.project, frame.scope, written)
        return (Instance(function, "constructor", stated_types(frame, call), site),)
    if type(function) is External:
        return library.result(frame, function, receiver, site)
    if type(function) is Definition and function.is_class:
        return (Instance(function, "constructor", stated_types(frame, call), site),)
    if type(callee) is Instance and type(callee.of) is External:
        return library.invoked(frame, callee) or (Instance(callee.of, site=site),)
    found = []
    for function, receiver in _runs(frame.project, callee):
        passed = partial(passed_for, frame, call, function, receiver is not None)
        found.append(returned(frame.project, function, receiver, passed))
    return (
        callee.parts[0] if type(callee) is Container and callee.kind == "callable" else union(found)
    )


def is_construction(call: Call) -> bool:
    """Whether what is called is written as a type, as it is after `new`."""
    written = call.callee
    if not simple_name(written)[:1].isupper():
        return False
    while type(written) is Attribute:
        written = written.of
    return type(written) is Imported or (
        type(written) is Name and written.is_type and not written.id.islower()
    )


def stated_types(frame: Frame, call: Call) -> tuple[Values, ...]:
    return tuple(instances(frame.project, frame.scope, each) for each in call.type_arguments)


def passed_for(frame: Frame, call: Call, function: Definition, is_bound: bool, name: str) -> Values:
    """What a call gives for a parameter, or states for a type variable, named by its key."""
    for variable, stated in zip(function.scope.type_parameters, call.type_arguments, strict=False):
        if name == variable_key(variable):
            return instances(frame.project, frame.scope, stated)
    return frame.evaluate(argument(function, call, name, is_bound))


def applied(project: Project, callee: Value, values: Values = ()) -> Values:
    """The result of a call that is not written out, as of a decorator, with one argument."""
    if type(callee) is Definition and callee.is_class:
        return (Instance(callee),)
    if type(callee) is Container and callee.kind == "callable":
        return callee.parts[0]
    found = []
    for function, receiver in _runs(project, callee):
        first = {each.name: values for each in explicit_parameters(function, bool(receiver))[:1]}
        found.append(returned(project, function, receiver, lambda name: first.get(name, ())))  # noqa: B023
    return union(found)


def unbind(callee: Value) -> tuple[Value, Value | None]:
    return (callee.function, callee.receiver) if type(callee) is Bound else (callee, None)


def _runs(project: Project, callee: Value) -> list[tuple[Definition, Value | None]]:
    function, receiver = unbind(callee)
    if type(function) is Definition and function.is_function:
        return [(function, receiver)]
    return [(method, callee) for method in members.protocol_methods(project, callee, "call")]


def explicit_parameters(function: Definition, is_bound: bool) -> list[Parameter]:
    parameters = function.scope.parameters
    has_receiver = is_bound and parameters and parameters[0].kind == "receiver"
    return parameters[1:] if has_receiver else parameters


def argument(function: Definition, call: Call, name: str, is_bound: bool) -> Expr:
    """The expression that a call passes for a parameter."""
    if name in call.keywords:
        return call.keywords[name]
    parameters = explicit_parameters(function, is_bound)
    for parameter, passed in zip(parameters, call.arguments, strict=False):
        if parameter.kind in ("rest", "keyword") or (
            type(passed) is Derived and passed.how == "spread"
        ):
            break
        if parameter.name == name:
            return passed
    return None


def returned(
    project: Project, function: Definition, receiver: Value | None, passed: Passed = _nothing_passed
) -> Values:
    project.memo.depend_on(function.key)
    values: Values = ()
    if function.scope.annotation:
        solve = generics.solver(project, function, receiver, passed)
        values = instances(project, function.outer, function.scope.annotation, solve)
    # A compiler goes by the declared type, whatever the body returns.
    if not values and not (function.scope.annotation and function.language.checks_members):
        stand_in = receiver and plain(receiver)
        values, wanted = _from_body(project, function, stand_in, ())
        if given := tuple((name, found) for name in wanted if (found := passed(name))):
            values, _ = _from_body(project, function, stand_in, given)
        if receiver and stand_in in values:
            values = tuple(receiver if each == stand_in else each for each in values)
    if "context" in function.scope.traits:
        yielded = union(each.parts[0] for each in values if type(each) is Container)
        return (Container("context", (yielded,)),)
    return values


@inferred(cost=2, when_spent=((), ()))
def _from_body(
    project: Project,
    function: Definition,
    receiver: Value | None,
    arguments: tuple[tuple[str, Values], ...],
) -> tuple[Values, tuple[str, ...]]:
    """What it returns, and the parameters whose values would tell more."""
    scope = function.scope
    frame = project.frame(function, receiver, dict(arguments))
    if scope.yields:
        return list_of(union(map(frame.evaluate, scope.yields[:MAX_RETURNS]))), frame.wanted
    values = union(map(frame.evaluate, scope.returns[:MAX_RETURNS]))
    if not values and scope.kind == "method" and not scope.annotation:
        values = _from_relatives(project, function)
    return values, frame.wanted


def _from_relatives(project: Project, method: Definition) -> Values:
    """An override keeps its base's annotation; an abstract method returns what overrides do."""
    if base := next((each for each in overridden(project, method) if each.scope.annotation), None):
        return instances(project, base.outer, base.scope.annotation)
    if method.scope.returns:
        return ()
    return union(
        returned(project, each, None) for each in overriders(project, method)[:MAX_OVERRIDERS]
    )
