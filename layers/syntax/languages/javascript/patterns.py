"""Binding the names of a pattern: `x`, `{a, b: c = 1}`, `[first, ...rest]`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Constant,
    Expr,
    Imported,
    Subscript,
)
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern"})
_WITH_DEFAULT = frozenset({"assignment_pattern", "object_assignment_pattern"})
MAX_NESTING = 12


def key_text(walker: Walker, key: Node | None) -> str:
    """A property's name, whether or not it is quoted."""
    text = walker.text(key)
    return text[1:-1] if key and key.type == "string" else text


def unpacked(
    walker: Walker, pattern: Node | None, value: Expr, depth: int = 0
) -> Iterator[tuple[Node, Expr]]:
    """Each name or other target in the pattern, with the part of the value that it gets."""
    if pattern is None or depth > MAX_NESTING:
        return
    if pattern.type in _WITH_DEFAULT:
        either = Choice([value, walker.field(pattern, "right")])
        yield from unpacked(walker, pattern.child_by_field_name("left"), either, depth + 1)
    elif pattern.type in ("object_pattern", "array_pattern"):
        for target, part in _parts(walker, pattern, value):
            yield from unpacked(walker, target, part, depth + 1)
    else:
        yield pattern, value


def _parts(walker: Walker, pattern: Node, value: Expr) -> Iterator[tuple[Node | None, Expr]]:
    position = 0  # commas are counted, since `[, second]` has a hole
    for part in pattern.children:
        position += part.type == ","
        if not part.is_named or part.is_extra:
            continue
        if part.type == "rest_pattern":
            yield first_part(part), value
        elif pattern.type == "array_pattern":
            yield part, Subscript(value, Constant(str(position)), line_of(part))
        else:
            key = part.child_by_field_name("key") or part.child_by_field_name("left") or part
            target = part.child_by_field_name("value") if part.type == "pair_pattern" else part
            yield target, _property(walker, value, key_text(walker, key), line_of(part))


def _property(walker: Walker, holder: Expr, name: str, line: int) -> Expr:
    if type(holder) is Imported and holder.name is None:
        return Imported(holder.module, name)
    read = Attribute(holder, name, line)
    walker.scope.reads.append(read)
    return read


def declare(walker: Walker, pattern: Node | None, value: Expr) -> None:
    for target, part in unpacked(walker, pattern, value):
        walker.bind(walker.text(target), part, line_of(target))


def names_in(walker: Walker, pattern: Node | None) -> list[str]:
    """The names that a pattern binds. Nothing is recorded."""
    names = []
    pending = [pattern] if pattern else []
    while pending:
        part = pending.pop()
        if part.type in NAMES:
            names.append(walker.text(part))
        elif part.type in _WITH_DEFAULT or part.type == "pair_pattern":
            side = "value" if part.type == "pair_pattern" else "left"
            pending += part.children_by_field_name(side)
        else:
            pending += reversed(parts_of(part))
    return names
