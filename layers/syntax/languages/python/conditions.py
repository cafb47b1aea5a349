"""What a condition says: a value's class, or which of several platforms' definitions counts."""

from __future__ import annotations

import operator
import re
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import Attribute, Choice, Derived, Expr, Name
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_DOTTED = re.compile(r"\w+(?:\.\w+){0,8}")
# Fixed, so that every machine gives the same index: a recent CPython, not on Windows.
_VERSION = (3, 12)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_VERSION_TEST = re.compile(r"(?:sys\.)?version_info\S* ?([<>=!]=?) ?\(?(\d{1,2})(?:, ?(\d{1,2}))?")
_UNUSUAL = re.compile(
    r"""(?:\w+\.)*_?(?:is_?)?(?:py2k?|python2|win(?:32|dows)?|pypy|jython|type_checking)\b
    |sys\.platform(?:\ ==\ |\.startswith\()['"](?:win|cygwin)
    |os\.name\ ==\ ['"]nt
    |platform\.system\(\)\ ==\ ['"]windows""",
    re.IGNORECASE | re.VERBOSE,
)


def narrow(walker: Walker, condition: Node | None, holds: bool) -> None:
    """Assume the types that follow from a visited condition being true, or false."""
    if not condition or walker.source.find(b"isinstance", *condition.byte_range) < 0:
        return
    pending = [(condition, holds)]
    while pending:
        node, holds = pending.pop()
        if node.type in ("parenthesized_expression", "not_operator"):
            pending += [(part, holds != (node.type == "not_operator")) for part in parts_of(node)]
        elif node.type == "boolean_operator":
            if holds == (walker.text(node.child_by_field_name("operator")) == "and"):
                pending += [(part, holds) for part in reversed(parts_of(node))]
        elif holds and node.type == "call" and walker.text(node.child(0)) == "isinstance":
            arguments = parts_of(node.child_by_field_name("arguments"))
            if len(arguments) == 2:
                assume_instance(walker, arguments[0], arguments[1])


def assume_instance(walker: Walker, subject: Node, classes: Node) -> None:
    name = walker.text(subject.child(0) if subject.type == "named_expression" else subject)
    if _DOTTED.fullmatch(name):
        line = line_of(classes)
        spellings = re.split(r"[\s,|()]+", walker.text(classes))
        options = [_chain(walker, each, line) for each in spellings if _DOTTED.fullmatch(each)]
        walker.assume(name, Derived("instance", Choice(options)), line)


def _chain(walker: Walker, dotted: str, line: int) -> Expr:
    # Built from the text, since a second visit would record each read twice.
    first, *rest = dotted.split(".")
    chain: Expr = Name(first, line, walker.versions.get(first, ()))
    for name in rest:
        chain = Attribute(chain, name, line)
    return chain


def usual_outcome(condition: str) -> bool | None:
    """How a test of the platform or of Python's version comes out. None for any other."""
    if " or " in condition:
        return None
    first, has_more, _ = condition.partition(" and ")
    outcome = _outcome(first.removeprefix("not "))
    if outcome is not None and first.startswith("not "):
        outcome = not outcome
    return None if outcome and has_more else outcome


def _outcome(test: str) -> bool | None:
    if (version := _VERSION_TEST.match(test)) and version[1] in _COMPARISONS:
        asked = tuple(int(number) for number in version.groups()[1:] if number)
        return bool(_COMPARISONS[version[1]](_VERSION[: len(asked)], asked))
    if _UNUSUAL.match(test.replace("!=", "==")):
        return "!=" in test
    return True if test.rpartition(".")[2].upper() in ("PY3", "PY3K") else None
