"""What the front-end libraries make of the functions that they are given: stores, lazy components.

Each turns a library's call into the plain value that it stands for, so the linker needs no rule.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import (
    Argument,
    Attribute,
    Choice,
    Collection,
    Defined,
    Derived,
    Expr,
    Imported,
    Name,
    Pairs,
    Result,
    Text,
    dotted_name,
    last_name,
)
from opora.layers.syntax.facts import Scope
from opora.layers.syntax.languages.javascript.functions import THIS
from opora.layers.syntax.walker import Walker

if TYPE_CHECKING:
    from tree_sitter import Node

_LAZY = frozenset({"lazy", "dynamic", "loadable", "defineAsyncComponent"})
# The module, and the export that `.then(m => ({ default: m.Chart }))` picks from it.
_LOADED = re.compile(
    r"""\bimport\(\s*(?:/\*[^*]*\*/\s*)*["'`]([^"'`$]+|\$lib/[^"'`]+)["'`][\s,]*\)"""
    r"(?:\s*\.then\(.*=>.*?(\w+)[\s,;})]*$)?",
    re.DOTALL,
)
_HOOK = re.compile(r"use(?!Callback$|Memo$|State$|Shallow$|\w*Effect$)[A-Z]\w*")
_PINIA_MAPS = ("mapActions", "mapState", "mapGetters")
VUE_MEMBERS = ("methods", "computed", "components")
_VUE_CLASSES = ("Vue.extend", "Vue.component", "Vue.mixin")
_GET_STATE = "getState"
MAX_LOADER_CHARS = 400


def made_by_library(walker: Walker, result: Expr, written: list[Node]) -> Expr:
    """What a call gives, if it is one of these libraries'. `written` has its arguments."""
    if type(result) is not Result or not written:
        return None
    call = walker.scope.calls[result.call]
    name = last_name(call.callee)
    if name in _LAZY and (found := _LOADED.search(walker.text(written[0])[:MAX_LOADER_CHARS])):
        return Imported(found[1], found[2] or "default")
    if name in _PINIA_MAPS and len(call.arguments) == 2:
        return _mapped(*call.arguments)
    if name == "defineStore":
        return _pinia_store(walker, call.arguments)
    if name == "defineComponent" or dotted_name(call.callee) in _VUE_CLASSES:
        for options in call.arguments:
            share_this(walker, options, VUE_MEMBERS)
    first = _unwrapped(walker, call.arguments[0]) if call.arguments else None
    if type(first) is not Defined:
        return None
    if _is_from_zustand(walker, call.callee):
        return _zustand_store(walker, first)
    if name and _HOOK.fullmatch(name):
        return _selected(walker, result, first)
    return None


def _unwrapped(walker: Walker, value: Expr) -> Expr:
    """The function in `devtools(persist(function, options))`."""
    while type(value) is Result:
        value = next(iter(walker.scope.calls[value.call].arguments), None)
    return value


def _is_from_zustand(walker: Walker, callee: Expr) -> bool:
    callee = walker.scope.callee_of(callee)  # `create<State>()(...)`
    bindings = walker.scopes[0].bindings.get(callee.id, ()) if type(callee) is Name else ()
    return any(
        type(each.value) is Imported
        and each.value.module in ("zustand", "zustand/vanilla", "zustand/traditional")
        for each in bindings
    )


def _zustand_store(walker: Walker, creator: Defined) -> Expr:
    """A hook that gives the state, as its `getState` and the creator's `get` do."""
    get = Derived("function", Derived("result", creator))
    for parameter in walker.scopes[creator.scope].parameters[1:2]:
        parameter.default = get
    return Choice([get, Pairs([Text(_GET_STATE)], [get])])


def _selected(walker: Walker, result: Result, selector: Defined) -> Expr:
    """`useBasket((s) => s.empty)` gives what its selector picks from a store's state."""
    scope = walker.scopes[selector.scope]
    if len(scope.parameters) != 1 or len(scope.returns) != 1:
        return None
    state = Derived("result", Attribute(walker.scope.calls[result.call].callee, _GET_STATE, 0))
    picked = _picked(scope, scope.returns[0], state)
    # The hook may be no store, and then gives what it declares.
    return Choice([picked, result]) if type(picked) is Attribute else picked


def _picked(selector: Scope, written: Expr, state: Expr) -> Expr:
    """A selector's result with the state in place of its parameter, if it only picks from that."""
    if type(written) is Name and len(written.versions) == 1:
        value = selector.bindings[written.id][written.versions[0]].value
        return state if type(value) is Argument else _picked(selector, value, state)
    if type(written) is Attribute and (holder := _picked(selector, written.of, state)):
        return Attribute(holder, written.name, written.line)
    if type(written) is Collection:
        items = [_picked(selector, each, state) for each in written.items]
        return Collection("tuple", items) if any(items) else None
    if type(written) is Pairs:
        keys: list[Expr] = [key if type(key) is Text else None for key in written.keys]
        values = [_picked(selector, each, state) for each in written.values]
        return Pairs(keys, values) if any(values) else None
    return None


def _pinia_store(walker: Walker, arguments: list[Expr]) -> Expr:
    for each in arguments:
        if type(each) is Defined:
            return Derived("function", Derived("result", each))
        if type(each) is Pairs:
            return Derived("function", share_this(walker, each, ("actions", "getters"))[0])
    return None


def _mapped(store: Expr, names: Expr) -> Expr:
    """`mapActions(useBasket, ["empty"])`, or with `{ clear: "empty" }` to rename them."""
    if not isinstance(names, Collection | Pairs):
        return None
    keys, values = (names.keys, names.values) if isinstance(names, Pairs) else (names.items,) * 2
    state = Derived("result", store)
    return Pairs(
        list(keys), [Attribute(state, e.value, 0) if type(e) is Text else None for e in values]
    )


def share_this(walker: Walker, options: Expr, groups: tuple[str, ...]) -> tuple[Name, Pairs]:
    """Make the entries of some groups of options the members of `this` in all their functions.

    Returns that object, by a name and as it is written.
    """
    members = Pairs([], [])
    for name, group in _entries(options):
        found = list(_entries(group)) if name in groups else []
        if name == "setup" and type(group) is Defined:
            returned = (
                each for value in walker.scopes[group.scope].returns for each in _entries(value)
            )
            found = [(key, Attribute(Derived("result", group), key, 0)) for key, _ in returned]
        members.keys += (Text(key) for key, _ in found)
        members.values += (value for _, value in found)
    this = Name(f"<this {len(walker.scope.bindings)}>", 0)
    walker.bind(this.id, members, walker.scope.line)
    pending = [options]
    for value in pending:
        if isinstance(value, Pairs | Collection):
            pending += value.values if isinstance(value, Pairs) else value.items
        elif type(value) is Defined and walker.scopes[value.scope].kind == "function":
            for binding in walker.scopes[value.scope].bindings.get(THIS, ()):
                binding.value = this
    return this, members


def _entries(written: Expr) -> Iterator[tuple[str, Expr]]:
    """Of an object literal, and of those that are spread into it."""
    for key, value in (
        zip(written.keys, written.values, strict=True) if type(written) is Pairs else ()
    ):
        if type(key) is Text:
            yield key.value, value
        elif type(value) is Derived and value.how == "spread":
            yield from _entries(value.of)
