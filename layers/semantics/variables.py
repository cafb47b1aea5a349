"""The values of variables and fields, as other scopes see them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics.annotations import instances, solver_for
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    descendants,
    field_bindings,
    has_member,
    project_lineage,
)
from opora.layers.semantics.keys import outline_key
from opora.layers.semantics.memo import inferred
from opora.layers.semantics.names import visible_bindings
from opora.layers.semantics.values import Instance, Slot, Values, union
from opora.layers.syntax.facts import Binding

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

MAX_BINDINGS = 24
MAX_SUBCLASSES = 12


@inferred(cost=1)
def variable(project: Project, slot: Slot) -> Values:
    bindings = visible_bindings(project, slot.owner, slot.name)[:MAX_BINDINGS]
    frame = project.frame(slot.owner)
    annotated = [binding for binding in bindings if binding.annotation]
    return union(map(frame.binding, annotated)) or union(map(frame.binding, bindings))


@inferred(cost=1)
def field(project: Project, instance: Instance, name: str) -> Values:
    """By the nearest annotation; or else whatever its classes assign; or else their subclasses."""
    assert isinstance(instance.of, Definition)
    assigned: list[tuple[Definition, Binding]] = []
    has_default = False
    for cls in project_lineage(project, instance.of):
        defaults = visible_bindings(project, cls, name)
        for binding in (*defaults, *field_bindings(project, cls, name)):
            scope = cls.file.definitions[binding.scope]
            if binding.annotation:
                solve = solver_for(project, instance, cls)
                if declared := instances(project, scope, binding.annotation, solve):
                    return declared + _narrower(project, assigned, instance)
            if scope is not cls or not has_default:
                assigned.append((scope, binding))
        has_default = has_default or bool(defaults)
    return _assigned(project, assigned, instance) or _set_by_subclasses(project, instance.of, name)


def _narrower(
    project: Project, assigned: list[tuple[Definition, Binding]], instance: Instance
) -> Values:
    """What subclasses of the annotating class put in its place."""
    return _assigned(project, [each for each in assigned if each[0].is_class], instance)


def _assigned(
    project: Project, assigned: list[tuple[Definition, Binding]], instance: Instance
) -> Values:
    found = []
    for scope, binding in assigned[:MAX_BINDINGS]:
        is_plain_method = scope.outer.is_class and "classmethod" not in scope.scope.traits
        receiver = instance if scope.is_function and is_plain_method else None
        found.append(project.frame(scope, receiver).binding(binding))
    return union(found)


def _set_by_subclasses(project: Project, cls: Definition, name: str) -> Values:
    """For `form_class = None` in a base that its subclasses complete."""
    project.memo.depend_on(outline_key("members", name))
    assigned = [
        (each.file.definitions[binding.scope], binding)
        for each in descendants(project, cls, MAX_SUBCLASSES)
        if has_member(each, name)
        for binding in (
            *visible_bindings(project, each, name),
            *field_bindings(project, each, name),
        )
    ]
    return union(project.frame(scope).binding(each) for scope, each in assigned[:MAX_BINDINGS])
