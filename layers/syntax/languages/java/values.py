"""Handlers for Java's expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import (
    Attribute,
    Collection,
    Derived,
    Expr,
    Name,
    Subscript,
    last_name,
)
from opora.layers.syntax.facts import Parameter
from opora.layers.syntax.languages.java import definitions, types
from opora.layers.syntax.languages.java.definitions import CONSTRUCTOR, THIS
from opora.layers.syntax.languages.java.library import CONTAINER_NAMES, OVER_ELEMENTS
from opora.layers.syntax.type_syntax import type_form
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_member = braces.member("object", "field")
_PACKAGE_ROOTS = (b"java.", b"javax.", b"jakarta.", b"com.", b"org.", b"io.", b"net.")
_LITERAL_TYPES = {
    "character_literal": "char",
    "decimal_integer_literal": "int",
    "decimal_floating_point_literal": "double",
    "true": "boolean",
    "false": "boolean",
}


def field_access(walker: Walker, node: Node) -> Expr:
    if field_text(walker, node, "field") == THIS:  # Outer.this
        return Derived("instance", walker.field(node, "object"))
    if walker.source.startswith(_PACKAGE_ROOTS, node.start_byte) and (
        named := types.qualified(walker.text(node), line_of(node))
    ):
        return named
    return _member(walker, node)


def invocation(walker: Walker, node: Node) -> Expr:
    written = node.child_by_field_name("name") or node
    name, line = walker.text(written), line_of(written)
    holder = node.child_by_field_name("object")
    callee = Attribute(walker.visit(holder), name, line) if holder else Name(name, line)
    passed: list[Expr] = []
    if type(callee) is Attribute and name in OVER_ELEMENTS:
        passed = [Derived("element", callee.of), Subscript(callee.of, None, 0)]
    arguments = [
        lambda_(walker, each, passed)
        if each.type == "lambda_expression"
        else _argument(walker, each)
        for each in parts_of(node.child_by_field_name("arguments"))
    ]
    return walker.call(callee, arguments, {}, line)


def _argument(walker: Walker, node: Node) -> Expr:
    """A literal is passed as a value of its type, which is what tells overloads apart."""
    value, type_ = walker.visit(node), _LITERAL_TYPES.get(node.type)
    if node.type == "method_invocation" and field_text(walker, node, "name") == "toString":
        type_ = "String"
    return Derived("instance", Name(type_, line_of(node))) if type_ else value


def constructor_invocation(walker: Walker, node: Node) -> Expr:
    """`this(...)` and `super(...)`."""
    callee = Attribute(walker.field(node, "constructor"), CONSTRUCTOR, line_of(node))
    arguments = braces.values_in(walker, node.child_by_field_name("arguments"))
    return braces.call(walker, callee, arguments, node)


def creation(walker: Walker, node: Node) -> Expr:
    written = node.child_by_field_name("type") or node
    for outer in parts_of(node)[:1]:  # outer.new Inner()
        if outer != written:
            walker.visit(outer)
    type_ = braces.base(walker, written) if written != node else None
    cls = type_.of if type(type_) is Subscript else type_
    arguments = braces.values_in(walker, node.child_by_field_name("arguments"))
    if body := child_of_type(node, "class_body"):
        name = f"new {last_name(cls)}"
        return Derived("instance", definitions.anonymous_class(walker, body, type_, name))
    made = braces.call(walker, cls, arguments, node)
    is_container = type_ is not cls and last_name(cls) in CONTAINER_NAMES
    return Derived("instance", type_) if is_container else made


def lambda_(walker: Walker, node: Node, passed: list[Expr] | None = None) -> Expr:
    """`passed` is what its parameters get, where the method that it is handed to is known."""
    body, written = node.child_by_field_name("body"), node.child_by_field_name("parameters")
    scope = braces.anonymous(walker, "function", node, body)
    if written and written.type == "identifier":
        scope.parameters = [Parameter(walker.text(written))]
    else:
        scope.parameters = [
            definitions.parameter_of(walker, each, {}) for each in parts_of(written)
        ]
    for parameter, value in zip(scope.parameters, passed or (), strict=False):
        parameter.default = value
    with walker.inside(scope, bind=False) as defined:
        scope.returns += filter(None, [walker.visit(body)])
    return defined


def method_reference(walker: Walker, node: Node) -> Expr:
    parts = parts_of(node)
    holder = walker.visit(parts[0])
    if child_of_type(node, "new"):
        return holder
    return walker.read_attribute(holder, walker.text(parts[-1]), line_of(parts[-1]))


def array_creation(walker: Walker, node: Node) -> Expr:
    element, *others = braces.values_in(walker, node)
    items = others[-1] if others else None
    return items if type(items) is Collection else Derived("instance", type_form("list", element))


def array(walker: Walker, node: Node) -> Expr:
    return Collection("list", braces.values_in(walker, node))
