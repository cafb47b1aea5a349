"""Kotlin. Its grammar names few fields, so most parts are found by their type or place."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from opora.layers.syntax import braces, control_flow, namespaces, outlining
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Expr
from opora.layers.syntax.facts import Parameter, Trait
from opora.layers.syntax.language import Language
from opora.layers.syntax.walker import Walker, line_of, parts_of, skip

_TEST = re.compile(r"@\[?(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b")
_TYPES = ("user_type", "nullable_type")


def _package(walker: Walker, node: Node) -> None:
    namespaces.see(walker, walker.text(child_of_type(node, "qualified_identifier")), line_of(node))


def _import(walker: Walker, node: Node) -> None:
    target = walker.text(child_of_type(node, "qualified_identifier"))
    if child_of_type(node, "*"):
        walker.bind_import("*", target, None, line_of(node))
    elif target:
        package, _, name = target.rpartition(".")
        alias = walker.text(child_of_type(node, "identifier"))
        walker.bind_import(alias or name, package, name, line_of(node))


def _class(walker: Walker, node: Node) -> None:
    body = child_of_type(node, "class_body", "enum_class_body")
    modifiers = walker.text(child_of_type(node, "modifiers")).split()
    kind = "interface" if child_of_type(node, "interface") else "class"
    kind = "enum" if "enum" in modifiers else kind
    listed = parts_of(child_of_type(node, "delegation_specifiers"))
    constructor = child_of_type(child_of_type(node, "primary_constructor"), "class_parameters")
    name, bases = field_text(walker, node, "name"), outlining.bases_in(walker, listed)
    with outlining.type_definition(walker, kind, name, node, body, bases):
        for each in parts_of(constructor):
            name, declared = _name_and_type(walker, each)
            if child_of_type(each, "val", "var"):
                outlining.variable(walker, name, each, declared, None)


def _object_literal(walker: Walker, node: Node) -> None:
    body = child_of_type(node, "class_body")
    scope = braces.anonymous(walker, "class", node, body)
    scope.bases = outlining.bases_in(walker, parts_of(child_of_type(node, "delegation_specifiers")))
    with walker.inside(scope, bind=False):
        walker.visit(body)


def _function(walker: Walker, node: Node) -> None:
    body = child_of_type(node, "function_body", "block")
    listed = child_of_type(node, "function_value_parameters")
    name = field_text(walker, node, "name").strip("`")
    scope = braces.definition(walker, "function", name or "constructor", node, body)
    result = listed and listed.next_named_sibling
    if result and result.type in _TYPES:
        scope.annotation = outlining.type_of(walker, result)
    traits: list[Trait] = ["test"] if _TEST.search(scope.signature) else []
    parameters = _parameters(walker, listed)
    outlining.function(walker, scope, [body], parameters, "this", traits, is_constructor=not name)


def _body(walker: Walker, node: Node) -> None:
    if value := braces.inner(walker, node):
        walker.scope.returns.append(value)


def _parameters(walker: Walker, node: Node | None) -> Iterator[Parameter]:
    parts = node.children if node else []
    for before, each, after in zip(parts, parts[1:], parts[2:], strict=False):
        if each.type == "parameter":
            default = outlining.OPTIONAL if after.type == "=" else None
            is_rest = "vararg" in walker.text(before).split()
            name, declared = _name_and_type(walker, each)
            yield Parameter(name, declared, default, "rest" if is_rest else "plain")


def _name_and_type(walker: Walker, node: Node) -> tuple[str, Expr]:
    name = walker.text(child_of_type(node, "identifier"))
    return name, outlining.type_of(walker, child_of_type(node, *_TYPES))


def _property(walker: Walker, node: Node) -> None:
    value = None
    for before, each in zip(node.children, node.children[1:], strict=False):
        if before.type == "=":
            value = walker.visit(each)
        elif each.type in ("getter", "setter", "property_delegate"):
            outlining.closure(walker, each, [], parts_of(each))
    if declaration := child_of_type(node, "variable_declaration"):
        name, declared = _name_and_type(walker, declaration)
        outlining.variable(walker, name, node, declared, value)


def _initializer(walker: Walker, node: Node) -> None:
    outlining.closure(walker, node, [], parts_of(node))


def _lambda(walker: Walker, node: Node) -> None:
    listed = child_of_type(node, "lambda_parameters")
    names = outlining.names_in(walker, listed, "identifier") or ["it"]
    outlining.closure(walker, node, names, [p for p in parts_of(node) if p != listed])


def _for(walker: Walker, node: Node) -> None:
    declared, *rest = parts_of(node)
    names = outlining.names_in(walker, declared, "identifier")[:1]
    items = walker.visit(rest[0]) if rest else None
    outlining.for_each(walker, names, None, items, rest[-1] if rest[1:] else None)


def _call(walker: Walker, node: Node) -> Expr:
    head, *rest = parts_of(node)
    if head.type == "call_expression" and not child_of_type(node, "value_arguments"):
        head, *before = parts_of(head)  # a trailing lambda is one more argument of that call
        rest = before + rest
    callee = walker.unread(walker.visit(head))
    arguments: list[Expr] = []
    for each in rest:
        if each.type == "value_arguments":
            arguments += (
                walker.visit(parts[-1]) for parts in map(parts_of, parts_of(each)) if parts
            )
        elif each.type == "annotated_lambda":
            arguments.append(walker.visit(each))
    return braces.call(walker, callee, arguments, node)


def _navigation(walker: Walker, node: Node) -> Expr:
    parts = parts_of(node)
    holder = walker.visit(parts[0])
    return walker.read_attribute(holder, walker.text(parts[-1]), line_of(parts[-1]))


KOTLIN = Language(
    name="kotlin",
    suffixes=(".kt", ".kts"),
    grammar="tree_sitter_kotlin:language",
    handlers={
        "package_header": _package,
        "import": _import,
        "class_declaration": _class,
        "object_declaration": _class,
        "object_literal": _object_literal,
        "enum_entry": outlining.enumerator,
        "function_declaration": _function,
        "secondary_constructor": _function,
        "function_body": _body,
        "anonymous_initializer": _initializer,
        "property_declaration": _property,
        "modifiers": skip,
        "user_type": outlining.used_type,
        "if_expression": outlining.ways,
        "when_expression": outlining.ways,
        "while_statement": outlining.ways,
        "for_statement": _for,
        "throw_expression": control_flow.throw,
        "lambda_literal": _lambda,
        "call_expression": _call,
        "navigation_expression": _navigation,
        "identifier": braces.identifier,
        "this_expression": braces.identifier,
        "super_expression": braces.super_,
        "string_literal": braces.quoted,
        **dict.fromkeys(("parenthesized_expression", "unary_expression"), braces.inner),
    },
    test_globs=("*Test.kt", "*Tests.kt"),
    inline_tests=True,
    locate=namespaces.locate,
    neighbours=namespaces.in_same_folder,
    reexports=0,
    implicit_members=True,
    overloads=True,
)
