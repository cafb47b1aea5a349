"""Handlers for Go's statements."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, control_flow
from opora.layers.syntax.branching import Fork
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import (
    Attribute,
    Collection,
    Constant,
    Defined,
    Derived,
    Expr,
    Result,
    Subscript,
)
from opora.layers.syntax.facts import Raise
from opora.layers.syntax.languages.go import definitions
from opora.layers.syntax.type_syntax import unless_text
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_HANDLER = re.compile(r"func\(\w+ \*?(?:http\.ResponseWriter|(?:gin|echo)\.Context|fiber\.Ctx)")
_CASES = frozenset({"expression_case", "type_case", "communication_case", "default_case"})


def _values_for(walker: Walker, targets: list[Node], written: Node | None) -> list[Expr]:
    """One value for each target, whether from as many expressions or from one with several."""
    sources = parts_of(written) if not written or written.type == "expression_list" else [written]
    if len(sources) == len(targets):
        return [_named_value(walker, *each) for each in zip(targets, sources, strict=True)]
    value = next(iter([walker.visit(each) for each in sources]), None)
    if not sources or sources[0].type != "call_expression":
        return [value, *[None] * len(targets)]  # the second says whether there was a value
    others = (Subscript(value, Constant(str(place)), 0) for place in range(1, len(targets)))
    return [Derived("first", value), *others]


def _named_value(walker: Walker, target: Node, source: Node) -> Expr:
    if source.type == "func_literal" and target.type == "identifier":
        return definitions.function_literal(walker, source, walker.text(target))
    value = inner = walker.visit(source)
    # `var list = withUser(func(w http.ResponseWriter, ...) {...})` names the handler too.
    while not walker.position and type(inner) is Result:
        inner = next(reversed(walker.scope.calls[inner.call].arguments), None)
    if type(inner) is Defined and _HANDLER.match((scope := walker.scopes[inner.scope]).signature):
        scope.name, scope.traits = walker.text(target), ()
        return inner
    return value


def variable_spec(walker: Walker, node: Node) -> None:
    names = [each for each in node.children_by_field_name("name") if each.is_named]
    annotation = walker.field(node, "type")
    values = _values_for(walker, names, node.child_by_field_name("value"))
    for name, value in zip(map(walker.text, names), values, strict=False):
        if name != "_":
            declared = unless_text(value, annotation)
            walker.bind(name, value, line_of(node), None if type(value) is Defined else declared)
            walker.list_variable(name, node, doc_above(walker, node))


def constants(walker: Walker, node: Node) -> None:
    """In a group, a constant with no value repeats the one above it, and so its type."""
    annotation: Expr = None
    for spec in parts_of(node):
        if spec.child_by_field_name("value"):
            variable_spec(walker, spec)
            bindings = walker.scope.bindings.get(braces.field_text(walker, spec, "name"))
            annotation = bindings[-1].annotation if bindings else None
        elif (name := braces.field_text(walker, spec, "name")) != "_":
            walker.bind(name, None, line_of(spec), annotation)
            walker.list_variable(name, spec, doc_above(walker, spec))


def assignment(walker: Walker, node: Node) -> None:
    targets = parts_of(node.child_by_field_name("left"))
    values = _values_for(walker, targets, node.child_by_field_name("right"))
    operator = braces.field_text(walker, node, "operator")
    for target, value in zip(targets, values, strict=False):
        name = walker.text(target)
        if target.type != "identifier":
            place = walker.unread(walker.visit(target))
            if isinstance(place, Attribute | Subscript):
                braces.store(walker, place, value)
        elif not operator:
            walker.bind(name, value, line_of(target))
        elif operator == "=":
            braces.assign(walker, name, value, line_of(target))


def return_(walker: Walker, node: Node) -> None:
    values = braces.values_in(walker, first_part(node))
    walker.scope.returns.append(values[0] if len(values) == 1 else Collection("tuple", values))
    walker.has_left = True


def expression_statement(walker: Walker, node: Node) -> None:
    call = node.named_child(0)
    if call and braces.field_text(walker, call, "function") == "panic":
        values = braces.values_in(walker, call.child_by_field_name("arguments"))
        walker.scope.raises.append(Raise(next(iter(values), None), line_of(node)))
        walker.has_left = True
    else:
        walker.visit(call)


def _declared_in(walker: Walker, statements: list[Node]) -> list[str]:
    return [
        walker.text(name)
        for statement in statements
        if statement.type in ("short_var_declaration", "range_clause")
        for name in parts_of(statement.child_by_field_name("left"))
    ]


def statement_list(walker: Walker, node: Node) -> None:
    statements = parts_of(node)
    braces.block(walker, statements, _declared_in(walker, statements))


def if_(walker: Walker, node: Node) -> None:
    with braces.shadowing(walker, _declared_in(walker, node.children_by_field_name("initializer"))):
        control_flow.if_(walker, node)


def for_(walker: Walker, node: Node) -> None:
    with braces.shadowing(walker, _declared_in(walker, parts_of(node))):
        control_flow.loop(walker, node)


def range_clause(walker: Walker, node: Node) -> None:
    subject = walker.field(node, "right")
    values: list[Expr] = [Derived("element", subject), Subscript(subject, None, 0)]
    for name, value in zip(parts_of(node.child_by_field_name("left")), values, strict=False):
        walker.bind(walker.text(name), value, line_of(name))


def switch(walker: Walker, node: Node) -> None:
    """Also `select`. In `switch v := x.(type)`, a case with one type makes `v` of that type."""
    walker.field(node, "initializer")
    subject, alias = walker.field(node, "value"), braces.field_text(walker, node, "alias")
    fork = Fork(walker)
    walker.loops.append(fork)
    with braces.shadowing(walker, [alias]):
        for case in (each for each in parts_of(node) if each.type in _CASES):
            with fork:
                written = [each for each in case.children_by_field_name("type") if each.is_named]
                types = [walker.visit(each) for each in written]
                if alias:
                    narrowed = Derived("instance", types[0]) if len(types) == 1 else subject
                    walker.bind(alias, narrowed, line_of(case))
                for part in parts_of(case)[len(written) :]:
                    walker.visit(part)
        walker.loops.pop()
        fork.join()
