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
    return None if spelt == "var" else type_syntax.type_name(walker, spelt, line_of(node))


def primitive(walker: Walker, node: Node) -> Expr:
    return Name(walker.text(node), line_of(node), is_type=True)


def generic(walker: Walker, node: Node) -> Expr:
    head = walker.visit(node.named_child(0))
    arguments = braces.values_in(walker, child_of_type(node, "type_arguments"))
    return type_syntax.generic(head, arguments, line_of(node))


def array(walker: Walker, node: Node) -> Expr:
    type_ = walker.field(node, "element")
    for _ in range(braces.field_text(walker, node, "dimensions").count("[")):
        type_ = type_form("list", type_)
    return type_


def with_dimensions(type_: Expr, declarator: Node) -> Expr:
    """`int counts[]` is an array too."""
    return type_form("list", type_) if declarator.child_by_field_name("dimensions") else type_


def class_literal(walker: Walker, node: Node) -> Expr:
    return type_syntax.value_of_type("Class", braces.inner(walker, node))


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


def note_annotations(walker: Walker, declaration: Node) -> list[Expr]:
    """A field's or a parameter's annotations, recorded as uses by the scope around."""
    annotations = [walker.visit(each) for each in annotation_nodes(declaration)]
    walker.scope.reads += [each for each in annotations if type(each) is Name]
    return annotations
