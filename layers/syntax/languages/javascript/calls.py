"""Calls, `new` and JSX elements, and the callbacks that are symbols: tests and route handlers."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.syntax import braces
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import (
    Attribute,
    Collection,
    Constant,
    Derived,
    Expr,
    Name,
    Pairs,
    Result,
    Subscript,
    Text,
    dotted_name,
    last_name,
)
from opora.layers.syntax.facts import Scope
from opora.layers.syntax.languages.javascript import exports, front_end, functions, prototypes
from opora.layers.syntax.languages.javascript.functions import FUNCTION_VALUES
from opora.layers.syntax.type_syntax import generic
from opora.layers.syntax.walker import Walker, first_part, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_VARIANTS = r"(?:\.(?:only|skip|todo|concurrent|sequential|serial|failing|fails|fixme|parallel"
_VARIANTS += r"|each|for|skipIf|runIf|if|cb))*"
_TEST = re.compile(rf"(?:[fx]?it|x?test|specify|(?:t|tap|Deno|QUnit)\.test){_VARIANTS}")
_SUITE = re.compile(rf"(?:[fx]?describe|context|suite|test\.describe){_VARIANTS}")
_TITLE_SEPARATOR = " > "
MAX_TITLE_CHARS = 120

_ROUTE_METHOD = re.compile("get|post|put|patch|del(?:ete)?|head|options|all|use")
_REQUEST = re.compile(r"\(?\s*_?(?:req|request|ctx|c|context|_)\b")
# The methods of an array whose callback is passed an element.
_OVER_ELEMENTS = re.compile(r"map|flatMap|forEach|filter|find\w*|some|every|sort|toSorted")
_CONTAINERS = frozenset({"Map", "WeakMap", "Set", "WeakSet", "Array", "Promise"})


def call(walker: Walker, node: Node) -> Expr:
    function = node.child_by_field_name("function")
    given = node.child_by_field_name("arguments")
    written = [given] if given and given.type == "template_string" else parts_of(given)
    if written and written[0].type == "string" and walker.text(function) in ("require", "import"):
        return exports.require(walker, walker.text(written[0])[1:-1], line_of(node))
    callee = walker.unread(walker.visit(function))
    if function and function.type == "super":
        callee = Attribute(callee, "constructor", line_of(node))
    if dotted_name(callee) == "Object.assign" and len(written) == 2:
        found = prototypes.PROTOTYPE.fullmatch(walker.text(written[0]))
        if found and written[1].type == "object":
            return prototypes.fill(walker, found[1], written[1])
    type_arguments = braces.values_in(walker, node.child_by_field_name("type_arguments"))
    arguments = [
        _callback(walker, node, callee, each, place)
        if each.type in FUNCTION_VALUES
        else walker.visit(each)
        for place, each in enumerate(written)
    ]
    is_in_brackets = function and function.type == "parenthesized_expression"
    if is_in_brackets and not isinstance(callee, Name | Attribute):
        return None  # a function that is run where it is written
    result = _record(walker, callee, arguments, node)
    if type(result) is Result:
        walker.scope.calls[result.call].type_arguments = tuple(type_arguments)
    held = _held_by_hook(callee, type_arguments[-1]) if any(type_arguments) else None
    return held or front_end.made_by_library(walker, result, written) or result


def _held_by_hook(callee: Expr, type_argument: Expr) -> Expr:
    """React's `useRef<Editor>()` and `useState<Editor>()` each hold an Editor."""
    held = Derived("instance", type_argument)
    if last_name(callee) == "useRef":
        return Pairs([Text("current")], [held])
    return Collection("tuple", [held, None]) if last_name(callee) == "useState" else None


def _record(walker: Walker, callee: Expr, arguments: list[Expr], node: Node) -> Expr:
    """Record a call, seeing through `bind`, `call` and `apply`."""
    name = last_name(callee)
    if name == "inherits" and len(arguments) == 2 and type(arguments[0]) is Name:
        prototypes.add_base(walker, arguments[0].id, arguments[1])
    elif type(callee) is Attribute and isinstance(callee.of, Name | Attribute) and arguments:
        if name == "bind":
            walker.call(callee, arguments, {}, callee.line)
            return callee.of
        if name in ("call", "apply") and _is_receiver(arguments[0]):
            passed = arguments[1:] if name == "call" else []
            return braces.call(walker, _unprototyped(callee.of), passed, node)
    return braces.call(walker, callee, arguments, node)


def _is_receiver(argument: Expr) -> bool:
    """`f.call(this)` runs `f`, whereas `client.call(request)` is a method like any other."""
    spelt = dotted_name(argument) or getattr(argument, "text", None)
    return spelt in ("this", "self", "that", "null", "undefined")


def _unprototyped(function: Name | Attribute) -> Expr:
    """`Parent.run` for `Parent.prototype.run`."""
    holder = function.of if type(function) is Attribute else None
    if type(function) is Attribute and type(holder) is Attribute and holder.name == "prototype":
        return Attribute(holder.of, function.name, function.line)
    return function


def _callback(walker: Walker, call: Node, callee: Expr, node: Node, place: int) -> Expr:
    scope = _test_case(walker, call, node) or _route_handler(walker, call, callee, node)
    passed = _passed_by(callee, place)
    return functions.define(walker, node, scope or functions.unnamed(walker, node), passed=passed)


def _passed_by(callee: Expr, place: int) -> Expr:
    """What the callee passes to the function that is its argument at this place."""
    if type(callee) is Attribute and _OVER_ELEMENTS.fullmatch(callee.name):
        return Collection("tuple", [Derived("element", callee.of)])
    if type(callee) is Attribute and callee.name == "then" and not place:
        return Collection("tuple", [callee.of])
    return Derived("parameters", Subscript(Derived("parameters", callee), Constant(str(place)), 0))


def _test_case(walker: Walker, call: Node, function: Node) -> Scope | None:
    """A test is named by its title, after those of the suites around it."""
    title = _title(walker, call, _TEST)
    if title is None:
        return None
    outer = call.parent
    while outer:
        if outer.type == "call_expression" and (suite := _title(walker, outer, _SUITE)):
            title = suite + _TITLE_SEPARATOR + title
        outer = outer.parent
    scope = functions.named(walker, title, function, call)
    scope.traits = ("test",)
    return scope


def _title(walker: Walker, call: Node, runner: re.Pattern[str]) -> str | None:
    callee = call.child_by_field_name("function")
    if callee and callee.type == "call_expression":  # it.each(table)("title", ...)
        callee = callee.child_by_field_name("function")
    if not runner.fullmatch(walker.text(callee)):
        return None
    first = first_part(call.child_by_field_name("arguments"))
    if first is None or first.type in FUNCTION_VALUES:
        return None
    text = walker.text(first)
    text = text[1:-1] if first.type in ("string", "template_string") else text
    return " ".join(text.split())[:MAX_TITLE_CHARS] or "<untitled>"


def _route_handler(walker: Walker, call: Node, callee: Expr, function: Node) -> Scope | None:
    """`app.get("/orders", (req, res) => ...)` defines `GET /orders`."""
    if type(callee) is not Attribute or not _ROUTE_METHOD.fullmatch(callee.name):
        return None
    first = parts_of(call.child_by_field_name("arguments"))[0]
    route = walker.text(first)[1:-1] if first.type == "string" else _chained_route(walker, callee)
    listed = function.child_by_field_name("parameters") or function.child_by_field_name("parameter")
    parameters = walker.text(listed)
    is_handler = _REQUEST.match(parameters) or (parameters == "()" and route.startswith("/"))
    if not is_handler or field_text(walker, function, "name") or braces.is_in_test(walker):
        return None
    scope = functions.named(walker, f"{callee.name.upper()} {route or 'handler'}", function)
    scope.doc = doc_above(walker, call)
    return scope


def _chained_route(walker: Walker, callee: Expr) -> str:
    """The route of `router.route("/orders").get(...).post(...)`."""
    while type(callee) is Attribute and type(callee.of) is Result:
        earlier = walker.scope.calls[callee.of.call]
        callee = earlier.callee
        if last_name(callee) == "route" and earlier.arguments:
            return earlier.arguments[0].value if type(earlier.arguments[0]) is Text else ""
    return ""


def new(walker: Walker, node: Node) -> Expr:
    callee = walker.unread(walker.field(node, "constructor"))
    type_arguments = braces.values_in(walker, node.child_by_field_name("type_arguments"))
    arguments = braces.values_in(walker, node.child_by_field_name("arguments"))
    made = braces.call(walker, callee, arguments, node)
    if type_arguments and dotted_name(callee) in _CONTAINERS:
        return Derived("instance", generic(callee, type_arguments, line_of(node)))
    return made


def jsx_element(walker: Walker, node: Node) -> Expr:
    """`<Cart items={items} />` calls Cart. A name in lower case is a tag of the page."""
    name = node.child_by_field_name("name")
    properties = Pairs([], [])
    for attribute in node.children_by_field_name("attribute"):
        key, *value = parts_of(attribute) or [attribute]
        is_named = attribute.type == "jsx_attribute"
        properties.keys.append(Text(walker.text(key)) if is_named else None)
        properties.values.append(walker.visit(next(iter(value), None) if is_named else attribute))
    if name and (name.type == "member_expression" or walker.text(name)[:1].isupper()):
        braces.call(walker, walker.unread(walker.visit(name)), [properties], node)
    return None
