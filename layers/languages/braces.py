"""Handlers and helpers for the syntax that the languages with braces have in common."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from opora.layers.languages.branching import Fork
from opora.layers.languages.expressions import (
    Attribute,
    Choice,
    Collection,
    Constant,
    Expr,
    Imported,
    Name,
    Operation,
    Subscript,
    Text,
)
from opora.layers.languages.facts import FUNCTION_KINDS, Binding, Raise, Scope, Store
from opora.layers.languages.language import TypeForm
from opora.layers.languages.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from opora.layers.languages.language import Handler

# Enough for a route, a key or the tables of an SQL statement; embedded data is cut.
MAX_TEXT_CHARS = 2_000
MAX_DOC_BYTES = 20_000
_ESCAPE = re.compile(r"""\\([ntr\\'"`])""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|//[/!]?|\*(?!/)) ?|[ \t]*\*+/$", re.MULTILINE)
_EITHER = frozenset({"||", "&&", "??"})

# Types that are spelt with syntax, such as `T[]`, are taken from a module that no file can be.
_SYNTAX = "<syntax>"
_FORMS: tuple[TypeForm, ...] = ("list", "dict", "tuple", "callable", "self", "class")
SYNTAX_FORMS: dict[str, TypeForm] = {f"{_SYNTAX}.{form}": form for form in _FORMS}


def type_form(form: TypeForm, *arguments: Expr) -> Expr:
    """`type_form("list", T)` for `T[]`. The language's `type_forms` must hold SYNTAX_FORMS."""
    return Subscript(Imported(_SYNTAX, form), Collection("tuple", list(arguments)), 0)


def generic(head: Expr, arguments: list[Expr], line: int) -> Expr:
    return Subscript(head, Collection("tuple", arguments), line) if arguments else head


def constrained(annotation: Expr, constraints: dict[str, Expr]) -> Expr:
    """A `T extends Shape` has the members of a Shape."""
    constraint = constraints.get(annotation.id) if type(annotation) is Name else None
    return Choice([annotation, constraint]) if constraint else annotation


def unless_text(value: Expr, declared: Expr) -> Expr:
    """A variable's declared type, left out where its value is a string, which says more."""
    return None if isinstance(value, Text | Operation) else declared


# Nodes and comments.


def child_of_type(node: Node | None, *types: str) -> Node | None:
    return next((each for each in node.children if each.type in types), None) if node else None


def field_text(walker: Walker, node: Node, name: str) -> str:
    return walker.text(node.child_by_field_name(name))


def doc_above(walker: Walker, node: Node) -> str | None:
    """The block comment, or the run of line comments, that ends on the line above a node."""
    # Read from the text, since finding a node's sibling means searching down from the root.
    line_start = node.start_byte - node.start_point[1]
    above = walker.source[max(0, line_start - MAX_DOC_BYTES) : line_start].removesuffix(b"\n")
    if above.rstrip().endswith(b"*/"):
        return _block_comment(above)
    start = len(above)
    while start > 0:
        previous = above.rfind(b"\n", 0, start)
        if not above[previous + 1 : start].lstrip().startswith(b"//"):
            break
        start = max(previous, 0)
    return comment_text(above[start:])


def _block_comment(above: bytes) -> str | None:
    # A comment may have `/*` in its text, as a glob does: it opens where a line does.
    opening = above.rfind(b"/*")
    while opening > 0 and above[above.rfind(b"\n", 0, opening) + 1 : opening].strip():
        opening = above.rfind(b"/*", 0, opening)
    comment = above[opening:].rstrip()
    if opening < 0 or comment.find(b"*/") != len(comment) - 2:
        return None
    # A blank line may follow a doc comment, but one that opens the file is about the file.
    is_apart = above.rstrip(b" \t").endswith(b"\n")
    return (
        None if is_apart and not (opening and comment.startswith(b"/**")) else comment_text(comment)
    )


def comment_text(comment: bytes) -> str | None:
    return _COMMENT_MARKS.sub("", comment.decode("utf-8", "ignore")).strip() or None


def definition(walker: Walker, kind: str, name: str, node: Node, body: Node | None) -> Scope:
    """A new scope with its doc comment. Its `line` is that of its name, below any annotations."""
    scope = walker.new_scope(kind, name or "<unnamed>", node, body)
    scope.signature = scope.signature.rstrip(" ;")
    scope.doc = doc_above(walker, node)
    scope.line = line_of(node.child_by_field_name("name") or node)
    return scope


def inline_function(walker: Walker, node: Node, body: Node | None) -> Scope:
    """A scope with no symbol: what it does counts as done by the definition around it."""
    scope = walker.new_scope("function", "", node, body)
    scope.traits = ("anonymous",)
    return scope


def is_in_test(walker: Walker) -> bool:
    scope = walker.scope
    while scope.parent is not None and "test" not in scope.traits:
        scope = walker.scopes[scope.parent]
    return "test" in scope.traits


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


def values_in(walker: Walker, node: Node | None) -> list[Expr]:
    return [walker.visit(part) for part in parts_of(node)]


def base(walker: Walker, node: Node) -> Expr:
    """A base type, which has its `inherits` row and so is not a reference as well."""
    start = len(walker.scope.reads)
    type_ = walker.visit(node)
    head = type_.of if type(type_) is Subscript else type_
    walker.scope.reads[start:] = [each for each in walker.scope.reads[start:] if each is not head]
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


# Statements.


@contextmanager
def shadowing(walker: Walker, names: Iterable[str]) -> Iterator[None]:
    """Names declared in a block mean again, after it, what they did before."""
    before = {name: walker.versions.get(name, ()) for name in names}
    yield
    walker.versions.update(before)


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


def return_(walker: Walker, node: Node) -> None:
    walker.scope.returns.append(inner(walker, node))
    walker.has_left = True


def throw(walker: Walker, node: Node) -> None:
    walker.scope.raises.append(Raise(inner(walker, node), line_of(node)))
    walker.has_left = True


def jump(walker: Walker, _node: Node) -> None:
    if walker.loops:
        walker.loops[-1].arrive()
    walker.has_left = True


def if_(walker: Walker, node: Node) -> None:
    """For grammars with the fields initializer, condition, consequence and alternative."""
    fork = None
    clause: Node | None = node
    while clause and clause.type == node.type:
        walker.field(clause, "initializer")
        walker.field(clause, "condition")
        fork = fork or Fork(walker)
        with fork:
            walker.field(clause, "consequence")
        clause = clause.child_by_field_name("alternative")
        if clause and clause.type == "else_clause":
            clause = next(iter(parts_of(clause)), None)
    assert fork is not None
    if clause:
        with fork:
            walker.visit(clause)
    fork.join(exhaustive=clause is not None)


@contextmanager
def repeated(walker: Walker) -> Iterator[None]:
    """The body of a loop."""
    fork = Fork(walker)
    walker.loops.append(fork)
    with fork:
        yield
    walker.loops.pop()
    fork.join()


def loop(walker: Walker, node: Node) -> None:
    """Any loop whose header is plain statements and expressions."""
    body = node.child_by_field_name("body")
    for part in parts_of(node):
        if part != body:
            walker.visit(part)
    with repeated(walker):
        walker.visit(body)


def one_of(walker: Walker, ways: Sequence[Node]) -> None:
    """The cases of a switch, of which any one may run, or none."""
    fork = Fork(walker)
    walker.loops.append(fork)
    for way in ways:
        with fork:
            walker.visit(way)
    walker.loops.pop()
    fork.join()


def cases(walker: Walker, node: Node) -> None:
    """The handler of a switch's body."""
    one_of(walker, parts_of(node))


def try_(walker: Walker, node: Node) -> None:
    """For grammars with a `catch_clause` and a `finally_clause`."""
    parts = parts_of(node)
    for part in parts:
        if part.type not in ("catch_clause", "finally_clause"):
            walker.visit(part)
    walker.has_left = False
    if catches := [part for part in parts if part.type == "catch_clause"]:
        one_of(walker, catches)
    walker.visit(child_of_type(node, "finally_clause"))
