"""Statements."""

from tree_sitter import Node

from opora.layers.syntax.branching import Fork
from opora.layers.syntax.expressions import Attribute, Derived, Subscript
from opora.layers.syntax.facts import Raise
from opora.layers.syntax.languages.bsl.repair import DIRECTIVE, OTHER_BRANCH
from opora.layers.syntax.languages.bsl.values import inner, name_of
from opora.layers.syntax.walker import Walker, line_of, parts_of

_BRANCH_STARTS = ("THEN_KEYWORD", "DO_KEYWORD", "EXCEPT_KEYWORD", "elseif_clause", "else_clause")
_MAX_BRANCH_BYTES = 2_000


def assignment(walker: Walker, node: Node) -> None:
    value, left = walker.field(node, "right"), node.child_by_field_name("left")
    if left and left.type == "identifier":
        # A module's variable may share its name with a procedure, and must not replace it.
        replaces = walker.position and not _is_in_other_branch(walker, node)
        bind = walker.bind if replaces else walker.bind_also
        bind(name_of(walker, left), value, line_of(node))
    elif isinstance(target := walker.unread(walker.visit(left)), Attribute | Subscript):
        walker.store(target, value)


def _is_in_other_branch(walker: Walker, node: Node) -> bool:
    """After `#Иначе`, what the branch above has assigned still counts."""
    start = max(node.start_byte - _MAX_BRANCH_BYTES, 0)
    last = walker.source.rfind(DIRECTIVE.encode(), start, node.start_byte)
    return last >= 0 and walker.source.startswith(OTHER_BRANCH.encode(), last)


def branches(walker: Walker, node: Node) -> None:
    """An `if`, a loop or a `try`: what always runs, then the branches that may."""
    arms: list[list[Node]] = [[]]
    for part in parts_of(node):
        if part.type in _BRANCH_STARTS:
            arms.append([])
        arms[-1].append(part)
    head = arms.pop(0)
    if node.type.startswith("for"):
        variable = next((part for part in head if part.type == "identifier"), None)
        values = [walker.visit(part) for part in head if part.type == "expression"]
        item = Derived("element", values[0]) if len(values) == 1 else None
        walker.bind(name_of(walker, variable), item, line_of(node))
    else:
        for part in head:
            walker.visit(part)
    fork = Fork(walker)
    for arm in arms:
        with fork:
            for part in arm:
                walker.visit(part)
    fork.join(exhaustive=bool(arms) and arms[-1][0].type == "else_clause")


def return_(walker: Walker, node: Node) -> None:
    values = [walker.visit(part) for part in parts_of(node)]
    walker.scope.returns.append(values[-1])


def raise_(walker: Walker, node: Node) -> None:
    values = [inner(walker, part) for part in parts_of(node)]
    walker.scope.raises.append(Raise(values[-1], line_of(node)))
