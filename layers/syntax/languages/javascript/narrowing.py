"""Branches, and what a passed `instanceof` test says about a value in them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, control_flow
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.branching import Fork
from opora.layers.syntax.expressions import Choice, Derived, Expr, Name
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+){0,8}")


def if_(walker: Walker, node: Node) -> None:
    condition = node.child_by_field_name("condition")
    if not _tests_a_class(walker, node):
        control_flow.if_(walker, node)
        return
    walker.visit(condition)
    fork = Fork(walker)
    for way, holds in (("consequence", True), ("alternative", False)):
        with fork:
            _narrow(walker, condition, holds)
            walker.field(node, way)
    fork.join(exhaustive=True)


def ternary(walker: Walker, node: Node) -> Expr:
    condition = node.child_by_field_name("condition")
    if not _tests_a_class(walker, condition):
        return braces.ternary(walker, node)
    walker.visit(condition)
    ways = (("consequence", True), ("alternative", False))
    walker.conditions += 1
    options = [_given(walker, condition, holds, node, way) for way, holds in ways]
    walker.conditions -= 1
    return Choice(options)


def binary(walker: Walker, node: Node) -> Expr:
    left = node.child_by_field_name("left")
    if field_text(walker, node, "operator") != "&&" or not _tests_a_class(walker, left):
        return braces.binary(walker, node)
    walker.visit(left)
    return _given(walker, left, True, node, "right")


def _given(walker: Walker, condition: Node | None, holds: bool, node: Node, field: str) -> Expr:
    with walker.block():
        _narrow(walker, condition, holds)
        return walker.field(node, field)


def _tests_a_class(walker: Walker, node: Node | None) -> bool:
    return node is not None and walker.source.find(b" instanceof ", *node.byte_range) >= 0


def _narrow(walker: Walker, condition: Node | None, holds: bool) -> None:
    pending = [(condition, holds)] if condition else []
    while pending:
        node, holds = pending.pop()
        operator = field_text(walker, node, "operator")
        if node.type == "parenthesized_expression" or operator in ("!", "&&" if holds else "||"):
            pending += [(part, holds != (operator == "!")) for part in parts_of(node)]
        elif holds and operator == "instanceof":
            subject, cls = (field_text(walker, node, side) for side in ("left", "right"))
            if _DOTTED.fullmatch(subject) and cls.isidentifier():
                line = line_of(node)
                type_ = Name(cls, line, walker.versions.get(cls, ()))
                walker.assume(subject, Derived("instance", type_), line)
