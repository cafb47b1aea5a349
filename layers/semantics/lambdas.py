"""The types of a lambda's parameters, from the call that it is passed to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics import calling, containers, conversions, generics, overloads
from opora.layers.semantics.annotations import instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import member
from opora.layers.semantics.memo import inferred
from opora.layers.semantics.values import (
    Bound,
    Container,
    External,
    Instance,
    Value,
    Values,
    union,
)
from opora.layers.syntax.expressions import Attribute, Defined, Result
from opora.layers.syntax.facts import Call

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# Kotlin's functions that hand any receiver to a lambda.
_ON_RECEIVER = ("let", "also", "takeIf", "takeUnless", "use")


def parameter(project: Project, function: Definition, position: int) -> Values:
    types = _given(project, function) if "anonymous" in function.scope.traits else ()
    return types[position] if position < len(types) else ()


@inferred(cost=1)
def _given(project: Project, function: Definition) -> tuple[Values, ...]:
    frame, written = project.frame(function.outer), Defined(function.position)
    scope, count = function.outer.scope, len(function.scope.parameters)
    for position, call in enumerate(scope.calls):
        if written in call.arguments or written in call.keywords.values():
            _work_outwards(frame, call)
            options = [
                _passed(frame, call, each, written, count) for each in frame.callees(position)
            ]
            if type(call.callee) is Attribute and call.callee.name in _ON_RECEIVER:
                options.append((frame.receivers(call.callee),))
            return tuple(map(union, zip(*filter(None, options), strict=False)))
    # `Consumer<Order> check = order -> ...`, or a function's result.
    bindings = (each for bound in scope.bindings.values() for each in bound)
    declared = next((each.annotation for each in bindings if each.value == written), None)
    expected = declared or (scope.annotation if written in scope.returns else None)
    types, library = instances(project, function.outer, expected), conversions.library_of(frame)
    return next((conversions.parameters_of(project, library, each) or () for each in types), ())


def _work_outwards(frame: Frame, call: Call) -> None:
    """A long chain of calls, asked from its end, would be deeper than a frame goes."""
    chain = []
    while type(call.callee) is Attribute and type(inner := call.callee.of) is Result:
        chain.append(inner)
        call = frame.scope.scope.calls[inner.call]
    for each in reversed(chain):
        frame.evaluate(each)


def _passed(
    frame: Frame, call: Call, callee: Value, written: Defined, count: int
) -> tuple[Values, ...]:
    project = frame.project
    function, receiver = calling.unbind(callee)
    if type(function) is External:
        return _from_holder(project, receiver, count) or calling.stated_types(frame, call)[-1:]
    if type(function) is Definition and function.is_class:
        made = Instance(function, type_arguments=calling.stated_types(frame, call))
        found = (
            d for name in function.language.constructors for d in member(project, function, name)
        )
        constructors = tuple(Bound(each, made) for each in found if type(each) is Definition)
        function, receiver = calling.unbind(
            next(iter(overloads.best(frame, constructors, call)), made)
        )
    if type(function) is not Definition or not function.is_function:
        return ()
    is_bound = receiver is not None
    others = {
        each.name: calling.argument(function, call, each.name, is_bound)
        for each in function.scope.parameters
    }

    def passed(name: str) -> Values:
        is_lambda = type(others.get(name)) is Defined  # whose result would lead back here
        return () if is_lambda else calling.passed_for(frame, call, function, is_bound, name)

    solve = generics.solver(project, function, receiver, passed)
    for each in function.scope.parameters:
        if others[each.name] == written or each.kind == "rest":
            types = instances(project, function.outer, overloads.item_type(function, each), solve)
            return next(
                (
                    conversions.parameters_of(project, conversions.library_of(frame), type_) or ()
                    for type_ in types
                ),
                (),
            )
    return ()


def _from_holder(project: Project, holder: Value | None, count: int) -> tuple[Values, ...]:
    """A library's collection, optional or mock hands a lambda what it holds."""
    if type(holder) is not Container:
        return ()
    if holder.kind == "dict" and count == 2:
        return holder.parts
    return (containers.elements(project, (holder,)),)
