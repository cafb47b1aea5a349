"""Handlers for Python's expressions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal

from opora.layers.syntax.braces import MAX_TEXT_CHARS, spread
from opora.layers.syntax.branching import Fork
from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Collection,
    Constant,
    Derived,
    Expr,
    Name,
    Operation,
    Pairs,
    Template,
    Text,
)
from opora.layers.syntax.languages.python.conditions import narrow
from opora.layers.syntax.languages.python.targets import add_contents, bind_target
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "\n": "", "\\": "\\", "'": "'", '"': '"'}
_ESCAPE = re.compile(r"""\\([ntr\n\\'"])""")
_NODES_IN_A_PAIR = 4  # the attribute, its two names and the dot
_CONSTANTS = frozenset({"None", "True", "False"})
_ADDS_ONE = frozenset({"append", "appendleft", "add", "insert"})
_ADDS_MANY = frozenset({"extend", "update"})


def attribute(walker: Walker, node: Node) -> Expr:
    if node.descendant_count == _NODES_IN_A_PAIR:
        # Most are as plain as `self.name`, and their text says all that their parts would.
        first, _, second = walker.text(node).partition(".")
        if first.isidentifier() and second.isidentifier() and first not in _CONSTANTS:
            line = node.start_point[0] + 1
            return walker.read_attribute(walker.read_name(first, line), second, line)
    parts = node.named_children
    of, name = walker.visit(parts[0]), parts[-1]
    return walker.read_attribute(of, walker.text(name), name.start_point[0] + 1)


def subscript(walker: Walker, node: Node) -> Expr:
    of = walker.field(node, "value")
    indexes = node.children_by_field_name("subscript")
    items = [walker.visit(index) for index in indexes]
    if len(items) != 1:
        return walker.read_item(of, Collection("tuple", items), line_of(node))
    if indexes[0].type == "slice":
        return Operation("slice", [of])
    return walker.read_item(of, items[0], line_of(node))


def call(walker: Walker, node: Node) -> Expr:
    parts = node.named_children
    callee = walker.unread(walker.visit(parts[0]))
    arguments, keywords = call_arguments(walker, parts[-1])
    if type(callee) is not Attribute:
        return walker.call(
            callee, arguments, keywords, callee.line if type(callee) is Name else line_of(node)
        )
    if arguments:
        if callee.name in _ADDS_ONE:
            add_contents(walker, callee.of, Collection("list", arguments[-1:]))
        elif callee.name in _ADDS_MANY:
            add_contents(walker, callee.of, Operation("slice", arguments[:1]))
        elif callee.name == "setdefault":
            add_contents(walker, callee.of, Pairs(arguments[:1], arguments[-1:]))
    return walker.call(callee, arguments, keywords, callee.line)


def call_arguments(walker: Walker, node: Node | None) -> tuple[list[Expr], dict[str, Expr]]:
    arguments: list[Expr] = []
    keywords: dict[str, Expr] = {}
    if node is None or node.type == "generator_expression":
        return [walker.visit(node)] if node else arguments, keywords
    for argument in node.named_children:
        kind = argument.type
        if kind == "keyword_argument":
            parts = argument.named_children
            keywords[walker.text(parts[0])] = walker.visit(parts[-1])
        elif kind == "dictionary_splat":
            keywords["**"] = inner(walker, argument)
        elif not argument.is_extra:
            arguments.append(walker.visit(argument))
    return arguments, keywords


def string(walker: Walker, node: Node) -> Expr:
    text = walker.text(node)
    if text[:1] in "'\"" and text[1:2] != text[:1] and "\\" not in text:
        return Text(text[1:-1][:MAX_TEXT_CHARS])  # most strings, and their parts need no look
    opening, *pieces = node.named_children or [node]
    prefix = walker.text(opening).lower()
    parts: list[Expr] = []
    for piece in pieces[:-1]:
        if piece.type == "interpolation":
            parts.append(walker.field(piece, "expression"))
            walker.field(piece, "format_specifier")
            continue
        text = walker.text(piece)[:MAX_TEXT_CHARS]
        if "\\" in text and "r" not in prefix:
            text = _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], text)
        parts.append(Text(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text))
    return parts[0] if len(parts) == 1 and type(parts[0]) is Text else _joined(parts)


def concatenated_string(walker: Walker, node: Node) -> Expr:
    strings = [walker.visit(part) for part in parts_of(node)]
    return _joined([p for s in strings for p in (s.parts if type(s) is Template else [s])])


def _joined(parts: list[Expr]) -> Expr:
    texts = [part.value for part in parts if type(part) is Text]
    return Text("".join(texts)[:MAX_TEXT_CHARS]) if len(texts) == len(parts) else Template(parts)


def unary_operator(walker: Walker, node: Node) -> Expr:
    operand = walker.field(node, "argument")
    return Constant(walker.text(node)) if type(operand) is Constant else operand


def inner(walker: Walker, node: Node) -> Expr:
    """The value of the first thing that a node holds: of `(a)`, `await a` or `raise a from b`."""
    values = [walker.visit(part) for part in parts_of(node)]
    return values[0] if values else None


def collection(walker: Walker, node: Node) -> Expr:
    kinds: dict[str, Literal["list", "set"]] = {"list": "list", "set": "set"}
    return Collection(kinds.get(node.type, "tuple"), [walker.visit(p) for p in parts_of(node)])


def dictionary(walker: Walker, node: Node) -> Expr:
    pairs = Pairs([], [])
    for entry in parts_of(node):
        is_pair = entry.type == "pair"
        pairs.keys.append(walker.field(entry, "key") if is_pair else None)
        pairs.values.append(walker.field(entry, "value") if is_pair else spread(walker, entry))
    return pairs


def comprehension(walker: Walker, node: Node) -> Expr:
    body = node.child_by_field_name("body")
    with walker.block():
        for clause in parts_of(node)[1:]:
            if clause.type == "for_in_clause":
                element = Derived("element", walker.field(clause, "right"))
                bind_target(walker, clause.child_by_field_name("left"), element, temporary=True)
            else:
                walker.visit(clause)
                narrow(walker, clause.named_child(0), True)
        if body and body.type == "pair":
            return Pairs([walker.field(body, "key")], [walker.field(body, "value")])
        kind: Literal["list", "set"] = "set" if node.type == "set_comprehension" else "list"
        return Collection(kind, [walker.visit(body)])


def lambda_(walker: Walker, node: Node) -> Expr:
    with walker.block():
        for parameter in parts_of(node.child_by_field_name("parameters")):
            name = walker.text(parameter.child_by_field_name("name") or parameter).lstrip("*")
            walker.assume(name, walker.field(parameter, "value"), line_of(node))
        return Derived("function", walker.field(node, "body"))


def binary_operator(walker: Walker, node: Node) -> Expr:
    links = _left_chain(node)
    operands = [walker.field(links[0], "left"), *(walker.field(each, "right") for each in links)]
    return Operation(_operator(node) or "", operands)


def boolean_operator(walker: Walker, node: Node) -> Expr:
    links = _left_chain(node)
    is_and = _operator(node) == "and"
    operands = [links[0].child_by_field_name("left")]
    operands += [link.child_by_field_name("right") for link in links]
    options = []
    with walker.block():
        for operand in operands:
            options.append(walker.visit(operand))
            narrow(walker, operand, is_and)
    return options[-1] if is_and else Choice(options)


def _operator(node: Node) -> str | None:
    is_binary = node.type in ("binary_operator", "boolean_operator")
    sign = node.child_by_field_name("operator") if is_binary else None
    return sign.type if sign else None


def _left_chain(node: Node) -> list[Node]:
    """The sums in `a + b + c`, innermost first. Generated ones are too long to recurse on."""
    links = [node]
    while (left := links[-1].child(0)) and _operator(left) == _operator(node):
        links.append(left)
    return links[::-1]


def conditional_expression(walker: Walker, node: Node) -> Expr:
    parts = parts_of(node)
    if len(parts) != 3:
        return walker.visit_children(node)
    walker.visit(parts[1])
    fork = Fork(walker)
    options = []
    for option, holds in ((parts[0], True), (parts[2], False)):
        with fork:
            narrow(walker, parts[1], holds)
            options.append(walker.visit(option))
    fork.join()
    return Choice(options)


def named_expression(walker: Walker, node: Node) -> Expr:
    value = walker.field(node, "value")
    bind_target(walker, node.child_by_field_name("name"), value)
    return value


def yield_(walker: Walker, node: Node) -> Expr:
    value = inner(walker, node)
    delegates = any(child.type == "from" for child in node.children)
    walker.scope.yields.append(Derived("element", value) if delegates else value)
    return None
