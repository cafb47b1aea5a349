"""Python's annotations, read from their text so that quoted ones need no second parse."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import Choice, Collection, Constant, Expr, Subscript
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_TOKEN = re.compile(r"#.*|\.\.\.|[^\W\d]\w*(?:\.\w+){0,8}|[\[\],|]")
_MAX_NESTING = 12
_NOT_TYPES = frozenset({"None", "..."})


def type_hint(walker: Walker, node: Node) -> Expr:
    text = walker.text(node)
    if "(" in text and "[" in text:
        _visit_calls(walker, node)
    return read_hint(walker, text, line_of(node))


def read_hint(walker: Walker, text: str, line: int) -> Expr:
    tokens = [token for token in _TOKEN.findall(text) if token[0] != "#"]
    return _union(walker, tokens[::-1], line, 0)


def _visit_calls(walker: Walker, node: Node) -> None:
    """`Annotated[User, Depends(current_user)]` holds real calls."""
    pending = [node]
    while pending:
        if (part := pending.pop()).type == "call":
            walker.visit(part)
        else:
            pending += reversed(parts_of(part))


def _union(walker: Walker, tokens: list[str], line: int, depth: int) -> Expr:
    options = [_single(walker, tokens, line, depth)]
    while tokens and tokens[-1] == "|":
        tokens.pop()
        options.append(_single(walker, tokens, line, depth))
    return options[0] if len(options) == 1 else Choice(options)


def _single(walker: Walker, tokens: list[str], line: int, depth: int) -> Expr:
    if not tokens or tokens[-1] in "],|" or depth > _MAX_NESTING:
        return None
    token = tokens.pop()
    if token == "[":
        return Collection("list", _items(walker, tokens, line, depth))
    if token in _NOT_TYPES:
        return Constant(token)
    first, *rest = token.split(".")
    hint: Expr = walker.read_name(first, line)
    for name in rest:
        hint = walker.read_attribute(hint, name, line)
    if token.endswith("Literal"):
        _skip_item(tokens)
    elif tokens and tokens[-1] == "[":
        tokens.pop()
        items = _items(walker, tokens, line, depth, only_first=token.endswith("Annotated"))
        hint = Subscript(hint, items[0] if len(items) == 1 else Collection("tuple", items), line)
    return hint


def _items(
    walker: Walker, tokens: list[str], line: int, depth: int, only_first: bool = False
) -> list[Expr]:
    items: list[Expr] = []
    while tokens:
        if not (only_first and items):
            items.append(_union(walker, tokens, line, depth + 1))
        _skip_item(tokens)
        if not tokens or tokens.pop() == "]":
            break
    return items


def _skip_item(tokens: list[str]) -> None:
    nesting = 0
    while tokens and (nesting or tokens[-1] not in "],|"):
        nesting += {"[": 1, "]": -1}.get(tokens.pop(), 0)
