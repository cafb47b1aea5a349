"""Classes, interfaces, enums and object types."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import Defined, Derived, Expr, Result
from opora.layers.syntax.facts import Parameter, Scope
from opora.layers.syntax.languages.javascript import functions, types
from opora.layers.syntax.languages.javascript.functions import FUNCTION_VALUES, THIS
from opora.layers.syntax.languages.javascript.patterns import key_text
from opora.layers.syntax.type_syntax import generic, is_type_form, type_form
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

CALL = "<call>"  # the member that an interface's call signatures are bound as
_METHODS = frozenset({"method_definition", "method_signature", "abstract_method_signature"})
_FIELDS = frozenset({"public_field_definition", "field_definition", "property_signature"})


def declaration(walker: Walker, node: Node) -> Expr:
    name = field_text(walker, node, "name")
    defined = define(walker, node, name)
    walker.bind(name, defined, line_of(node))
    return defined


def expression(walker: Walker, node: Node) -> Expr:
    return define(walker, node, field_text(walker, node, "name"))


def define(walker: Walker, node: Node, name: str) -> Defined:
    body = node.child_by_field_name("body")
    kind = "interface" if node.type == "interface_declaration" else "class"
    scope = braces.definition(walker, kind, name or "<anonymous>", node, body)
    decorators = node.children_by_field_name("decorator")
    if (parent := node.parent) and parent.type == "export_statement":
        decorators = parent.children_by_field_name("decorator") + decorators
        scope.start_line, scope.doc = line_of(parent), doc_above(walker, parent)
    _decorate(walker, scope, decorators)
    scope.type_parameters = tuple(types.type_parameters(walker, node))
    scope.bases = _bases(walker, child_of_type(node, "class_heritage", "extends_type_clause"))
    return _with_members(walker, scope, [body])


def _decorate(walker: Walker, scope: Scope, decorators: list[Node]) -> None:
    scope.decorators = [walker.unread(braces.inner(walker, each)) for each in decorators]
    for each in decorators:
        scope.signature = scope.signature.removeprefix(walker.signature(each)).lstrip()


def _bases(walker: Walker, heritage: Node | None) -> list[Expr]:
    bases = []
    for clause in parts_of(heritage):
        if clause.type == "extends_clause":
            head = walker.unread(walker.field(clause, "value"))
            arguments = braces.values_in(walker, clause.child_by_field_name("type_arguments"))
            bases += _unmixed(walker, generic(head, arguments, line_of(clause)))
        else:
            for part in parts_of(clause) if clause.type == "implements_clause" else [clause]:
                bases += _unmixed(walker, braces.base(walker, part))
    return bases


def _unmixed(walker: Walker, base: Expr) -> list[Expr]:
    """`extends Sortable(Model)` has the members of Model."""
    if type(base) is not Result:
        return [base]
    given = walker.scope.calls[base.call].arguments
    return [*(each for one in given[:1] for each in _unmixed(walker, one) if each), base]


def _with_members(walker: Walker, scope: Scope, bodies: list[Node | None]) -> Defined:
    with walker.inside(scope, bind=False) as defined:
        walker.assume(THIS, Derived("instance", defined), scope.line)
        decorators: list[Node] = []
        for part in (part for body in bodies for part in parts_of(body)):
            if part.type == "decorator":
                decorators.append(part)
                continue
            if part.type in _METHODS:
                _method(walker, part, part, decorators)
            elif part.type == "call_signature":
                signature = as_method(functions.unnamed(walker, part))
                braces.bind_member(walker, CALL, functions.define(walker, part, signature), 0)
            elif part.type in _FIELDS:
                _field(walker, part)
            else:
                walker.visit(part)
            decorators = []
    return defined


def _name_of(walker: Walker, member: Node) -> str:
    name = member.child_by_field_name("name") or member.child_by_field_name("property")
    return key_text(walker, name)


def _method(walker: Walker, member: Node, function: Node, decorators: list[Node]) -> None:
    if member.type == "method_signature" and functions.is_overload(walker, member):
        return
    scope = functions.named(walker, _name_of(walker, member), function, member)
    if decorators:
        scope.start_line = line_of(decorators[0])
        scope.doc = doc_above(walker, decorators[0])
    _decorate(walker, scope, decorators + member.children_by_field_name("decorator"))
    modifiers = {each.type for each in member.children}
    as_method(scope)
    scope.traits = ("classmethod",) if "static" in modifiers else ()
    if modifiers & {"get", "set"}:
        scope.traits += ("property",)
    defined = functions.define(walker, function, scope)
    if "set" not in modifiers or scope.name not in walker.scope.bindings:
        braces.bind_member(walker, scope.name, defined, scope.line)


def as_method(scope: Scope) -> Scope:
    scope.kind, scope.parameters = "method", [Parameter(THIS, kind="receiver")]
    return scope


def _field(walker: Walker, node: Node) -> None:
    value = node.child_by_field_name("value")
    if value and value.type in FUNCTION_VALUES:
        _method(walker, node, value, [])
        return
    for decorator in node.children_by_field_name("decorator"):
        walker.visit(decorator)
    name, annotation = _name_of(walker, node), walker.field(node, "type")
    braces.bind_member(walker, name, walker.visit(value), line_of(node), annotation)
    walker.list_variable(name, node, doc_above(walker, node))


def object_type(walker: Walker, node: Node) -> Expr:
    """`{ orders: Orders }`, written in place."""
    if index := child_of_type(node, "index_signature"):
        return type_form("dict", None, walker.field(index, "type"))
    if constructor := child_of_type(node, "construct_signature"):
        return types.constructor(walker, constructor)
    with walker.inside(braces.anonymous(walker, "type", node, None), bind=False) as defined:
        for part in parts_of(node):
            result = walker.field(part, "return_type")
            annotation = type_form("callable", result) if result else walker.field(part, "type")
            braces.bind_member(walker, _name_of(walker, part), None, line_of(part), annotation)
    return defined


def type_alias(walker: Walker, node: Node) -> None:
    name, value = field_text(walker, node, "name"), node.child_by_field_name("value")
    parts = _intersected(value)
    bodies: list[Node | None] = [
        each
        for each in parts
        if each.type == "object_type" and not child_of_type(each, "index_signature")
    ]
    meaning: Expr
    if bodies:
        scope = braces.definition(walker, "type", name, node, bodies[0])
        scope.signature = scope.signature.rstrip(" =&")
        scope.type_parameters = tuple(types.type_parameters(walker, node))
        bases = (braces.base(walker, each) for each in parts if each not in bodies)
        scope.bases = [each for each in bases if each and not is_type_form(each)]
        meaning = _with_members(walker, scope, bodies)
    else:
        meaning = walker.visit(value)
        walker.list_variable(name, node, doc_above(walker, node))
    # A value may share the name, as a schema does with its type, and is the one that gets called.
    if name not in walker.scope.bindings:
        walker.bind(name, meaning, line_of(node))


def _intersected(node: Node | None) -> list[Node]:
    parts: list[Node] = []
    while node and node.type == "intersection_type" and (sides := parts_of(node)):
        node, parts = sides[0], sides[1:] + parts
    return [node, *parts] if node else parts


def interface(walker: Walker, node: Node) -> None:
    name = field_text(walker, node, "name")
    defined = define(walker, node, name)
    if name not in walker.scope.bindings:
        walker.bind(name, defined, line_of(node))


def enum(walker: Walker, node: Node) -> None:
    body = node.child_by_field_name("body")
    scope = braces.definition(walker, "enum", field_text(walker, node, "name"), node, body)
    with walker.inside(scope):
        for part in parts_of(body):
            name = key_text(walker, part.child_by_field_name("name") or part)
            walker.bind(name, walker.field(part, "value"), line_of(part))
            walker.list_variable(name, part, doc_above(walker, part))
