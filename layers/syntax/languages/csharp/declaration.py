"""C#."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from opora.layers.syntax import braces, control_flow, namespaces, outlining
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Defined, Expr, Result
from opora.layers.syntax.facts import Parameter, Trait
from opora.layers.syntax.language import Language
from opora.layers.syntax.outlining import type_of
from opora.layers.syntax.walker import Walker, line_of, parts_of, skip

_TEST = re.compile(r"[\[,] ?(?:Fact|Theory|Test|TestCase|TestCaseSource|(?:Data)?TestMethod)\b")
_TAG = re.compile(r'</?(?:summary|remarks|para|c)>|<(?:see|\w*paramref) \w+="([^"]*)" ?/>')
_KINDS = ("class", "interface", "struct", "enum", "record")


def _using(walker: Walker, node: Node) -> None:
    target, alias = walker.text(parts_of(node)[-1]), field_text(walker, node, "name")
    if alias or child_of_type(node, "static"):
        namespace, _, name = target.rpartition(".")
        walker.bind_import(alias or "*", namespace, name, line_of(node))
    else:
        walker.bind_import("*", target, None, line_of(node))


def _namespace(walker: Walker, node: Node) -> None:
    parts = field_text(walker, node, "name").split(".")
    for count in range(1, len(parts) + 1):
        namespaces.see(walker, ".".join(parts[:count]), line_of(node))
    for part in parts_of(node)[1:]:
        walker.visit(part)


def _type(walker: Walker, node: Node) -> None:
    kind, name = node.type.removesuffix("_declaration"), field_text(walker, node, "name")
    listed = parts_of(child_of_type(node, "base_list")) if kind != "enum" else []
    bases = outlining.bases_in(walker, (each for each in listed if each.type != "argument_list"))
    parameters = list(_parameters(walker, child_of_type(node, "parameter_list")))
    body = node.child_by_field_name("body")
    with outlining.type_definition(walker, kind, name, node, body, bases) as scope:
        for each in parameters:
            walker.bind(each.name, None, line_of(node), each.annotation)
    scope.doc = _without_tags(scope.doc)
    if "partial" in scope.signature.split():
        # The type's other parts find these as they would methods that are written outside it.
        for member, bindings in scope.bindings.items():
            defined = (each for each in bindings if type(each.value) is Defined)
            walker.scopes[0].bindings.setdefault(f"{name}.{member}", []).extend(defined)


def _without_tags(doc: str | None) -> str | None:
    return doc and _TAG.sub(lambda found: found[1] or "", doc).strip()


def _method(walker: Walker, node: Node) -> None:
    body = node.child_by_field_name("body")
    scope = braces.definition(walker, "function", field_text(walker, node, "name"), node, body)
    result = node.child_by_field_name("returns") or node.child_by_field_name("type")
    scope.annotation, scope.doc = type_of(walker, result), _without_tags(scope.doc)
    traits: list[Trait] = ["test"] if _TEST.search(scope.signature) else []
    outlining.function(
        walker,
        scope,
        [child_of_type(node, "constructor_initializer"), body],
        _parameters(walker, node.child_by_field_name("parameters")),
        "this",
        traits,
        is_constructor=node.type in ("constructor_declaration", "destructor_declaration"),
    )


def _parameters(walker: Walker, node: Node | None) -> Iterator[Parameter]:
    for each in parts_of(node):
        if each.type == "parameter":
            declared = type_of(walker, each.child_by_field_name("type"))
            default = outlining.OPTIONAL if child_of_type(each, "=") else None
            yield Parameter(field_text(walker, each, "name"), declared, default)
    if node and (rest := field_text(walker, node, "name")):
        yield Parameter(rest, kind="rest")


def _property(walker: Walker, node: Node) -> None:
    name, declared = field_text(walker, node, "name"), node.child_by_field_name("type")
    accessors, value = node.child_by_field_name("accessors"), node.child_by_field_name("value")
    bodies = [body for each in parts_of(accessors) if (body := each.child_by_field_name("body"))]
    if bodies or not accessors:
        scope = braces.definition(walker, "function", name, node, accessors or value)
        scope.annotation = type_of(walker, declared)
        outlining.function(walker, scope, [*bodies, value], (), "this", ["property"])
    else:
        outlining.variable(walker, name, node, type_of(walker, declared), walker.visit(value))


def _variables(walker: Walker, node: Node) -> None:
    declaration = child_of_type(node, "variable_declaration") or node
    written = declaration.child_by_field_name("type")
    declared = type_of(walker, written) if walker.text(written) != "var" else None
    for each in parts_of(declaration):
        if each.type == "variable_declarator":
            value = walker.visit(parts_of(each)[-1]) if child_of_type(each, "=") else None
            if type(value) is Result and walker.scope.calls[value.call].callee is None:
                walker.scope.calls[value.call].callee = declared  # `Order order = new();`
            outlining.variable(walker, field_text(walker, each, "name"), node, declared, value)


def _declared_in_place(walker: Walker, node: Node) -> None:
    """`out Order order` and `is Order order`."""
    declared = type_of(walker, node.child_by_field_name("type"))
    walker.bind(field_text(walker, node, "name"), None, line_of(node), declared)


def _foreach(walker: Walker, node: Node) -> None:
    names = outlining.names_in(walker, node.child_by_field_name("left"), "identifier")
    declared, items = type_of(walker, node.child_by_field_name("type")), walker.field(node, "right")
    outlining.for_each(walker, names, declared, items, node.child_by_field_name("body"))


def _lambda(walker: Walker, node: Node) -> None:
    listed = node.child_by_field_name("parameters")
    names = outlining.names_in(walker, listed, "identifier", "implicit_parameter")
    outlining.closure(walker, node, names, parts_of(node)[-1:])


def _member(walker: Walker, node: Node, holder: Expr = None) -> Expr:
    name = node.child_by_field_name("name") or node
    holder = holder or walker.field(node, "expression")
    return walker.read_attribute(holder, walker.text(name).partition("<")[0], line_of(name))


def _if_not_null(walker: Walker, node: Node) -> Expr:
    """In `a?.b().c` the grammar may put `.b` at the bottom of all that follows it."""
    holder, rest = walker.field(node, "condition"), parts_of(node)[-1]
    if rest.type == "member_binding_expression":
        return _member(walker, rest, holder)
    callee = rest.child_by_field_name("function")
    if callee and callee.type == "member_binding_expression":
        method = walker.unread(_member(walker, callee, holder))
        return outlining.call_with(walker, method, rest.child_by_field_name("arguments"), rest)
    return walker.visit(rest)


def _new_of_declared_type(walker: Walker, node: Node) -> Expr:
    value = outlining.call_with(walker, None, child_of_type(node, "argument_list"), node)
    walker.visit(child_of_type(node, "initializer_expression"))
    return value


def _initializers(walker: Walker, node: Node) -> None:
    """In `{ Total = 1 }` the name is the new object's, and not that of the class around."""
    for each in parts_of(node):
        walker.visit(each.child_by_field_name("right") or each)


CSHARP = Language(
    name="csharp",
    suffixes=(".cs",),
    grammar="tree_sitter_c_sharp:language",
    handlers={
        "using_directive": _using,
        "namespace_declaration": _namespace,
        "file_scoped_namespace_declaration": _namespace,
        **{f"{kind}_declaration": _type for kind in _KINDS},
        "enum_member_declaration": outlining.enumerator,
        "method_declaration": _method,
        "constructor_declaration": _method,
        "destructor_declaration": _method,
        "local_function_statement": _method,
        "property_declaration": _property,
        "field_declaration": _variables,
        "event_field_declaration": _variables,
        "variable_declaration": _variables,
        "declaration_expression": _declared_in_place,
        "declaration_pattern": _declared_in_place,
        "catch_declaration": _declared_in_place,
        "attribute_list": skip,
        "if_statement": control_flow.if_,
        "switch_body": control_flow.cases,
        "for_statement": control_flow.loop,
        "while_statement": control_flow.loop,
        "foreach_statement": _foreach,
        "try_statement": control_flow.try_,
        "return_statement": control_flow.return_,
        "throw_statement": control_flow.throw,
        "lambda_expression": _lambda,
        "anonymous_method_expression": _lambda,
        "invocation_expression": outlining.call,
        "object_creation_expression": outlining.new,
        "implicit_object_creation_expression": _new_of_declared_type,
        "initializer_expression": _initializers,
        "member_access_expression": _member,
        "member_binding_expression": _member,
        "conditional_access_expression": _if_not_null,
        "cast_expression": outlining.cast,
        "generic_name": type_of,
        "identifier": braces.identifier,
        "this": braces.identifier,
        "base": braces.super_,
        "string_literal": braces.quoted,
        "binary_expression": braces.binary,
        **dict.fromkeys(("argument", "parenthesized_expression"), braces.inner),
    },
    test_globs=("*Tests.cs", "*Test.cs"),
    inline_tests=True,
    locate=namespaces.locate,
    neighbours=namespaces.in_same_folder,
    reexports=0,
    implicit_members=True,
    partial_types=True,
    detached_methods=True,
    overloads=True,
)
