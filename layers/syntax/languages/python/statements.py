"""Handlers for Python's statements."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax.branching import Fork, repeated
from opora.layers.syntax.expressions import Derived, Expr, Imported, Name, Operation
from opora.layers.syntax.facts import FUNCTION_KINDS, Implicit, Raise
from opora.layers.syntax.languages.python.conditions import assume_instance, narrow, usual_outcome
from opora.layers.syntax.languages.python.definitions import variable_doc
from opora.layers.syntax.languages.python.targets import bind_target
from opora.layers.syntax.languages.python.type_hints import read_hint
from opora.layers.syntax.languages.python.values import inner
from opora.layers.syntax.walker import Walker, end_line_of, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_MAIN_GUARD = re.compile(r"""\(?(__name__ *== *["']__main__["']|["']__main__["'] *== *__name__)""")
_WITH = ("entered", "left")
_TYPE_COMMENT = re.compile(rb"[ \t]*# type: (?!ignore)([^#\n]+)")


def block(walker: Walker, node: Node) -> None:
    for statement in node.named_children:
        is_wrapper = statement.type == "expression_statement" and statement.child_count == 1
        walker.visit(statement.child(0) if is_wrapper else statement)


def assignment(walker: Walker, node: Node) -> Expr:
    left, sign, *rest = node.children
    right: Node | None
    if sign.type == "=" and len(rest) == 1:
        annotation, right = None, rest[0]
    else:
        annotation, right = walker.field(node, "type"), node.child_by_field_name("right")
    if comment := _TYPE_COMMENT.match(walker.source, node.end_byte):
        annotation = read_hint(walker, comment[1].decode(), line_of(node))
    value = walker.visit(right)
    names = bind_target(walker, left, value, annotation)
    if walker.scope.kind not in FUNCTION_KINDS:
        for name in names:
            walker.list_variable(name, node, variable_doc(walker, node))
    return value


def augmented_assignment(walker: Walker, node: Node) -> None:
    left, right = walker.field(node, "left"), walker.field(node, "right")
    operator = walker.text(node.child_by_field_name("operator")).removesuffix("=")
    if type(left) is Name:
        walker.bind(left.id, Operation(operator, [left, right]), left.line)


def type_alias(walker: Walker, node: Node) -> None:
    name = walker.text(node.child_by_field_name("left")).partition("[")[0]
    walker.bind(name, walker.field(node, "right"), line_of(node))
    walker.list_variable(name, node)


def import_(walker: Walker, node: Node) -> None:
    for module, alias, line in _imported_names(walker, node):
        walker.bind_import(alias, module, None, line)
        if alias is None:
            package = module.partition(".")[0]
            walker.bind(package, Imported(package), line)


def import_from(walker: Walker, node: Node) -> None:
    module = "".join(walker.text(node.child_by_field_name("module_name")).split())
    names = _imported_names(walker, node)
    for name, alias, line in names or [("*", None, line_of(node))]:
        walker.bind_import(alias or name, module, name, line)


def _imported_names(walker: Walker, node: Node) -> list[tuple[str, str | None, int]]:
    return [
        (
            walker.text(each.child_by_field_name("name") or each),
            walker.text(each.child_by_field_name("alias")) or None,
            line_of(each),
        )
        for each in node.children_by_field_name("name")
    ]


def global_(walker: Walker, node: Node) -> None:
    owner = 0 if node.type == "global_statement" else walker.scope.parent or 0
    if owner != walker.position:
        walker.outer_names |= {walker.text(name): owner for name in parts_of(node)}


def raise_(walker: Walker, node: Node) -> None:
    walker.scope.raises.append(Raise(inner(walker, node), line_of(node)))
    walker.has_left = True


def assert_(walker: Walker, node: Node) -> None:
    walker.visit_children(node)
    narrow(walker, node.named_child(0), True)


def if_(walker: Walker, node: Node) -> None:
    if not walker.position and _MAIN_GUARD.match(walker.text(node.named_child(0))):
        walker.scope.main_lines = line_of(node), end_line_of(node)
    fork = Fork(walker)
    condition = None
    is_settled = False
    for clause in (node, *node.children_by_field_name("alternative")):
        condition = clause.child_by_field_name("condition")
        walker.visit(condition)
        outcome = (
            None if walker.scope.kind in FUNCTION_KINDS else usual_outcome(walker.text(condition))
        )
        with fork:
            narrow(walker, condition, True)
            walker.field(clause, "consequence" if condition else "body")
            # What an unusual branch defines is used only where no other defines that name.
            walker.has_left |= is_settled or outcome is False
        is_settled |= outcome is True
        narrow(walker, condition, False)
    fork.join(exhaustive=condition is None or is_settled)


def loop(walker: Walker, node: Node) -> None:
    iterable = walker.field(node, "right")
    if iterable:
        walker.scope.implicit_calls.append(Implicit("element", iterable, line_of(node)))
    condition = node.child_by_field_name("condition")
    walker.visit(condition)
    with repeated(walker):
        bind_target(walker, node.child_by_field_name("left"), Derived("element", iterable))
        narrow(walker, condition, True)
        walker.field(node, "body")
    if otherwise := node.child_by_field_name("alternative"):
        fork = Fork(walker)
        with fork:
            walker.visit(otherwise)
        fork.join()


def try_(walker: Walker, node: Node) -> None:
    before = dict(walker.versions)
    walker.field(node, "body")
    body_left, walker.has_left = walker.has_left, False
    clauses = parts_of(node)[1:]
    fork = Fork(walker)
    with fork:
        walker.has_left = body_left
        for clause in clauses:
            if clause.type == "else_clause":
                walker.visit(clause)
    for clause in clauses:
        if clause.type == "except_clause":
            with fork:
                # The body may have failed at any point; a name that it rebound is taken as it was.
                walker.versions |= before
                _handler(walker, clause)
    fork.join(exhaustive=True)
    if clauses and clauses[-1].type == "finally_clause":
        walker.visit(clauses[-1])


def _handler(walker: Walker, clause: Node) -> None:
    for part in parts_of(clause):
        if part.type == "as_pattern":
            caught = Derived("instance", walker.visit(part.named_child(0)))
            bind_target(walker, part.child_by_field_name("alias"), caught)
        else:
            walker.visit(part)


def with_item(walker: Walker, node: Node) -> None:
    item = node.child_by_field_name("value")
    alias = item.child_by_field_name("alias") if item else None
    manager = walker.visit(item.named_child(0) if item and alias else item)
    walker.scope.implicit_calls += [Implicit(each, manager, line_of(node)) for each in _WITH]
    bind_target(walker, alias, Derived("entered", manager))


def with_(walker: Walker, node: Node) -> None:
    walker.visit_children(node)
    walker.has_left = False  # the context manager may swallow what the body raised


def match(walker: Walker, node: Node) -> None:
    subjects = node.children_by_field_name("subject")
    for subject in subjects:
        walker.visit(subject)
    fork = Fork(walker)
    for case in parts_of(node.child_by_field_name("body")):
        with fork:
            for part in parts_of(case):
                if part.type == "case_pattern":
                    _case_pattern(walker, part, subjects[0] if len(subjects) == 1 else None)
                else:
                    walker.visit(part)
    fork.join()


def _case_pattern(walker: Walker, pattern: Node, subject: Node | None) -> None:
    pending = [(pattern, subject)]
    while pending:
        node, subject = pending.pop()
        parts = parts_of(node)
        if node.type == "class_pattern" and parts:
            read_hint(walker, walker.text(parts[0]), line_of(node))
            if subject:
                assume_instance(walker, subject, parts[0])
            pending += [(part, None) for part in parts[1:]]
        elif node.type == "as_pattern" and len(parts) == 2:
            walker.bind(walker.text(parts[1]), None, line_of(node))
            pending.append((parts[0], parts[1]))
        elif node.type == "dotted_name" and len(parts) > 1:
            read_hint(walker, walker.text(node), line_of(node))
        elif node.type == "identifier":
            walker.bind(walker.text(node), None, line_of(node))
        else:
            whole = subject if node.type == "case_pattern" else None
            pending += [(part, whole) for part in parts[node.type == "keyword_pattern" :]]
