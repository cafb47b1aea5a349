"""Functions in all their forms: declared, methods, assigned to a name, or passed inline."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Attribute, Constant, Derived, Expr, Name, Subscript
from opora.layers.syntax.facts import Binding, Parameter, Scope
from opora.layers.syntax.languages.javascript import patterns, types
from opora.layers.syntax.type_syntax import constrained
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

THIS = "this"
FUNCTION_VALUES = frozenset({"arrow_function", "function_expression", "generator_function"})
_TYPED_HOLDERS = frozenset({"variable_declarator", "public_field_definition"})
_FIELD_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")


def inline(walker: Walker, node: Node) -> Expr:
    return define(walker, node, unnamed(walker, node))


def _expected(walker: Walker, function: Node) -> Expr:
    """The parameters of the type that a function's variable, or the function returning it, has."""
    holder = function.parent
    if holder and holder.type == "return_statement":
        while holder and not holder.child_by_field_name("parameters"):
            holder = holder.parent
    written = holder and holder.child_by_field_name(
        "type" if holder.type in _TYPED_HOLDERS else "return_type"
    )
    if written is None:
        return None
    reads = len(walker.scope.reads)
    type_ = walker.visit(written)
    del walker.scope.reads[reads:]  # they were recorded where the type is written
    return Derived("parameters", Derived("instance", type_))


def unnamed(walker: Walker, node: Node) -> Scope:
    """The scope of a function that nothing around it gives a name."""
    scope = braces.anonymous(walker, "function", node, node.child_by_field_name("body"))
    if name := field_text(walker, node, "name"):
        scope.name, scope.traits = name, ()
    return scope


def named(walker: Walker, name: str, function: Node, header: Node | None = None) -> Scope:
    """The scope of a function that is known by `name`, which `header` gives it."""
    body = function.child_by_field_name("body")
    scope = braces.definition(walker, "function", name, header or function, body)
    scope.signature = scope.signature.removesuffix(" =>")
    return scope


def define(
    walker: Walker, node: Node, scope: Scope, this: Expr = None, passed: Expr = None
) -> Expr:
    """Walk a function, without binding its name.

    `this` is the object that it is stored in, and `passed` a tuple of what its parameters get.
    """
    constraints = types.type_parameters(walker, node)
    scope.type_parameters = tuple(constraints)
    written = _parameters(walker, node, scope, constraints)
    untyped = [
        (place, parameter)
        for place, (parameter, _, _) in enumerate(written)
        if not (parameter.annotation or parameter.default)
    ]
    if untyped and node.type in FUNCTION_VALUES and (passed := passed or _expected(walker, node)):
        for place, parameter in untyped:
            parameter.default = Subscript(passed, Constant(str(place)), 0)
    scope.annotation = walker.field(node, "return_type")
    with walker.inside(scope, bind=False) as defined:
        if this or (node.type != "arrow_function" and THIS not in scope.bindings):
            walker.bind(THIS, this, scope.line)
        for parameter, part, pattern in written:
            _bind_parameter(walker, parameter, part, pattern)
        body = node.child_by_field_name("body")
        if body and body.type == "statement_block":
            walker.visit_children(body)
        elif body:
            scope.returns.append(walker.visit(body))
    return defined


def _parameters(
    walker: Walker, node: Node, scope: Scope, constraints: dict[str, Expr]
) -> list[tuple[Parameter, Node, Node]]:
    """Adds them to the scope, and returns each with its node and its pattern."""
    single = node.child_by_field_name("parameter")
    written: list[tuple[Parameter, Node, Node]] = []
    for part in [single] if single else parts_of(node.child_by_field_name("parameters")):
        for decorator in part.children_by_field_name("decorator"):
            walker.visit(decorator)
        pattern = part.child_by_field_name("pattern") or part.child_by_field_name("left") or part
        annotation = constrained(walker.field(part, "type"), constraints)
        default = walker.field(part, "right" if part.type == "assignment_pattern" else "value")
        parameter = Parameter(walker.text(pattern), annotation, default)
        if pattern.type == "this":
            # It is no argument, so it must not shift the others.
            continue
        if pattern.type == "rest_pattern":
            # Its annotation is the array's type, which binding it as a plain value keeps.
            parameter.name, parameter.kind = parameter.name.lstrip(". "), "keyword"
        elif pattern.type != "identifier":
            parameter.name = f"<{len(written)}>"
        scope.parameters.append(parameter)
        written.append((parameter, part, pattern))
    return written


def _bind_parameter(walker: Walker, parameter: Parameter, part: Node, pattern: Node) -> None:
    value = Name(parameter.name, line_of(part), walker.versions[parameter.name])
    if pattern.type in ("object_pattern", "array_pattern"):
        patterns.declare(walker, pattern, value)
    elif walker.scope.name == "constructor" and child_of_type(part, *_FIELD_MODIFIERS):
        _parameter_property(walker, parameter, part, value)


def _parameter_property(walker: Walker, parameter: Parameter, part: Node, value: Name) -> None:
    """`constructor(private orders: Orders)` declares a field, too."""
    if not parameter.annotation:
        walker.bind_field(Attribute(Name(THIS, value.line), value.id, value.line), value)
        return
    position = walker.scope.parent or 0
    binding = Binding(None, parameter.annotation, position, value.line)
    walker.scopes[position].bindings.setdefault(value.id, []).append(binding)
    constructor, walker.scope = walker.scope, walker.scopes[position]
    walker.list_variable(value.id, part)
    walker.scope = constructor


def is_overload(walker: Walker, signature: Node) -> bool:
    """Whether a signature is followed by another of its name, and so at last by the body."""
    parent = signature.parent
    statement = parent if parent and parent.type == "export_statement" else signature
    following = statement.next_named_sibling
    while following and following.type in ("comment", "decorator"):
        following = following.next_named_sibling
    following = following and (following.child_by_field_name("declaration") or following)
    name = field_text(walker, signature, "name")
    return following is not None and field_text(walker, following, "name") == name
