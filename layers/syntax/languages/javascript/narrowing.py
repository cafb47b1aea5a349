"""Branches, and what a passed `instanceof` test or type guard says about a value in them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces, control_flow
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.branching import Fork
from opora.layers.syntax.expressions import Choice, Derived, Expr, Name, Result, last_name
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHAIN = 20
_TEST = re.compile(rb" instanceof |\bis[A-Z]\w*\([\w$.]+\)")
_GUARD = re.compile(r"(?:\w+\.)?(is[A-Z]\w*)\(([\w$.]+)\)")
_DOTTED = re.compile(r"[\w$]+(?:\.[\w$]+){0,8}")


def if_(walker: Walker, node: Node) -> None:
    condition = node.child_by_field_name("condition")
    if not any(_tests_a_class(walker, each) for each in _conditions(node)):
        control_flow.if_(walker, node)
        return
    walker.visit(condition)
    fork = Fork(walker)
    for branch, holds in (("consequence", True), ("alternative", False)):
        with fork:
            _narrow(walker, condition, holds)
            walker.field(node, branch)
    fork.join(exhaustive=True)


def _conditions(node: Node | None) -> list[Node | None]:
    """Those of an `if` and of its `else if`s. None of a chain that is too long to nest."""
    found = []
    while node and node.type == "if_statement":
        found.append(node.child_by_field_name("condition"))
        node = first_part(node.child_by_field_name("alternative"))
    return found if len(found) <= MAX_CHAIN else []


def ternary(walker: Walker, node: Node) -> Expr:
    condition = node.child_by_field_name("condition")
    if not _tests_a_class(walker, condition):
        return braces.ternary(walker, node)
    walker.visit(condition)
    branches = (("consequence", True), ("alternative", False))
    walker.conditions += 1
    options = [_given(walker, condition, holds, node, branch) for branch, holds in branches]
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
    return bool(node and _TEST.search(walker.source, *node.byte_range))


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
        elif holds and (guard := _GUARD.fullmatch(walker.text(node))):
            _guarded(walker, guard[1], guard[2], line_of(node))


def _guarded(walker: Walker, guard: str, subject: str, line: int) -> None:
    """If the function turns out to be no guard, the subject keeps the value that it had."""
    calls = walker.scope.calls
    recent = range(len(calls) - 1, max(len(calls) - MAX_CHAIN, 0) - 1, -1)
    position = next((n for n in recent if last_name(calls[n].callee) == guard), None)
    versions = walker.versions.get(subject)
    if position is not None and (versions or "." in subject):
        type_ = Derived("type", Derived("result", Result(position)))
        walker.assume(subject, Name(subject, line, versions) if versions else None, line, type_)


def forget(walker: Walker, name: str) -> None:
    """A variable that gets a new value is again of its declared type, whatever a test showed."""
    bindings, versions = walker.scope.bindings.get(name, ()), walker.versions.get(name)
    if versions and not bindings[versions[-1]].visible:
        declared = [n for n in range(versions[-1]) if bindings[n].visible]
        walker.versions[name] = tuple(declared[-1:]) or versions
