"""Handlers for Java's imports, types and annotations."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, type_syntax
from opora.layers.syntax.braces import child_of_type
from opora.layers.syntax.expressions import Attribute, Choice, Expr, Imported, Name
from opora.layers.syntax.type_syntax import type_form
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

# By convention, packages are in lower case and classes are not.
_QUALIFIED = re.compile(r"([a-z]\w*(?:\.[a-z_]\w*)*)\.([A-Z][\w$]*)((?:\.[\w$]+)*)")


def import_(walker: Walker, node: Node) -> None:
    spelt = walker.text(child_of_type(node, "scoped_identifier", "identifier"))
    takes_all, line = child_of_type(node, "asterisk"), line_of(node)
    found = _QUALIFIED.fullmatch(spelt)
    if found is None:
        module, _, name = (f"{spelt}.*" if takes_all else spelt).rpartition(".")
        walker.bind_import(name, module, name, line)
    elif not found[3]:
        walker.bind_import("*" if takes_all else found[2], found[1], found[2], line)
    else:
        walker.bind_import(None, found[1], found[2], line)
        member = qualified(spelt, line)
        if type(member) is Attribute and not takes_all:
            walker.bind_also(member.name, member, line)
            walker.scope.reads.append(member)


def qualified(spelt: str, line: int) -> Expr:
    """`java.util.Map.Entry`, or None for a name that does not start with a package."""
    found = _QUALIFIED.fullmatch(spelt)
    if found is None:
        return None
    named: Expr = Imported(found[1], found[2])
    for name in found[3].split(".")[1:]:
        named = Attribute(named, name, line)
    return named


def scoped(walker: Walker, node: Node) -> Expr:
    if named := qualified(walker.text(node), line_of(node)):
        return named
    outer, *_, name = parts_of(node)
    return walker.read_attribute(walker.visit(outer), walker.text(name), line_of(name))


def name(walker: Walker, node: Node) -> Expr:
    spelt = walker.text(node)
    return None if spelt == "var" else walker.read_name(spelt, line_of(node))


def primitive(walker: Walker, node: Node) -> Expr:
    return Name(walker.text(node), line_of(node))


def generic(walker: Walker, node: Node) -> Expr:
    head = walker.visit(node.named_child(0))
    arguments = braces.values_in(walker, child_of_type(node, "type_arguments"))
    return type_syntax.generic(head, arguments, line_of(node))


def array(walker: Walker, node: Node) -> Expr:
    return type_form("list", walker.field(node, "element"))


def alternatives(walker: Walker, node: Node) -> Expr:
    return Choice(braces.values_in(walker, node))


def type_parameters(walker: Walker, node: Node) -> dict[str, Expr]:
    """A definition's type parameters, each with its bound."""
    bounds = {}
    for each in parts_of(node.child_by_field_name("type_parameters")):
        spelt = walker.text(child_of_type(each, "type_identifier"))
        bounds[spelt] = walker.visit(child_of_type(each, "type_bound"))
    return bounds


def annotation(walker: Walker, node: Node) -> Expr:
    """`@Get("/orders")` is read as a call, and `@Override` as a name."""
    callee = walker.unread(walker.field(node, "name"))
    if node.type == "marker_annotation":
        return callee
    arguments, keywords = [], {}
    for part in parts_of(node.child_by_field_name("arguments")):
        if part.type == "element_value_pair":
            keywords[braces.field_text(walker, part, "key")] = walker.field(part, "value")
        else:
            arguments.append(walker.visit(part))
    return walker.call(callee, arguments, keywords, line_of(node))


def annotation_nodes(declaration: Node) -> list[Node]:
    return parts_of(child_of_type(declaration, "modifiers"))


def annotation_names(walker: Walker, declaration: Node) -> set[str]:
    names = (braces.field_text(walker, each, "name") for each in annotation_nodes(declaration))
    return {each.rpartition(".")[2] for each in names}


def note_annotations(walker: Walker, declaration: Node) -> None:
    """Those of a field or a parameter, which count as uses by the scope around."""
    for each in annotation_nodes(declaration):
        if type(used := walker.visit(each)) is Name:
            walker.scope.reads.append(used)
