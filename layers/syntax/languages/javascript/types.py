"""Handlers for TypeScript's types. Each returns the expression that stands for the type."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, type_syntax
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Collection,
    Derived,
    Expr,
    Pairs,
    Text,
    dotted_name,
)
from opora.layers.syntax.type_syntax import type_form
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node


# The grammar reads neither `export type *` nor a generic call signature after one that ends
# with its line.
_EXPORT_TYPES = re.compile(r"^export type (?=\*)", re.MULTILINE)
_SIGNATURE_END = re.compile(r"""(?:\): .*|^\s*[>}\])].*)[\w\]>})'"]$|^\s*[>}\]]$""")
_SIGNATURE_START = re.compile(r"[ \t]+<(?:$|const |[A-Z]\w*(?: extends\b| =|,|>\())", re.MULTILINE)
# Nor does it read `using` and `await using`, which declare a constant.
_USING = re.compile(
    r"(?m)((?:^|[{;(])[ \t]*)(?:await[ \t]+)?using(?=[ \t]+[\w$]+[ \t]*(?:[=:]|of\b))"
)


def prepare(text: str) -> str:
    text = _USING.sub(r"\1const", text) if "using " in text else text
    lines = _EXPORT_TYPES.sub("export ", text).split("\n")
    previous = 0
    for number, line in enumerate(lines if _SIGNATURE_START.search(text) else ()):
        if _SIGNATURE_START.match(line) and _SIGNATURE_END.search(lines[previous][-200:]):
            lines[previous] += ";"
        if line.lstrip()[:1] not in "/*":
            previous = number
    return "\n".join(lines)


def generic(walker: Walker, node: Node) -> Expr:
    head = walker.field(node, "name")
    arguments = braces.values_in(walker, node.child_by_field_name("type_arguments"))
    if dotted_name(head) in ("ReturnType", "InstanceType") and arguments:
        return Derived("type", Derived("result", Derived("instance", arguments[0])))
    return type_syntax.generic(head, arguments, line_of(node))


def array(walker: Walker, node: Node) -> Expr:
    return type_form("list", braces.inner(walker, node))


def tuple_(walker: Walker, node: Node) -> Expr:
    return type_form("tuple", *braces.values_in(walker, node))


def union(walker: Walker, node: Node) -> Expr:
    """An intersection is read as a union too: a member may come from any of its parts."""
    options: list[Expr] = []
    pending = [node]
    while pending:
        part = pending.pop()
        if part.type == node.type:
            pending += reversed(parts_of(part))
        elif option := walker.visit(part):
            options.append(option)
    return Choice(options)


def conditional(walker: Walker, node: Node) -> Expr:
    """`A extends B ? C : D` is either."""
    return Choice(braces.values_in(walker, node)[2:])


def function(walker: Walker, node: Node) -> Expr:
    parameters = parts_of(node.child_by_field_name("parameters"))
    passed = [walker.field(each, "type") for each in parameters]
    return type_form("callable", *passed, walker.field(node, "return_type"))


def predicate(walker: Walker, node: Node) -> Expr:
    """`value is Order`. It is read as a function that gives an Order, which no truth value is."""
    return type_form("callable", walker.field(node, "type"))


def constructor(walker: Walker, node: Node) -> Expr:
    return type_form("class", walker.field(node, "type"))


def this(_walker: Walker, _node: Node) -> Expr:
    return type_form("self")


def query(walker: Walker, node: Node) -> Expr:
    """`typeof value`."""
    return Derived("type", braces.inner(walker, node))


def lookup(walker: Walker, node: Node) -> Expr:
    """`App["scene"]` is the type of that member, and `Orders[number]` that of an item."""
    parts = parts_of(node) or [node]
    holder, index = parts[0], parts[-1]
    value = Derived("instance", walker.visit(holder))
    key = walker.text(index)
    if key[:1] in "\"'":
        return Derived("type", Attribute(value, key[1:-1], line_of(index)))
    walker.visit(index)
    return Derived("type", Derived("spread", value))


def cast(walker: Walker, node: Node) -> Expr:
    """`value as Type` and `<Type>value`. Where the type is `any`, the value still tells."""
    first, second = (*braces.values_in(walker, node), None, None)[:2]
    value, type_ = (first, second) if node.type == "as_expression" else (second, first)
    is_literal = isinstance(value, Text | Pairs | Collection) and (
        walker.text(node.named_child(0)) not in ("{}", "[]")
    )
    return Choice([value, Derived("instance", type_)]) if type_ and not is_literal else value


def first_value(walker: Walker, node: Node) -> Expr:
    """`value satisfies Type`."""
    return next(iter(braces.values_in(walker, node)), None)


def type_parameters(walker: Walker, node: Node) -> dict[str, Expr]:
    """A definition's type parameters, each with its constraint."""
    return {
        field_text(walker, each, "name"): walker.field(each, "constraint")
        for each in parts_of(node.child_by_field_name("type_parameters"))
    }
