"""The effects of calls to known library functions."""

from collections.abc import Iterator

from opora.layers.code.c6_code_facts.catalog import KnownCall, known_calls
from opora.layers.code.c6_code_facts.scope import Effect, ScopeView, argument, is_unknown
from opora.layers.semantics.calling import unbind
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import External, Instance, Value
from opora.layers.syntax.expressions import Attribute, Name, last_name
from opora.layers.syntax.facts import Call


def call_effects(view: ScopeView, position: int, call: Call) -> Iterator[Effect]:
    known = known_call(view, position)
    value = known and _value(view, call, known)
    if known and value:
        yield Effect(known.kind, value, _access(view, call, known), call.line)


def known_call(view: ScopeView, position: int) -> KnownCall | None:
    calls, written = known_calls(), view.scope.calls[position].callee
    callees = view.frame.callees(position)
    for callee in callees:
        if known := calls.get(_outside_name(callee)):
            return known
    if not callees and type(written) is Name:
        return calls.get(written.id) if written.id == "fetch" else None
    is_own = any(type(unbind(each)[0]) is Definition for each in callees)
    return (
        calls.get(f"*.{last_name(written)}") if type(written) is Attribute and not is_own else None
    )


def _outside_name(callee: Value) -> str:
    function = callee.of if type(callee) is Instance else unbind(callee)[0]
    if type(function) is Definition:  # the repository may be the library itself
        return function.qualified_name.replace("flask.helpers.", "flask.")
    name = function.name if type(function) is External else ""
    return name.removeprefix("node:").replace(".default", "")


def _value(view: ScopeView, call: Call, known: KnownCall) -> str | None:
    if known.kind == "raises":
        return known.value
    if known.value == "receiver" and type(call.callee) is Attribute:
        return view.text(call.callee.of)
    if known.value == "all":
        return " ".join(map(view.text, call.arguments)).removeprefix("{ctx} ")
    if known.value == "section":
        return ".".join(map(view.text, call.arguments[:2]))
    given = argument(call, known.position, known.keywords)
    if given is None:
        return None if known.kind in ("reads_env", "reads_config") else "{…}"
    text = view.text(given)
    return named_setting(text) if known.kind in ("reads_env", "reads_config") else text


def named_setting(text: str) -> str | None:
    """A name that is wholly unknown says nothing, and one with a path in it is a file's."""
    return None if is_unknown(text) or text.startswith(".") or "/" in text or " " in text else text


def _access(view: ScopeView, call: Call, known: KnownCall) -> str | None:
    if known.access != "mode":
        return known.access
    written = argument(call, 0 if known.value == "receiver" else 1, "mode")
    mode = view.constant(written) if written else "r"
    if mode is None:
        return None
    return "write" if set(mode.partition(":")[0]) & set("wax+") else "read"
