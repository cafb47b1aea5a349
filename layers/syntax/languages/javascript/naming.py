"""Values that are given a name, which the functions and classes in them then go by."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.expressions import Expr, Name, Pairs, Text
from opora.layers.syntax.languages.javascript import classes, functions, prototypes
from opora.layers.syntax.languages.javascript.functions import FUNCTION_VALUES
from opora.layers.syntax.languages.javascript.patterns import key_text
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_TRANSPARENT = frozenset({"parenthesized_expression", "as_expression", "satisfies_expression"})
# Functions that return one that stands for the function passed to them.
_WRAPPER = re.compile(
    r"(?:\w+\.)?(?:memo|forwardRef|useCallback|observer|debounce|throttle|memoize|once|cache"
    r"|(?:with|wrap|catch)[A-Z]\w*|wrap|\w*[aA]sync(?:Handler|Wrapper|Route)|freeze"
    r"|(?:define\w*E|e)ventHandler)"
)
MAX_NESTING = 8


def named_value(walker: Walker, node: Node | None, name: str, header: Node) -> Expr:
    """The value of `const name = node`."""
    core = core_of(walker, node)
    if core is None:
        return walker.visit(node)
    if core.type == "class":
        value: Expr = classes.define(walker, core, braces.field_text(walker, core, "name") or name)
    elif core.type == "object":
        value = object_(walker, core, name)
    else:
        scope = functions.named(walker, name, core, header)
        value = prototypes.function_or_class(walker, core, scope)
    _visit_wrappers(walker, node, core, value)
    return value


def core_of(walker: Walker, node: Node | None) -> Node | None:
    """The function, class or object that an expression is, through casts and wrappers."""
    for _ in range(MAX_NESTING):
        if node is None or node.type in FUNCTION_VALUES or node.type in ("class", "object"):
            return node
        if node.type in _TRANSPARENT:
            node = first_part(node)
        elif node.type == "call_expression" and _WRAPPER.fullmatch(
            callee := braces.field_text(walker, node, "function")
        ):
            node = first_part(node.child_by_field_name("arguments"))
            # `freeze` wraps objects, and the others wrap functions.
            if node and (node.type == "object") != callee.endswith("freeze"):
                return None
        else:
            return None
    return None


def _visit_wrappers(walker: Walker, node: Node | None, core: Node, value: Expr) -> None:
    while node and node != core:
        is_call = node.type == "call_expression"
        first, *others = parts_of(node.child_by_field_name("arguments") if is_call else node)
        arguments = [value, *map(walker.visit, others)]
        if is_call:
            braces.call(walker, walker.unread(walker.field(node, "function")), arguments, node)
        node = first


def object_(walker: Walker, node: Node, name: str | None = None) -> Pairs:
    """An object literal. Its functions are named by their keys, under its own name if any."""
    if name is None and not walker.position:
        name = _configured_variable(walker, node)
    pairs = Pairs([], [])
    for entry in parts_of(node):
        key = entry.child_by_field_name("key") or entry.child_by_field_name("name")
        if entry.type == "shorthand_property_identifier":
            pairs.keys.append(Text(walker.text(entry)))
            pairs.values.append(braces.identifier(walker, entry))
        elif key is None or key.type == "computed_property_name":
            pairs.keys.append(braces.inner(walker, key) if key else None)
            is_method = entry.type == "method_definition"
            value = entry.child_by_field_name("value") or entry
            pairs.values.append(
                functions.inline(walker, entry) if is_method else walker.visit(value)
            )
        else:
            pairs.keys.append(Text(key_text(walker, key)))
            value = entry.child_by_field_name("value") or entry
            pairs.values.append(property_value(walker, value, name, key_text(walker, key), entry))
    return pairs


def _configured_variable(walker: Walker, node: Node) -> str | None:
    """`store` for the object in `const store = createStore({...})`."""
    call = node.parent.parent if node.parent and node.parent.type == "arguments" else None
    holder = call and call.parent
    if holder and holder.type == "export_statement":
        return "default"
    name = holder and holder.type == "variable_declarator" and holder.child_by_field_name("name")
    return walker.text(name) if name and name.type == "identifier" else None


def property_value(
    walker: Walker, node: Node | None, owner: str | None, key: str, header: Node
) -> Expr:
    """The value of `owner.key`, set in a literal or by assignment."""
    core = node if node and node.type == "method_definition" else core_of(walker, node)
    if core is None or core.type == "class":
        return named_value(walker, node, key, header)
    if core.type == "object":
        return walker.visit(node) if owner is None else _nested(walker, node, core, owner, key)
    if owner is None and not _is_result(header):
        # A callback among options is a part of what the code around it does.
        return functions.inline(walker, core) if core == header else walker.visit(node)
    scope = functions.named(walker, key, core, header)
    scope.owner = owner or None
    is_plain = owner and "." not in owner and core.type != "arrow_function"
    this = Name(owner, line_of(header)) if owner and is_plain else None
    value = functions.define(walker, core, scope, this)
    _visit_wrappers(walker, node, core, value)
    return value


def _nested(walker: Walker, node: Node | None, core: Node, owner: str, key: str) -> Expr:
    if owner.count(".") >= MAX_NESTING:
        return walker.visit(node)
    value = object_(walker, core, f"{owner}.{key}".removeprefix("."))
    _visit_wrappers(walker, node, core, value)
    return value


def _is_result(entry: Node) -> bool:
    """Whether the entry's object is what a factory returns."""
    holder = entry.parent and entry.parent.parent
    while holder and holder.type in _TRANSPARENT:
        holder = holder.parent
    return holder is not None and holder.type in ("return_statement", "arrow_function")
