"""The type variables in a function's result, solved from its receiver and its arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics import calling
from opora.layers.semantics.annotations import SELF, Solver, bounds_of, generic_bases, solver_for
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import class_of
from opora.layers.semantics.values import (
    Container,
    External,
    Instance,
    Value,
    Values,
    simple_type,
    union,
)
from opora.layers.syntax.expressions import Choice, Expr, Name, Subscript, last_name
from opora.layers.syntax.type_syntax import type_arguments_of, variable_key

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project


def solver(
    project: Project, function: Definition, receiver: Value | None, passed: calling.Passed
) -> Solver:
    def solve(name: str) -> Values:
        instance = Instance(receiver) if type(receiver) is Definition else receiver
        if name == SELF:
            return (instance,) if instance else ()
        is_compiled = function.language.overloads
        if is_compiled and (stated := passed(variable_key(name))):
            return stated
        owner = class_of(project, function)
        if (
            owner
            and type(instance) is Instance
            and (own := solver_for(project, instance, owner)(name))
        ):
            return own
        for parameter in function.scope.parameters:
            if mentions(parameter.annotation, name):
                is_receiver = parameter.kind == "receiver" and receiver
                given = (receiver,) if is_receiver and receiver else passed(parameter.name)
                if values := union(_match(project, parameter.annotation, e, name) for e in given):
                    return values
        return bounds_of(project, function)(name) if is_compiled else ()

    return solve


def mentions(annotation: Expr, name: str) -> bool:
    if type(annotation) is Name:
        return annotation.id == name
    inner = annotation.options if type(annotation) is Choice else type_arguments_of(annotation)
    return any(mentions(each, name) for each in inner)


def _match(project: Project, annotation: Expr, value: Value, name: str) -> Values:
    """What the variable must be for the value to have the annotated type."""
    if type(annotation) is Choice:
        # `type[T] | T`: the more particular option is tried first.
        options = sorted(annotation.options, key=lambda each: type(each) is not Subscript)
        return next(filter(None, (_match(project, each, value, name) for each in options)), ())
    if type(annotation) is not Subscript:
        return (value,) if mentions(annotation, name) else ()
    arguments = type_arguments_of(annotation)
    parts: tuple[Values, ...] = ()
    if type(value) is External or (type(value) is Definition and value.is_class):
        parts, arguments = ((Instance(value, "annotation"),),), arguments[-1:]
    elif type(value) is Container:
        parts = value.parts
    elif type(value) is Instance:
        # `Orders implements Source<Order>` is a Source by its base.
        views = generic_bases(project, value)
        seen = next((v for v in views if simple_type(v) == last_name(annotation)), value)
        parts = seen.parts if type(seen) is Container else getattr(seen, "type_arguments", ())
    elif type(value) is Definition and value.language.library_types:
        # A lambda says nothing of its parameters, but `Func<A, R>` takes R from what it returns.
        is_result = mentions(arguments[-1], name) and _ends_with_result(value, annotation)
        if value.language.type_forms.get(last_name(annotation) or "") == "first":
            return _match(project, arguments[-1], value, name)
        parts, arguments = (calling.applied(project, value) if is_result else (),), arguments[-1:]
    pairs = zip(arguments, parts, strict=False)
    return union(_match(project, inner, each, name) for inner, values in pairs for each in values)


def _ends_with_result(function: Definition, annotation: Expr) -> bool:
    library = function.language.library_types
    return library is not None and library.functions.get(last_name(annotation) or "") == -1
