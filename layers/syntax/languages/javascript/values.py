"""Handlers for JavaScript's plain expressions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.expressions import Collection, Derived, Expr, Imported, Template, Text
from opora.layers.syntax.languages.javascript.exports import OWN_MODULE
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_member = braces.member("object", "property")


def identifier(walker: Walker, node: Node) -> Expr:
    name = walker.text(node)
    return Imported(OWN_MODULE) if name == "exports" else walker.read_name(name, line_of(node))


def member(walker: Walker, node: Node) -> Expr:
    if walker.source.startswith(b"module.exports", node.start_byte, node.end_byte) and (
        walker.text(node) == "module.exports"
    ):
        return Imported(OWN_MODULE)
    return _member(walker, node)


def template(walker: Walker, node: Node) -> Expr:
    parts = [
        braces.inner(walker, part)
        if part.type == "template_substitution"
        else braces.unescaped(walker.text(part))
        for part in parts_of(node)
    ]
    texts = [part.value for part in parts if type(part) is Text]
    if len(texts) < len(parts):
        return Template(parts)
    return Text("".join(texts)[: braces.MAX_TEXT_CHARS])


def array(walker: Walker, node: Node) -> Expr:
    return Collection("tuple", braces.values_in(walker, node))


def yield_(walker: Walker, node: Node) -> None:
    value = braces.inner(walker, node)
    delegates = braces.child_of_type(node, "*")
    walker.scope.yields.append(Derived("element", value) if delegates else value)
