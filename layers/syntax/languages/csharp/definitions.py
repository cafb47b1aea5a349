"""Handlers for C#'s types and their members."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, namespaces
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import Defined, Derived, Expr
from opora.layers.syntax.facts import CLASS_KINDS, FUNCTION_KINDS, Parameter, Scope
from opora.layers.syntax.languages.csharp import types
from opora.layers.syntax.outlining import OPTIONAL
from opora.layers.syntax.type_syntax import (
    construct_as,
    unless_string,
)
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

THIS = "this"
# The name that a constructor is bound under: its own would hide the class from its members.
CONSTRUCTOR = "constructor"
INDEXER = "this[]"
INVOKE = "Invoke"
_TESTS = re.compile(r"\w*(?:Fact|Theory)|Test|TestCase|TestCaseSource|(?:Data)?TestMethod")
_TAG = re.compile(r'</?(?:summary|remarks|para|c)>|<(?:see|\w*paramref) \w+="([^"]*)" ?/>')
_ACCESS = frozenset({"public", "protected", "internal", "partial"})


def _header(walker: Walker, kind: str, name: str, node: Node, body: Node | None) -> Scope:
    scope = braces.definition(walker, kind, name, node, body)
    scope.decorators, scope.doc = types.attributes(walker, node), _without_tags(scope.doc)
    if scope.decorators:
        first = next(each for each in parts_of(node) if each.type != "attribute_list")
        scope.signature = braces.signature_from(walker, first.start_byte, node, body)
    return scope


def _without_tags(doc: str | None) -> str | None:
    return doc and _TAG.sub(lambda found: found[1] or "", doc).strip()


def modifiers(walker: Walker, node: Node) -> set[str]:
    return {walker.text(each) for each in node.named_children if each.type == "modifier"}


# Types.


def type_(walker: Walker, node: Node) -> None:
    kind, body = node.type.removesuffix("_declaration"), node.child_by_field_name("body")
    scope = _header(walker, kind, field_text(walker, node, "name"), node, body)
    bounds = types.type_parameters(walker, node)
    scope.traits = ("partial",) if "partial" in modifiers(walker, node) else ()
    listed = parts_of(child_of_type(node, "base_list")) if kind != "enum" else []
    scope.bases = list(filter(None, (types.base(walker, each) for each in listed)))
    with walker.inside(scope, bind=bool(walker.position)) as defined:
        walker.assume(THIS, Derived("instance", defined), scope.line)
        braces.bind_type_variables(walker, bounds)
        _primary_parameters(walker, child_of_type(node, "parameter_list"))
        for each in listed:  # what a primary constructor passes to its base's
            walker.visit(
                each if each.type == "argument_list" else child_of_type(each, "argument_list")
            )
        walker.visit(body)
    _offer(walker, scope, defined)


def _primary_parameters(walker: Walker, listed: Node | None) -> None:
    """They serve as fields. A record's are its properties."""
    written = [each for each in parts_of(listed) if each.type == "parameter"]
    for node, parameter in zip(written, parameters(walker, listed), strict=False):
        walker.bind(parameter.name, None, line_of(node), parameter.annotation)
        if walker.scope.kind == "record":
            walker.list_variable(parameter.name, node)


def delegate(walker: Walker, node: Node) -> None:
    """A type with one method, which has no symbol of its own."""
    scope = _header(walker, "type", field_text(walker, node, "name"), node, None)
    with walker.inside(scope, bind=bool(walker.position)) as defined:
        braces.bind_type_variables(walker, types.type_parameters(walker, node))
        invoke = braces.anonymous(walker, "method", node, None)
        invoke.name, invoke.annotation = INVOKE, types.declared(walker, node)
        invoke.parameters = list(parameters(walker, node.child_by_field_name("parameters")))
        with walker.inside(invoke):
            pass
    _offer(walker, scope, defined)


def _offer(walker: Walker, scope: Scope, defined: Defined) -> None:
    """A type in no other is found through its namespace. `[Audit]` means AuditAttribute."""
    if not walker.position:
        for name in dict.fromkeys((scope.name, scope.name.removesuffix("Attribute") or scope.name)):
            namespaces.offer(walker, name, defined, scope.line)


# Functions.


def method(walker: Walker, node: Node) -> None:
    """Also a constructor, an operator and a local function."""
    body, is_member = node.child_by_field_name("body"), walker.scope.kind in CLASS_KINDS
    scope = _header(walker, "method" if is_member else "function", _name(walker, node), node, body)
    bounds = types.type_parameters(walker, node)
    result = node.child_by_field_name("returns") or node.child_by_field_name("type")
    scope.annotation = types.read(walker, result)
    scope.parameters = list(parameters(walker, node.child_by_field_name("parameters")))
    if scope.parameters and scope.parameters[0].kind == "receiver":
        scope.traits = ("extension",)
    elif "static" in modifiers(walker, node):
        scope.traits = ("static",)
    elif is_member:
        scope.parameters.insert(0, Parameter(THIS, kind="receiver"))
    is_closed = walker.scope.kind != "interface" and _ACCESS.isdisjoint(modifiers(walker, node))
    if is_member and is_closed:
        scope.traits += ("private",)
    if any(map(_TESTS.fullmatch, scope.decorator_names(walker.scope))):
        scope.traits += ("test",)
    # An explicit implementation is reached only through its interface.
    is_named = node.type in ("method_declaration", "local_function_statement")
    is_bound = is_named and not child_of_type(node, "explicit_interface_specifier")
    with walker.inside(scope, bind=is_bound) as defined:
        braces.bind_type_variables(walker, bounds)
        walker.visit(child_of_type(node, "constructor_initializer"))
        walker.visit(body)
    if node.type == "constructor_declaration" and "static" not in scope.traits:
        walker.bind_also(CONSTRUCTOR, defined, scope.line)
    elif "extension" in scope.traits:
        namespaces.offer_extension(walker, scope.name, defined, scope.line)


def _name(walker: Walker, node: Node) -> str:
    if node.type.endswith("operator_declaration"):
        symbol = field_text(walker, node, "operator") or field_text(walker, node, "type")
        return f"operator {symbol}"
    return field_text(walker, node, "name")


def arrow(walker: Walker, node: Node) -> None:
    """`=> value`, as the body of a member."""
    value = braces.inner(walker, node)
    walker.scope.returns.append(construct_as(walker, value, walker.scope.annotation))


def parameters(walker: Walker, listed: Node | None) -> Iterator[Parameter]:
    for each in parts_of(listed):
        if each.type == "parameter":
            types.note_attributes(walker, each)
            yield Parameter(
                field_text(walker, each, "name"),
                types.declared(walker, each),
                OPTIONAL if child_of_type(each, "=") else None,
                "receiver" if THIS in modifiers(walker, each) else "plain",
            )
    # The grammar gives `params Order[] orders` no node of its own.
    if listed and (rest := field_text(walker, listed, "name")):
        yield Parameter(rest, types.declared(walker, listed), kind="rest")


# Properties and variables.


def property_(walker: Walker, node: Node) -> None:
    """One with code is a method, as are an indexer and an event with accessors."""
    accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
    bodies = [body for each in parts_of(accessors) if (body := each.child_by_field_name("body"))]
    is_indexer = node.type == "indexer_declaration"
    name = INDEXER if is_indexer else field_text(walker, node, "name")
    declared = types.declared(walker, node)
    if accessors and not bodies and not is_indexer:
        types.note_attributes(walker, node)
        _variable(walker, name, node, node, declared, walker.visit(value))
        return
    scope = _header(walker, "method", name, node, accessors or value)
    scope.annotation, scope.traits = declared, () if is_indexer else ("property",)
    given = parameters(walker, node.child_by_field_name("parameters"))
    scope.parameters = [Parameter(THIS, kind="receiver"), *given]
    with walker.inside(scope, bind=not child_of_type(node, "explicit_interface_specifier")):
        walker.bind("value", None, scope.line, declared)
        for part in (*bodies, value):
            walker.visit(part)


def variables(walker: Walker, node: Node) -> None:
    """Fields and local variables."""
    types.note_attributes(walker, node)
    declaration = child_of_type(node, "variable_declaration") or node
    declared = types.declared(walker, declaration)
    for each in parts_of(declaration):
        if each.type == "variable_declarator":
            value = walker.visit(parts_of(each)[-1]) if child_of_type(each, "=") else None
            if pattern := child_of_type(each, "tuple_pattern"):
                braces.unpack(walker, parts_of(pattern), value)
            else:
                _variable(walker, field_text(walker, each, "name"), each, node, declared, value)


def _variable(
    walker: Walker, name: str, declarator: Node, statement: Node, declared: Expr, value: Expr
) -> None:
    line = line_of(declarator.child_by_field_name("name") or declarator)
    value = construct_as(walker, value, declared)
    walker.bind(name, value, line, unless_string(value, declared))
    if walker.scope.kind not in FUNCTION_KINDS:
        walker.list_variable(name, statement, _without_tags(doc_above(walker, statement)))
        walker.scope.variables[-1].line = line


def enum_member(walker: Walker, node: Node) -> None:
    types.note_attributes(walker, node)
    walker.field(node, "value")
    _variable(walker, field_text(walker, node, "name"), node, node, Defined(walker.position), None)
