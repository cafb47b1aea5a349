"""Handlers for Go's expressions."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.expressions import (
    Attribute,
    Collection,
    Derived,
    Expr,
    Imported,
    Name,
    Operation,
    Pairs,
    Subscript,
    Text,
)
from opora.layers.syntax.languages.go import definitions
from opora.layers.syntax.languages.go.library import BASIC_FUNCTIONS, BASIC_TYPES
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_DECLARED = re.compile(rb"(\w+)(?:, \w+)? :=|\bvar (\w+)")
_NEW_OF_VALUE = re.compile(r"""(?<![\w.])(?<!func )(?<!\) )new\((?=["`\d-]|[\w.]+[({])""")
_ROUTE_METHOD = re.compile(r"(?i)get|post|put|patch|delete|head|options|any|handle(?:func)?")
_SEQUENCES = frozenset({"slice_type", "array_type", "implicit_length_array_type"})
_TYPE_LIKE = re.compile(r"\**(?!\d)\w+(?:\.\w+)?")
_NAMED_TYPES = frozenset({"type_identifier", "qualified_type", "generic_type"})

assertion = braces.cast("operand")


def prepare(text: str) -> str:
    """The grammar wants a type after `new`, which since Go 1.26 takes a value too."""
    return _NEW_OF_VALUE.sub("(", text)


def identifier(walker: Walker, node: Node) -> Expr:
    name, line = walker.text(node), line_of(node)
    outer = walker.scopes[0].bindings.get(name)
    if outer and type(outer[0].value) is Imported and _is_hidden_only_later(walker, name):
        walker.assume(name, outer[0].value, line)
    return walker.read_name(name, line)


def _is_hidden_only_later(walker: Walker, package: str) -> bool:
    """A closure's `url.Parse` means the package, though `url := ...` follows in its function."""
    if walker.versions.get(package) or package.encode() not in _local_names(walker.source):
        return False
    owner = braces.owner_of(walker, package)
    return not (
        owner and owner.parent is not None and any(b.visible for b in owner.bindings[package])
    )


@lru_cache(maxsize=1)
def _local_names(source: bytes) -> frozenset[bytes]:
    return frozenset(found[1] or found[2] for found in _DECLARED.finditer(source))


def type_name(walker: Walker, node: Node) -> Expr:
    name = walker.text(node)
    if name in BASIC_TYPES:
        return None if name == "any" else Imported("builtin", name)
    return walker.read_name(name, line_of(node))


def raw_string(walker: Walker, node: Node) -> Expr:
    return Text(walker.text(node)[1:-1][: braces.MAX_TEXT_CHARS])


def unary(walker: Walker, node: Node) -> Expr:
    operand = walker.field(node, "operand")
    return Derived("element", operand) if field_text(walker, node, "operator") == "<-" else operand


def slice_(walker: Walker, node: Node) -> Expr:
    return Operation("slice", braces.values_in(walker, node)[:1] or [None])


def conversion(walker: Walker, node: Node) -> Expr:
    """`[]byte(text)`. The grammar takes `Map[int](items)`, a call, for a conversion too."""
    type_ = node.child_by_field_name("type")
    if type_ is None or type_.type != "generic_type":
        return assertion(walker, node)
    callee = walker.unread(walker.field(type_, "type"))
    type_arguments = braces.values_in(walker, type_.child_by_field_name("type_arguments"))
    return _generic_call(walker, callee, type_arguments, [walker.field(node, "operand")], node)


def call(walker: Walker, node: Node) -> Expr:
    function = node.child_by_field_name("function")
    written = parts_of(node.child_by_field_name("arguments"))
    start = len(walker.scope.reads)
    callee = walker.unread(walker.visit(function))
    type_arguments = braces.values_in(walker, node.child_by_field_name("type_arguments"))
    if type(callee) is Subscript and _is_instantiation(walker, function):
        type_arguments, callee = [callee.index], callee.of
        walker.unread_since(start, callee)
    arguments = [
        definitions.function_literal(walker, each, _handler_name(walker, callee, written))
        if each.type == "func_literal"
        else walker.visit(each)
        for each in written
    ]
    if function and function.type == "func_literal":
        return None  # run where it is written, as after `go` or `defer`
    if type(callee) is Name and callee.id in BASIC_FUNCTIONS and not callee.versions:
        return _basic(callee.id, arguments)
    return _generic_call(walker, callee, type_arguments, arguments, node)


def _is_instantiation(walker: Walker, indexed: Node | None) -> bool:
    """The grammar reads `New[Order]()` as it does `handlers[name]()`, whose index is a variable."""
    index = indexed and indexed.child_by_field_name("index")
    if not indexed or not index or not _TYPE_LIKE.fullmatch(walker.text(index)):
        return False
    names = (walker.text(index), field_text(walker, indexed, "operand"))
    owners = (braces.owner_of(walker, name.lstrip("*").partition(".")[0]) for name in names)
    return not any(owner and owner.parent is not None for owner in owners)


def _generic_call(
    walker: Walker, callee: Expr, type_arguments: list[Expr], arguments: list[Expr], node: Node
) -> Expr:
    result = braces.call(walker, callee, arguments, node)
    walker.scope.calls[-1].type_arguments = tuple(type_arguments)
    return result


def _basic(name: str, arguments: list[Expr]) -> Expr:
    """The built-in functions are operators in all but their spelling, so they are no calls."""
    first = arguments[0] if arguments else None
    if name in ("new", "make"):
        return Derived("instance", first)
    if name == "append":
        return Operation("+", [first, Collection("list", arguments[1:])])
    return first if name == "string" else None


def _handler_name(walker: Walker, callee: Expr, written: list[Node]) -> str | None:
    """`router.GET("/orders", func(c *gin.Context) {...})` defines `GET /orders`."""
    if type(callee) is not Attribute or not _ROUTE_METHOD.fullmatch(callee.name):
        return None
    route = walker.text(written[0])[1:-1] if written[0].type.endswith("string_literal") else ""
    if "/" not in route or braces.is_in_test(walker):
        return None
    if callee.name.lower().startswith("handle"):
        return route if " " in route else f"HANDLE {route}"
    return f"{callee.name.upper()} {route}"


def composite(walker: Walker, node: Node) -> Expr:
    written = node.child_by_field_name("type")
    type_ = walker.visit(written)
    contents = literal_value(walker, node.child_by_field_name("body"))
    if type(contents) is Pairs and written and written.type in _NAMED_TYPES:
        _store_fields(walker, Derived("instance", type_), contents, node)
    # Strings may be routes or commands, which says more than their type.
    element = field_text(walker, written, "element") if written else ""
    is_texts = written and written.type in _SEQUENCES and element == "string"
    if is_texts:
        return contents
    if walker.source.find(b'"/', *node.byte_range) < 0:
        return Derived("instance", type_)
    if type(contents) is Collection and element and type(type_) is Subscript:
        # In `[]route{{"GET", "/", home}}` the items leave their type out.
        item = type_.index.items[0] if type(type_.index) is Collection else None
        contents.items = [
            Derived("instance", item, each) if isinstance(each, Collection | Pairs) else each
            for each in contents.items
        ]
    return Derived("instance", type_, contents)


def _store_fields(walker: Walker, struct: Expr, fields: Pairs, node: Node) -> None:
    keyed = (e for e in parts_of(node.child_by_field_name("body")) if e.type == "keyed_element")
    for element, key, value in zip(keyed, fields.keys, fields.values, strict=True):
        if type(key) is Text:
            braces.store(walker, Attribute(struct, key.value, line_of(element)), value)


def literal_value(walker: Walker, node: Node | None) -> Expr:
    keyed, items = Pairs([], []), []
    for element in parts_of(node):
        if element.type != "keyed_element":
            items.append(walker.visit(element))
            continue
        key = element.child_by_field_name("key")
        name = walker.text(key)  # a bare name is most often a field, and no use of a variable
        keyed.keys.append(Text(name) if name.isidentifier() else walker.visit(key))
        keyed.values.append(walker.field(element, "value"))
    return keyed if keyed.keys else Collection("list", items)
