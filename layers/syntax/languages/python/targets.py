"""The left side of Python's assignments, loops and `as` clauses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import (
    Attribute,
    Collection,
    Constant,
    Expr,
    Name,
    Operation,
    Pairs,
    Subscript,
)
from opora.layers.syntax.facts import Binding
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_UNPACKING = frozenset({"pattern_list", "tuple_pattern", "list_pattern", "tuple", "list"})
_STARRED = frozenset({"list_splat_pattern", "list_splat"})
_WRAPPERS = frozenset({"as_pattern_target", "parenthesized_expression"})


def bind_target(
    walker: Walker,
    target: Node | None,
    value: Expr,
    annotation: Expr = None,
    temporary: bool = False,
) -> list[str]:
    """Bind whatever the target names, and return the plain names among that."""
    if target and not temporary and target.type == "identifier":
        walker.bind(name := walker.text(target), value, line_of(target), annotation)
        return [name]
    names = []
    pending = [(target, value)] if target else []
    while pending:
        node, value = pending.pop()
        kind = node.type
        if kind == "identifier":
            names.append(walker.text(node))
            if temporary:
                walker.assume(names[-1], value, line_of(node))
            else:
                walker.bind(names[-1], value, line_of(node), annotation)
        elif kind in _UNPACKING:
            pending += reversed(_unpacked(node, value))
        elif kind in _WRAPPERS or kind in _STARRED:
            pending += [(part, value) for part in parts_of(node)]
        elif isinstance(place := walker.unread(walker.visit(node)), Attribute | Subscript):
            walker.store(place, value, annotation)
            if type(place) is Subscript:
                add_contents(walker, place.of, Pairs([place.index], [value]))
    return names


def _unpacked(pattern: Node, value: Expr) -> list[tuple[Node, Expr]]:
    parts = parts_of(pattern)
    if type(value) is Collection and len(value.items) == len(parts):
        return list(zip(parts, value.items, strict=True))
    if pattern.parent and pattern.parent.type in _UNPACKING and _depth(value) > 8:
        value = None
    unpacked: list[tuple[Node, Expr]] = []
    offset = 0
    for position, part in enumerate(parts):
        if part.type in _STARRED:
            offset = len(parts)  # the parts after it count from the end
            unpacked.append((part, Operation("slice", [value])))
        else:
            index = Constant(str(position - offset))
            unpacked.append((part, Subscript(value, index, line_of(part))))
    return unpacked


def _depth(value: Expr) -> int:
    return 1 + _depth(value.of) if type(value) is Subscript else 0


def add_contents(walker: Walker, holder: Expr, contents: Expr) -> None:
    """Record that a variable or field also holds what the collection `contents` does."""
    if type(holder) is Subscript:
        add_contents(walker, holder.of, Pairs([holder.index], [contents]))
        return
    added = Operation("add", [contents])
    if type(holder) is Attribute:
        walker.bind_field(holder, added)
    elif type(holder) is Name and holder.versions:
        walker.bind_also(holder.id, added, holder.line)
    elif type(holder) is Name and (bindings := walker.scopes[0].bindings.get(holder.id)):
        bindings.append(Binding(added, None, walker.position, holder.line))
