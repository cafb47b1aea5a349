"""Handlers for the branches, loops and exits that several grammars spell alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from opora.layers.syntax.braces import child_of_type, inner
from opora.layers.syntax.branching import Fork, repeated
from opora.layers.syntax.facts import Raise
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node


def return_(walker: Walker, node: Node) -> None:
    walker.scope.returns.append(inner(walker, node))
    walker.has_left = True


def throw(walker: Walker, node: Node) -> None:
    walker.scope.raises.append(Raise(inner(walker, node), line_of(node)))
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
            clause = first_part(clause)
    assert fork is not None
    if clause:
        with fork:
            walker.visit(clause)
    fork.join(exhaustive=clause is not None)


def loop(walker: Walker, node: Node) -> None:
    """Any loop whose header is plain statements and expressions."""
    body = node.child_by_field_name("body")
    for part in parts_of(node):
        if part != body:
            walker.visit(part)
    with repeated(walker):
        walker.visit(body)


def one_of(walker: Walker, branches: Sequence[Node]) -> None:
    """The cases of a switch, of which any one may run, or none."""
    fork = Fork(walker)
    walker.loops.append(fork)
    for branch in branches:
        with fork:
            walker.visit(branch)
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
