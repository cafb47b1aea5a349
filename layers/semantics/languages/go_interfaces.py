"""A type implements an interface by having its methods, and never says so."""

from __future__ import annotations

from posixpath import dirname
from typing import TYPE_CHECKING

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import class_of, member, project_lineage
from opora.layers.semantics.keys import text_key
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import bindings_of
from opora.layers.syntax.expressions import (
    Collection,
    Defined,
    Expr,
    Imported,
    Subscript,
    Text,
    last_name,
)
from opora.layers.syntax.languages.go.definitions import METHOD_LIST
from opora.layers.syntax.languages.go.packages import neighbours
from opora.layers.syntax.type_syntax import generic_head

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project


def implements(project: Project, definition: Definition) -> list[Definition]:
    """For a type, the project's interfaces that it fits; for a method, their methods."""
    if definition.scope.kind in ("struct", "type") and definition.name:
        names = own_method_names(project, definition)
        wanted = (each.outer for name in names for each in _required(project, name))
        return [each for each in dict.fromkeys(wanted) if _fits(project, definition, each)]
    cls = class_of(project, definition) if definition.scope.owner else None
    if not cls:
        return []
    return [each for each in _required(project, definition.name) if _fits(project, cls, each.outer)]


def own_method_names(project: Project, cls: Definition) -> list[str]:
    return [
        binding.value.value
        for file in filter(None, map(project.load, neighbours(project.files, cls.path)))
        for binding in bindings_of(project, file.module, f"{cls.name}.{METHOD_LIST}")
        if type(binding.value) is Text
    ]


@remembered
def _required(project: Project, name: str) -> list[Definition]:
    """The interfaces' methods of this name."""
    return [
        each
        for file in project.files_with("members", name)
        if file.language.structural_interfaces
        for each in file.definitions
        if each.name == name and each.outer.scope.kind == "interface"
    ]


@remembered
def _fits(project: Project, cls: Definition, interface: Definition) -> bool:
    for each in project_lineage(project, interface):
        project.memo.depend_on(text_key(each.path))  # any edit may add a method to it
        for name, bindings in each.scope.bindings.items():
            found = next(iter(member(project, cls, name)), None)
            wanted = bindings[0].value
            if type(wanted) is not Defined or type(found) is not Definition:
                return False
            project.memo.depend_on(found.key)
            if _types(found) != _types(each.file.definitions[wanted.scope]):
                return False
            # An unexported method can be implemented only in the interface's own package.
            if name[0].islower() and dirname(each.path) != dirname(found.path):
                return False
    return True


def _types(method: Definition) -> list[object]:
    written = [each.annotation for each in method.scope.parameters] + [method.scope.annotation]
    return [_spelling(each) for each in written]


def _spelling(type_: Expr) -> object:
    """A type without its package, which each side may write or leave out."""
    index = type_.index if type(type_) is Subscript else None
    inner = index.items if type(index) is Collection else []
    head = generic_head(type_)
    name = head.name if type(head) is Imported else last_name(head)
    return name, [_spelling(each) for each in inner]
