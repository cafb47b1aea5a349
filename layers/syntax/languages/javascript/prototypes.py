"""Classes as they were written before `class`: a function, and what its prototype is given."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import Attribute, Defined, Expr, Result, dotted_name
from opora.layers.syntax.facts import Binding, Scope
from opora.layers.syntax.languages.javascript import functions
from opora.layers.syntax.languages.javascript.classes import as_method
from opora.layers.syntax.languages.javascript.patterns import key_text
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

PROTOTYPE = re.compile(r"([\w$]+)\.prototype(?:\.([\w$]+))?")
_MENTION = re.compile(rb"\b(\w+)\.prototype\b|\binherits\((\w+)")
_SETS_FIELD = re.compile(rb"\bthis\.\w+ *=[^=]")


def function_or_class(walker: Walker, node: Node, scope: Scope) -> Expr:
    """A function is a class if its prototype is used, or it is capitalised and fills `this`."""
    is_class = node.type != "arrow_function" and (
        scope.name.encode() in _with_prototypes(walker.source)
        or (scope.name[:1].isupper() and _SETS_FIELD.search(walker.source, *node.byte_range))
    )
    if not is_class:
        return functions.define(walker, node, scope)
    scope.kind = "class"
    with walker.inside(scope, bind=False) as defined:
        body = node.child_by_field_name("body")
        constructor = as_method(walker.new_scope("method", "constructor", node, body))
        walker.bind("constructor", functions.define(walker, node, constructor), scope.line)
    return defined


@lru_cache(maxsize=1)
def _with_prototypes(source: bytes) -> frozenset[bytes]:
    if b".prototype" not in source and b"inherits(" not in source:
        return frozenset()
    return frozenset(found[1] or found[2] for found in _MENTION.finditer(source))


def class_named(walker: Walker, name: str) -> Scope | None:
    """The class that a name has been bound to in this scope."""
    values = (binding.value for binding in walker.scope.bindings.get(name, ()))
    scopes = (walker.scopes[each.scope] for each in values if type(each) is Defined)
    return next((scope for scope in scopes if scope.kind == "class"), None)


def add_base(walker: Walker, name: str, base: Expr) -> None:
    """For `inherits(Child, Parent)` and `Child.prototype = Object.create(Parent.prototype)`."""
    if cls := class_named(walker, name):
        cls.bases.append(base)


def fill(walker: Walker, cls: str, node: Node) -> Expr:
    """`Queue.prototype = node`."""
    if node.type == "object":
        for entry in parts_of(node):
            name = entry.child_by_field_name("key") or entry.child_by_field_name("name") or entry
            value = entry.child_by_field_name("value") or entry
            add_member(walker, cls, key_text(walker, name), value, entry)
        return None
    made = walker.visit(node)
    if type(made) is Result:
        call = walker.scope.calls[made.call]
        is_created = dotted_name(call.callee) == "Object.create" and call.arguments
        if is_created and type(prototype := call.arguments[0]) is Attribute:
            add_base(walker, cls, prototype.of)
        elif node.type == "new_expression":
            add_base(walker, cls, call.callee)
    return made


def add_member(walker: Walker, cls: str, key: str, node: Node, header: Node) -> Expr:
    """`Queue.prototype.key = node`."""
    if node.type in functions.FUNCTION_VALUES or node.type == "method_definition":
        scope = as_method(functions.named(walker, key, node, header))
        scope.owner = cls
        value = functions.define(walker, node, scope)
    else:
        value = walker.visit(node)
    if key == "constructor":
        return value
    if scope_of_class := class_named(walker, cls):
        scope_of_class.bindings[key] = [Binding(value, None, walker.position, line_of(header))]
    else:
        walker.bind(f"{cls}.{key}", value, line_of(header))  # the function is declared further on
    return value
