"""Handlers for Java's classes and their members."""

from __future__ import annotations

from itertools import takewhile
from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import Attribute, Defined, Derived, Expr, Name, last_name
from opora.layers.syntax.facts import Parameter, Scope
from opora.layers.syntax.languages.java import lombok, types
from opora.layers.syntax.type_syntax import type_form, unless_string
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

THIS = "this"
# Java names a constructor after its class, which would hide the class from its own members.
CONSTRUCTOR = "constructor"
KINDS = {
    "class_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
    "record_declaration": "record",
}
TEST_ANNOTATIONS = frozenset(
    {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"}
)


def _header(walker: Walker, kind: str, name: str, node: Node) -> Scope:
    scope = braces.definition(walker, kind, name, node, node.child_by_field_name("body"))
    annotations = types.annotation_nodes(node)
    scope.decorators = [walker.visit(each) for each in annotations]
    scope.signature = _signature(walker, node)
    return scope


def _signature(walker: Walker, node: Node) -> str:
    """Without the annotations, which may be longer than all the rest."""
    modifiers, body = child_of_type(node, "modifiers"), node.child_by_field_name("body")
    words = [each.type for each in modifiers.children if not each.is_named] if modifiers else []
    start = modifiers.end_byte if modifiers else node.start_byte
    return " ".join([*words, braces.signature_from(walker, start, node, body)])


def class_(walker: Walker, node: Node) -> None:
    scope = _header(walker, KINDS[node.type], field_text(walker, node, "name"), node)
    bounds = types.type_parameters(walker, node)
    for clause in parts_of(node):
        if clause.type in ("superclass", "super_interfaces", "extends_interfaces"):
            listed = parts_of(child_of_type(clause, "type_list") or clause)
            scope.bases += [braces.base(walker, each) for each in listed]
    with walker.inside(scope) as defined:
        walker.assume(THIS, Derived("instance", defined), scope.line)
        braces.bind_type_variables(walker, bounds)
        if scope.kind == "enum":
            constants = type_form("list", defined)
            walker.bind("values", None, scope.line, type_form("callable", constants))
            walker.bind("valueOf", None, scope.line, type_form("callable", defined))
        walker.field(node, "body")
        for component in parts_of(node.child_by_field_name("parameters")):
            _component(walker, component)
        lombok.bind_builder(walker)


def _component(walker: Walker, node: Node) -> None:
    """A record's component is a field, and a method of that name unless one is written out."""
    parameter = parameter_of(walker, node)
    if parameter.name not in walker.scope.bindings:
        scope = braces.definition(walker, "method", parameter.name, node, None)
        scope.parameters = [Parameter(THIS, kind="receiver")]
        scope.annotation = parameter.annotation
        with walker.inside(scope):
            pass
    _bind_field(walker, parameter.name, None, line_of(node), parameter.annotation)


def anonymous_class(walker: Walker, body: Node, base: Expr, name: str) -> Defined:
    scope = walker.new_scope("class", name, body, body)
    scope.bases, scope.signature = [base], f"new {last_name(base)}()"
    with walker.inside(scope, bind=False) as defined:
        walker.assume(THIS, Derived("instance", defined), scope.line)
        walker.visit(body)
    return defined


def enum_constant(walker: Walker, node: Node) -> None:
    name, line = field_text(walker, node, "name"), line_of(node)
    braces.values_in(walker, node.child_by_field_name("arguments"))
    walker.bind(name, None, line, Defined(walker.position))
    walker.list_variable(name, node, doc_above(walker, node))
    if body := node.child_by_field_name("body"):
        anonymous_class(walker, body, Name(walker.scope.name, line), f"{name}$body")


def field(walker: Walker, node: Node) -> None:
    annotations = types.note_annotations(walker, node)
    declared = walker.field(node, "type")
    is_static = child_of_type(child_of_type(node, "modifiers"), "static")
    for declarator in node.children_by_field_name("declarator"):
        name, line = field_text(walker, declarator, "name"), line_of(declarator)
        value, type_ = (
            walker.field(declarator, "value"),
            types.with_dimensions(declared, declarator),
        )
        _bind_field(walker, name, value, line, unless_string(value, type_))
        walker.list_variable(name, node, doc_above(walker, node))
        walker.scope.variables[-1].line = line
        lombok.bind_accessors(walker, lombok.Field(name, type_, line), annotations, bool(is_static))


def _bind_field(walker: Walker, name: str, value: Expr, line: int, annotation: Expr) -> None:
    """A field does not replace a method of the same name: Java keeps the two apart."""
    walker.bind_also(name, value, line)
    walker.scope.bindings[name][-1].annotation = annotation


def method(walker: Walker, node: Node) -> None:
    is_constructor = node.type.endswith("constructor_declaration")
    name = CONSTRUCTOR if is_constructor else field_text(walker, node, "name")
    scope = _header(walker, "method", name, node)
    bounds = types.type_parameters(walker, node)
    if child_of_type(child_of_type(node, "modifiers"), "static"):
        scope.traits = ("static",)
    else:
        scope.parameters = [Parameter(THIS, kind="receiver")]
    written = parts_of(node.child_by_field_name("parameters"))
    scope.parameters += [parameter_of(walker, each) for each in written]
    scope.annotation = walker.field(node, "type")
    if child_of_type(child_of_type(node, "modifiers"), "private"):
        scope.traits += ("private",)
    if _is_test(walker, scope):
        scope.traits += ("test",)
    cls, first = Defined(walker.position), len(walker.scopes)
    with walker.inside(scope):
        braces.bind_type_variables(walker, bounds)
        walker.visit(child_of_type(node, "throws"))
        walker.field(node, "body")
    _unhide_methods(walker.scopes[first:], cls)


def _unhide_methods(scopes: list[Scope], cls: Defined) -> None:
    """In `int size = size()` a method is called: a variable never hides one."""
    functions = list(takewhile(lambda scope: scope.kind != "class", scopes))
    variables = {name for scope in functions for name in scope.bindings}
    for call in (call for scope in functions for call in scope.calls):
        if type(call.callee) is Name and call.callee.id in variables and not call.callee.is_type:
            call.callee = Attribute(Derived("instance", cls), call.callee.id, call.line)


def _is_test(walker: Walker, scope: Scope) -> bool:
    """By its annotation or, as JUnit 3 has it, by its name in a subclass."""
    is_named_so = scope.name.startswith("test") and scope.signature.startswith("public void")
    is_junit_3 = is_named_so and bool(walker.scope.bases) and len(scope.parameters) == 1
    return is_junit_3 or not TEST_ANNOTATIONS.isdisjoint(scope.decorator_names(walker.scope))


def parameter_of(walker: Walker, node: Node) -> Parameter:
    types.note_annotations(walker, node)
    if node.type == "spread_parameter":
        *_, type_, declarator = [node, *parts_of(node)]
        array = type_form("list", walker.visit(type_))
        return Parameter(field_text(walker, declarator, "name"), array, kind="rest")
    name = walker.text(node.child_by_field_name("name") or node)
    return Parameter(name, types.with_dimensions(walker.field(node, "type"), node))
