"""Handlers for Go's imports, types and functions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import Expr, Imported, Text, last_name
from opora.layers.syntax.facts import Parameter, Scope
from opora.layers.syntax.languages.go.packages import usual_name
from opora.layers.syntax.type_syntax import constrained, generic, type_form
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

# `Type.<methods>` is bound, in each file, to the names of the type's methods in that file.
METHOD_LIST = "<methods>"
_TEST = re.compile(r"(?:Test|Benchmark|Fuzz|Example)(?![a-z])(?!Main$)")
_TYPE_NAME = re.compile(r"\w+")
_VERSION = re.compile(r"v\d+")
_KINDS = {"struct_type": "struct", "interface_type": "interface"}


def package(walker: Walker, node: Node) -> None:
    walker.scope.doc = doc_above(walker, node)


def import_(walker: Walker, node: Node) -> None:
    path = field_text(walker, node, "path")[1:-1]
    alias = field_text(walker, node, "name") or usual_name(path)
    if alias == ".":
        walker.bind_import("*", path, "*", line_of(node))
    else:
        walker.bind_import(None if alias == "_" else alias, path, None, line_of(node))
    # `api/v1` may be the first version of `api`, or a package that is called `v1`.
    last = path.rpartition("/")[2]
    if _VERSION.fullmatch(last) and not node.child_by_field_name("name"):
        walker.bind(last, Imported(path), line_of(node))


def type_spec(walker: Walker, node: Node) -> None:
    type_ = node.child_by_field_name("type")
    kind = _KINDS.get(type_.type, "type") if type_ else "type"
    scope = braces.definition(walker, kind, field_text(walker, node, "name"), node, None)
    scope.signature = f"type {scope.signature}" if kind == "type" else f"type {scope.name} {kind}"
    scope.type_parameters = tuple(_type_parameters(walker, node))
    if type_ and kind != "type":
        _with_members(walker, scope, type_)
        return
    underlying = walker.visit(type_)
    if type_ and type_.type in ("slice_type", "map_type"):
        scope.bases = [underlying]  # which tells what its items are
    with walker.inside(scope):
        pass


def type_alias(walker: Walker, node: Node) -> None:
    name = field_text(walker, node, "name")
    walker.bind(name, walker.field(node, "type"), line_of(node))
    walker.list_variable(name, node, doc_above(walker, node))


def unnamed_type(walker: Walker, node: Node) -> Expr:
    """A struct or an interface that is written in place, as for a table of test cases."""
    if not _members(node):
        return None
    return _with_members(walker, braces.anonymous(walker, _KINDS[node.type], node, None), node)


def _members(type_: Node) -> list[Node]:
    return parts_of(braces.child_of_type(type_, "field_declaration_list") or type_)


def _with_members(walker: Walker, scope: Scope, type_: Node) -> Expr:
    members = _members(type_)
    embedded = [each for each in members if not each.child_by_field_name("name")]
    bases = [each.child_by_field_name("type") or each for each in embedded]
    scope.bases = [base for each in bases if (base := braces.base(walker, each))]
    with walker.inside(scope, bind=bool(scope.name)) as defined:
        for each in bases if scope.kind == "struct" else ():
            base = braces.base(walker, each)
            braces.bind_member(walker, last_name(base) or "", None, scope.line, base)
        for member in members:
            if member.type == "method_elem" and scope.name:
                function(walker, member)
            elif member.type == "field_declaration" and member not in embedded:
                _field(walker, member)
    return defined


def _field(walker: Walker, node: Node) -> None:
    annotation = walker.field(node, "type")
    for name in map(walker.text, node.children_by_field_name("name")):
        braces.bind_member(walker, name, None, line_of(node), annotation)
        if walker.scope.name:
            walker.list_variable(name, node, doc_above(walker, node))


def function(walker: Walker, node: Node) -> None:
    name, body = field_text(walker, node, "name"), node.child_by_field_name("body")
    kind = "function" if node.type == "function_declaration" else "method"
    scope = braces.definition(walker, kind, name, node, body)
    receiver = first_part(node.child_by_field_name("receiver")) or node
    if kind == "method":
        own_name = field_text(walker, receiver, "name") if receiver != node else ""
        scope.parameters = [Parameter(own_name or "_", kind="receiver")]
    if owner := _TYPE_NAME.search(field_text(walker, receiver, "type")):
        scope.owner = owner[0]
        walker.bind_also(f"{scope.owner}.{METHOD_LIST}", Text(name), scope.line)
    if body and _TEST.match(name):
        scope.traits = ("test",)
    defined = _walk_function(walker, node, scope)
    if scope.owner or node.type == "function_declaration":
        walker.bind(f"{scope.owner}.{name}" if scope.owner else name, defined, scope.line)
    else:
        braces.bind_member(walker, name, defined, scope.line)


def function_literal(walker: Walker, node: Node, name: str | None = None) -> Expr:
    body = node.child_by_field_name("body")
    if name:
        scope = braces.definition(walker, "function", name, node, body)
    else:
        scope = braces.anonymous(walker, "function", node, body)
    return _walk_function(walker, node, scope)


def _walk_function(walker: Walker, node: Node, scope: Scope) -> Expr:
    constraints = _type_parameters(walker, node)
    scope.type_parameters = tuple(constraints)
    for parameter in _parameters(walker, node.child_by_field_name("parameters")):
        parameter.annotation = constrained(parameter.annotation, constraints)
        scope.parameters.append(parameter)
    results = node.child_by_field_name("result")
    scope.annotation = _result_type(_parameters(walker, results))
    with walker.inside(scope, bind=False) as defined:
        # Named results are variables, whose types must be read in the function's own scope.
        for result in _parameters(walker, results):
            if result.name != "_":
                walker.bind(result.name, None, scope.line, result.annotation)
        walker.field(node, "body")
    return defined


def _parameters(walker: Walker, node: Node | None) -> list[Parameter]:
    if node and node.type != "parameter_list":
        return [Parameter("_", walker.visit(node))]
    parameters = []
    for part in parts_of(node):
        annotation = walker.field(part, "type")
        is_variadic = part.type == "variadic_parameter_declaration"
        for name in [walker.text(each) for each in part.children_by_field_name("name")] or ["_"]:
            parameters.append(Parameter(name, annotation, kind="rest" if is_variadic else "plain"))
    return parameters


def _result_type(results: list[Parameter]) -> Expr:
    types = [each.annotation for each in results]
    return type_form("tuple", *types) if len(types) > 1 else next(iter(types), None)


def _type_parameters(walker: Walker, node: Node) -> dict[str, Expr]:
    """Each with its constraint."""
    return {
        walker.text(name): walker.field(each, "type")
        for each in parts_of(node.child_by_field_name("type_parameters"))
        for name in each.children_by_field_name("name")
    }


def function_type(walker: Walker, node: Node) -> Expr:
    _parameters(walker, node.child_by_field_name("parameters"))
    results = _parameters(walker, node.child_by_field_name("result"))
    return type_form("callable", _result_type(results))


def sequence_type(walker: Walker, node: Node) -> Expr:
    """A slice, an array or a channel."""
    return type_form("list", braces.inner(walker, node))


def map_type(walker: Walker, node: Node) -> Expr:
    return type_form("dict", walker.field(node, "key"), walker.field(node, "value"))


def generic_type(walker: Walker, node: Node) -> Expr:
    head = walker.field(node, "type")
    arguments = braces.values_in(walker, node.child_by_field_name("type_arguments"))
    return generic(head, arguments, line_of(node))
