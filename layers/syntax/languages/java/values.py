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
    Text,
    last_name,
)
from opora.layers.syntax.facts import Parameter
from opora.layers.syntax.languages.java import definitions, types
from opora.layers.syntax.languages.java.definitions import CONSTRUCTOR, THIS
from opora.layers.syntax.type_syntax import construct, generic_head, type_form
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_member = braces.member("object", "field")
_PACKAGE_ROOTS = (b"java.", b"javax.", b"jakarta.", b"com.", b"org.", b"io.", b"net.")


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
    result = walker.call(
        callee, braces.values_in(walker, node.child_by_field_name("arguments")), {}, line
    )
    stated = braces.values_in(walker, node.child_by_field_name("type_arguments"))
    walker.scope.calls[result.call].type_arguments = tuple(stated)
    return result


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
    cls = generic_head(type_)
    arguments = braces.values_in(walker, node.child_by_field_name("arguments"))
    if body := child_of_type(node, "class_body"):
        name = f"new {last_name(cls)}"
        return Derived("instance", definitions.anonymous_class(walker, body, type_, name))
    return construct(walker, type_, arguments, {}, getattr(cls, "line", line_of(node)))


def lambda_(walker: Walker, node: Node) -> Expr:
    body, written = node.child_by_field_name("body"), node.child_by_field_name("parameters")
    scope = braces.anonymous(walker, "function", node, body)
    if written and written.type == "identifier":
        scope.parameters = [Parameter(walker.text(written))]
    else:
        scope.parameters = [definitions.parameter_of(walker, each) for each in parts_of(written)]
    with walker.inside(scope, bind=False) as defined:
        value = walker.visit(body)
        if body and body.type != "block":
            scope.returns.append(value)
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
    if type(items) is Collection and {*map(type, items.items)} == {Text}:
        return items
    for _ in range(sum(walker.text(each).startswith("[") for each in parts_of(node))):
        element = type_form("list", element)
    return Derived("instance", element)


def array(walker: Walker, node: Node) -> Expr:
    return Collection("list", braces.values_in(walker, node))
