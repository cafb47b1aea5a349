"""Shared by the languages that are read in outline: definitions, declared types and calls.

Their namespaces are left out of qualified names, and a variable keeps the type that it is
declared with.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, control_flow
from opora.layers.syntax.branching import Fork
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import Attribute, Constant, Derived, Expr, Name
from opora.layers.syntax.facts import CLASS_KINDS, Parameter, Scope, Trait
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

# Stands for any parameter's default: choosing an overload only asks whether there is one.
OPTIONAL = Constant("…")

# Before the name: qualifiers, references and lifetimes. After it, the first type argument.
_TYPE = re.compile(
    r"(?:[&*?\\\s]|'\w+|(?:const|mut|dyn|impl|struct|enum|union|class|ref|in|out)\b)*"
    r"(?P<name>\w+(?:(?:\.|::|\\)\w+)*)\s*(?:<(?P<argument>.*)|(?P<array>\[))?",
    re.DOTALL,
)
_SEPARATOR = re.compile(r"\.|::|\\")
_POINTERS = frozenset({"Box", "Rc", "Arc", "unique_ptr", "shared_ptr"})
_MAX_TYPE_CHARS = 200
_CONDITIONS = ("initializer", "condition", "value")


def type_named(text: str, line: int) -> Expr:
    """The class behind a type as it is spelt: `shop.Order` for `const Rc<shop::Order<T>>&`."""
    found = _TYPE.match(text[:_MAX_TYPE_CHARS])
    if not found or found["array"]:
        return None
    first, *rest = _SEPARATOR.split(found["name"])
    if found["argument"] and [first, *rest][-1] in _POINTERS:
        return type_named(found["argument"], line)
    written: Expr = Name(first, line)
    for name in rest:
        written = Attribute(written, name, line)
    return written


def type_of(walker: Walker, node: Node | None) -> Expr:
    """The type is recorded as used, too."""
    return used(walker, type_named(walker.text(node), line_of(node))) if node else None


def used(walker: Walker, written: Expr) -> Expr:
    if isinstance(written, Name | Attribute):
        walker.scope.reads.append(written)
    return written


def bases_in(walker: Walker, nodes: Iterable[Node]) -> list[Expr]:
    return list(filter(None, (type_named(walker.text(each), line_of(each)) for each in nodes)))


# Definitions.


def function(
    walker: Walker,
    scope: Scope,
    body: Sequence[Node | None],
    parameters: Iterable[Parameter],
    receiver: str | None = None,
    traits: Iterable[Trait] = (),
    is_constructor: bool = False,
) -> None:
    """Complete a function's header and walk its body. A constructor must not hide its class."""
    scope.traits = tuple(traits)
    scope.parameters = list(parameters)
    if scope.owner or walker.scope.kind in CLASS_KINDS:
        scope.kind = "method"
        if receiver:
            scope.parameters.insert(0, Parameter(receiver, kind="receiver"))
    with walker.inside(scope, bind=not is_constructor):
        for part in body:
            walker.visit(part)


@contextmanager
def type_definition(
    walker: Walker, kind: str, name: str, node: Node, body: Node | None, bases: list[Expr]
) -> Iterator[Scope]:
    """Walks the body when the block ends, so the block may declare members of its own."""
    scope = braces.definition(walker, kind, name, node, body)
    scope.bases = bases
    with walker.inside(scope):
        yield scope
        walker.visit(body)


def variable(walker: Walker, name: str, node: Node, declared: Expr, value: Expr) -> None:
    """A local variable, a field or a constant."""
    walker.bind(name, value, line_of(node), declared)
    if walker.scope.kind in CLASS_KINDS or walker.position == 0:
        walker.list_variable(name, node, doc_above(walker, node))


def enumerator(walker: Walker, node: Node) -> None:
    name = node.child_by_field_name("name") or braces.child_of_type(node, "identifier")
    for part in parts_of(node):
        if part != name and not part.type.endswith(("_list", "body")):
            walker.visit(part)
    variable(walker, walker.text(name), node, None, None)


def names_in(walker: Walker, node: Node | None, *types: str) -> list[str]:
    """The names that a pattern or a list of parameters binds."""
    found, pending = [], [node] if node else []
    while pending:
        part = pending.pop()
        if part.type in types:
            found.append(walker.text(part))
        else:
            pending += (each for each in parts_of(part) if each != part.child_by_field_name("type"))
    return found[::-1]


def closure(walker: Walker, node: Node, names: list[str], body: Sequence[Node | None]) -> None:
    scope = braces.anonymous(walker, "function", node, body[0] if body else None)
    scope.parameters = [Parameter(name) for name in names]
    with walker.inside(scope, bind=False):
        for part in body:
            walker.visit(part)


# Statements and expressions.


def branches(walker: Walker, node: Node) -> None:
    """An `if`, a switch or a loop: its condition runs, and each of its other parts may."""
    conditions = [part for name in _CONDITIONS for part in node.children_by_field_name(name)]
    for part in conditions:
        walker.visit(part)
    control_flow.one_of(walker, [part for part in parts_of(node) if part not in conditions])


def for_each(
    walker: Walker, names: list[str], declared: Expr, items: Expr, body: Node | None
) -> None:
    fork = Fork(walker)
    with braces.shadowing(walker, names):
        with fork:
            for name in names:
                item = Derived("element", items) if len(names) == 1 else None
                walker.bind(name, item, line_of(body) if body else 0, declared)
            walker.visit(body)
        fork.join()


def call(walker: Walker, node: Node) -> Expr:
    """For grammars with the fields function and arguments."""
    callee = walker.unread(walker.field(node, "function"))
    return call_with(walker, callee, node.child_by_field_name("arguments"), node)


def call_with(walker: Walker, callee: Expr, arguments: Node | None, node: Node) -> Expr:
    return braces.call(walker, callee, braces.values_in(walker, arguments), node)


def new(walker: Walker, node: Node) -> Expr:
    made = walker.unread(type_of(walker, node.child_by_field_name("type")))
    value = call_with(walker, made, node.child_by_field_name("arguments"), node) if made else None
    walker.field(node, "initializer")
    return value


def cast(walker: Walker, node: Node) -> Expr:
    walker.field(node, "value")
    return Derived("instance", type_of(walker, node.child_by_field_name("type")))
