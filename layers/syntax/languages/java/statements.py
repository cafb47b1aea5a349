"""Handlers for Java's local variables and assignments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces, branching
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Attribute, Derived, Expr, Name, Subscript
from opora.layers.syntax.languages.java import types
from opora.layers.syntax.type_syntax import unless_string, value_of_type
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node


def local_variables(walker: Walker, node: Node) -> None:
    """Also a resource of a `try`, which is its own declarator."""
    declared = walker.field(node, "type")
    for declarator in node.children_by_field_name("declarator") or [node]:
        if name := field_text(walker, declarator, "name"):
            value = walker.field(declarator, "value")
            type_ = types.with_dimensions(declared, declarator)
            walker.bind(name, value, line_of(declarator), unless_string(value, type_))


def assignment(walker: Walker, node: Node) -> Expr:
    left, value = node.child_by_field_name("left"), walker.field(node, "right")
    target = walker.visit(left)
    if field_text(walker, node, "operator") != "=":
        return target
    if type(target) is Name and target.versions and walker.scope.kind != "class":
        braces.assign(walker, target.id, value, target.line)
    elif isinstance(target, Attribute | Subscript):
        walker.unread(target)
        braces.store(walker, target, value)
    return value


def block(walker: Walker, node: Node) -> None:
    statements = parts_of(node)
    names = [
        field_text(walker, declarator, "name")
        for statement in statements
        for declarator in statement.children_by_field_name("declarator")
    ]
    braces.block(walker, statements, names)


def initializer(walker: Walker, node: Node) -> None:
    """`static { ... }`, whose variables are not fields."""
    with walker.inside(braces.anonymous(walker, "function", node, node), bind=False):
        walker.visit_children(node)


def for_each(walker: Walker, node: Node) -> None:
    name, declared = field_text(walker, node, "name"), walker.field(node, "type")
    element = Derived("element", walker.field(node, "value"))
    with braces.shadowing(walker, [name]), branching.repeated(walker):
        walker.bind(name, element, line_of(node), declared)
        walker.field(node, "body")


def caught(walker: Walker, node: Node) -> None:
    declared = walker.visit(child_of_type(node, "catch_type"))
    walker.bind(field_text(walker, node, "name"), None, line_of(node), declared)


def instance_of(walker: Walker, node: Node) -> Expr:
    walker.field(node, "left")
    walker.field(node, "pattern")
    declared = walker.field(node, "right")
    if name := field_text(walker, node, "name"):
        walker.bind(name, None, line_of(node), declared)
    return value_of_type("boolean")


def type_pattern(walker: Walker, node: Node) -> None:
    """`case Circle circle ->`, and a component of a record pattern."""
    *before, name = parts_of(node) or [node]
    declared = [walker.visit(each) for each in before]
    walker.bind(walker.text(name), None, line_of(node), declared[-1] if declared else None)
