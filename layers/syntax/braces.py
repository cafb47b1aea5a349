"""Handlers and helpers for syntax that many languages share, above all those with braces."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Constant,
    Derived,
    Expr,
    Name,
    Operation,
    Subscript,
    Text,
)
from opora.layers.syntax.facts import FUNCTION_KINDS, Binding, Raise, Scope, Store
from opora.layers.syntax.type_syntax import generic_head, type_form, value_of_type, variable_key
from opora.layers.syntax.walker import MAX_SIGNATURE_CHARS, Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from opora.layers.syntax.language import Handler

# Enough for a route, a key or the tables of an SQL statement; embedded data is cut.
MAX_TEXT_CHARS = 2_000
_ESCAPE = re.compile(r"""\\([ntr\\'"`])""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_EITHER = frozenset({"||", "&&", "??", "?:"})
_COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "&&", "||"})

# Nodes and definitions.


def child_of_type(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def field_text(walker: Walker, node: Node, name: str) -> str:
    return walker.text(node.child_by_field_name(name))


def definition(walker: Walker, kind: str, name: str, node: Node, body: Node | None) -> Scope:
    """A new scope with its doc comment. Its `line` is that of its name, below any annotations."""
    scope = walker.new_scope(kind, name or "<unnamed>", node, body)
    scope.signature = scope.signature.rstrip(" ;")
    scope.doc = doc_above(walker, node)
    scope.line = line_of(node.child_by_field_name("name") or node)
    return scope


def signature_from(walker: Walker, start_byte: int, node: Node, body: Node | None) -> str:
    """A signature without the annotations before it, which may be longer than all the rest."""
    text = walker.source[start_byte : body.start_byte if body else node.end_byte]
    line = " ".join(text[: 10 * MAX_SIGNATURE_CHARS].decode("utf-8", "ignore").split())
    return line.replace("( ", "(").rstrip(" ;")[:MAX_SIGNATURE_CHARS]


def bind_type_variables(walker: Walker, bounds: Mapping[str, Expr]) -> None:
    """Bind the present definition's type parameters, each to its bound.

    Its header is read in the scope around it, so they are made known there too.
    """
    scope = walker.scope
    scope.type_parameters = tuple(bounds)
    for name, bound in bounds.items():
        bind_member(walker, variable_key(name), bound, scope.line)
        unbounded = Binding(None, None, scope.parent or 0, scope.line)
        walker.scopes[scope.parent or 0].bindings.setdefault(variable_key(name), [unbounded])


def anonymous(walker: Walker, kind: str, node: Node, body: Node | None) -> Scope:
    """A scope with no symbol: what it does counts as done by the definition around it."""
    scope = walker.new_scope(kind, "", node, body)
    scope.traits = ("anonymous",)
    return scope


def is_in_test(walker: Walker) -> bool:
    scope = walker.scope
    while scope.parent is not None and "test" not in scope.traits:
        scope = walker.scopes[scope.parent]
    return "test" in scope.traits


def bind_accessor(walker: Walker, name: str, field: Attribute, result: Expr) -> None:
    """A method that a compiler writes. It has no symbol, so a call of it refers to its field."""
    bind_member(walker, name, field, field.line, type_form("callable", result))


def bind_member(walker: Walker, name: str, value: Expr, line: int, annotation: Expr = None) -> None:
    """Bind a member of a class, in a language where a bare name never means one."""
    walker.scope.bindings.setdefault(name, []).append(
        Binding(value, annotation, walker.position, line)
    )


# Expressions.


def identifier(walker: Walker, node: Node) -> Expr:
    return walker.read_name(walker.text(node), node.start_point[0] + 1)


def constant(walker: Walker, node: Node) -> Expr:
    return Constant(walker.text(node))


def super_(_walker: Walker, _node: Node) -> Expr:
    return Derived("super", None)


def unescaped(text: str) -> Text:
    text = text[:MAX_TEXT_CHARS]
    return Text(_ESCAPE.sub(lambda m: _ESCAPES.get(m[1], m[1]), text) if "\\" in text else text)


def quoted(walker: Walker, node: Node) -> Expr:
    text = walker.text(node)
    return unescaped(text[3:-3] if text.startswith('"""') else text[1:-1])


def inner(walker: Walker, node: Node) -> Expr:
    """Parentheses, `await` and the like give the value of the last thing that they hold."""
    values = values_in(walker, node)
    return values[-1] if values else None


def spread(walker: Walker, node: Node) -> Expr:
    return Derived("spread", inner(walker, node))


def values_in(walker: Walker, node: Node | None) -> list[Expr]:
    return [walker.visit(part) for part in parts_of(node)]


def base(walker: Walker, node: Node) -> Expr:
    """A base type, which has its `inherits` row and so is not a reference as well."""
    start = len(walker.scope.reads)
    type_ = walker.visit(node)
    walker.unread_since(start, generic_head(type_))
    return type_


def member(holder_field: str, name_field: str) -> Handler:
    """The handler of `a.b`, given the grammar's names for the two sides."""

    def handler(walker: Walker, node: Node) -> Expr:
        name = node.child_by_field_name(name_field) or node
        holder = walker.field(node, holder_field)
        return walker.read_attribute(holder, walker.text(name), line_of(name))

    return handler


def item(holder_field: str, index_field: str) -> Handler:
    """The handler of `a[b]`."""

    def handler(walker: Walker, node: Node) -> Expr:
        holder = walker.field(node, holder_field)
        return walker.read_item(holder, walker.field(node, index_field), line_of(node))

    return handler


def cast(value_field: str) -> Handler:
    """The handler of an expression that gives a value the type in its field `type`."""

    def handler(walker: Walker, node: Node) -> Expr:
        walker.field(node, value_field)
        return Derived("instance", walker.field(node, "type"))

    return handler


def binary(walker: Walker, node: Node) -> Expr:
    operator = field_text(walker, node, "operator")
    # `a + b + c` leans left, and a long one would go deeper than the walker does.
    rights: list[Node | None] = []
    left: Node | None = node
    while left and left.type == node.type and field_text(walker, left, "operator") == operator:
        rights.append(left.child_by_field_name("right"))
        left = left.child_by_field_name("left")
    operands = [walker.visit(each) for each in (left, *reversed(rights))]
    if operator in _EITHER:
        return operands[-1] if operator == "&&" else Choice(operands)
    return Operation(operator, operands) if operator == "+" else None


def typed_binary(truth: str) -> Handler:
    """`binary` for a language with overloads, where a comparison has the type named `truth`."""

    def handler(walker: Walker, node: Node) -> Expr:
        value = binary(walker, node)
        is_test = field_text(walker, node, "operator") in _COMPARISONS
        return value_of_type(truth) if is_test else value

    return handler


def throw_expression(walker: Walker, node: Node) -> None:
    """A `throw` within an expression, which the code after it may still outlive."""
    walker.scope.raises.append(Raise(inner(walker, node), line_of(node)))


def ternary(walker: Walker, node: Node) -> Expr:
    walker.field(node, "condition")
    walker.conditions += 1
    options = [walker.field(node, "consequence"), walker.field(node, "alternative")]
    walker.conditions -= 1
    return Choice(options)


def call(walker: Walker, callee: Expr, arguments: list[Expr], node: Node) -> Expr:
    """Record a call at the line of the called name."""
    line = callee.line if isinstance(callee, Name | Attribute) else line_of(node)
    return walker.call(callee, arguments, {}, line)


# Variables.


@contextmanager
def shadowing(walker: Walker, names: Iterable[str]) -> Iterator[None]:
    """Names declared in a block mean again, after it, what they did before."""
    before = {name: walker.versions.get(name, ()) for name in names}
    yield
    walker.versions.update(before)


def block(walker: Walker, statements: Iterable[Node], declared: Iterable[str]) -> None:
    with shadowing(walker, declared):
        for statement in statements:
            walker.visit(statement)


def unpack(walker: Walker, names: Sequence[Node], value: Expr) -> None:
    """Bind each name of `(a, b)` to its place in a tuple."""
    for place, name in enumerate(names):
        if name.type == "identifier":
            part = Subscript(value, Constant(str(place)), 0)
            walker.bind(walker.text(name), part, line_of(name))


def owner_of(walker: Walker, name: str) -> Scope | None:
    """The nearest function or module that has bound a name so far."""
    scope = walker.scope
    while scope.parent is not None and not (
        scope.kind in FUNCTION_KINDS and name in scope.bindings
    ):
        scope = walker.scopes[scope.parent]
    return scope if name in scope.bindings else None


def assign(walker: Walker, name: str, value: Expr, line: int) -> None:
    """Give a new value to a variable, here or in a scope around. Its declared type stays."""
    owner = owner_of(walker, name)
    if owner is walker.scope:
        version = (walker.versions.get(name) or (-1,))[-1]
        walker.bind(name, value, line, owner.bindings[name][version].annotation)
    elif owner:
        owner.bindings[name].append(Binding(value, None, walker.position, line))


def store(walker: Walker, target: Attribute | Subscript, value: Expr) -> None:
    """Assign to a field that keeps its declared type, whatever it is given."""
    walker.scope.stores.append(Store(target, value))
