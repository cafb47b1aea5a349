"""The type variables in a function's result, solved from its receiver and its arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics import calling
from opora.layers.semantics.annotations import SELF, Solver, solver_for, type_arguments_of
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import class_of
from opora.layers.semantics.values import Container, External, Instance, Value, Values, union
from opora.layers.syntax.expressions import Choice, Expr, Name, Subscript

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project


def solver(
    project: Project, function: Definition, receiver: Value | None, passed: calling.Passed
) -> Solver:
    def solve(name: str) -> Values:
        instance = Instance(receiver) if type(receiver) is Definition else receiver
        if name == SELF:
            return (instance,) if instance else ()
        owner = class_of(project, function)
        if (
            owner
            and type(instance) is Instance
            and (own := solver_for(project, instance, owner)(name))
        ):
            return own
        for parameter in function.scope.parameters:
            if _mentions(parameter.annotation, name):
                is_receiver = parameter.kind == "receiver" and receiver
                given = (receiver,) if is_receiver and receiver else passed(parameter.name)
                if values := union(_match(parameter.annotation, each, name) for each in given):
                    return values
        return ()

    return solve


def _mentions(annotation: Expr, name: str) -> bool:
    if type(annotation) is Name:
        return annotation.id == name
    inner = annotation.options if type(annotation) is Choice else type_arguments_of(annotation)
    return any(_mentions(each, name) for each in inner)


def _match(annotation: Expr, value: Value, name: str) -> Values:
    """What the variable must be for the value to have the annotated type."""
    if type(annotation) is Choice:
        # `type[T] | T`: the more particular option is tried first.
        options = sorted(annotation.options, key=lambda each: type(each) is not Subscript)
        return next(filter(None, (_match(each, value, name) for each in options)), ())
    if type(annotation) is not Subscript:
        return (value,) if _mentions(annotation, name) else ()
    arguments = type_arguments_of(annotation)
    parts: tuple[Values, ...] = ()
    if type(value) is External or (type(value) is Definition and value.is_class):
        parts, arguments = ((Instance(value, "annotation"),),), arguments[-1:]
    elif type(value) is Container:
        parts = value.parts
    elif type(value) is Instance:
        parts = value.type_arguments
    pairs = zip(arguments, parts, strict=False)
    return union(_match(inner, each, name) for inner, values in pairs for each in values)
