"""Calls: what they are passed, what they return, and who makes them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.code.c3_entrypoints.evaluation import collections, library
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import Caller, results_in
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    Activation,
    Arg,
    Entry,
    Function,
    Invocation,
    Items,
    Made,
    Member,
    Passed,
    Value,
)
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import class_of, enclosing_class
from opora.layers.semantics.values import External, Instance
from opora.layers.syntax.expressions import (
    Attribute,
    Defined,
    Derived,
    Expr,
    Name,
    Subscript,
    last_name,
)

if TYPE_CHECKING:
    from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading

# How many helpers may stand between a registration and the code that spells it out.
MAX_CALLERS_PICKED = 6


def result(reading: Reading, call: Invocation) -> Value:
    callee = reading.evaluate(call.caller, call.written.callee)
    if type(callee) is Function:
        return returned(reading, callee, call)
    return library.result(reading, callee, call)


def returned(reading: Reading, function: Function, call: Invocation | None) -> Value:
    definition = function.definition
    at = Activation(definition, call, function.outer, function.receiver)
    if yields := definition.scope.yields:
        return Items(at, tuple(Entry(definition, None, each) for each in yields))
    returns = [each for each in definition.scope.returns if each]
    return reading.evaluate(at, reading.pick((at, "return"), returns)) if returns else None


def argument(reading: Reading, call: Invocation, wanted: Arg) -> Value:
    """ABSENT if the call does not pass it. `*args` and `**kwargs` are seen through."""
    if wanted.key:
        options = argument(reading, call, wanted._replace(key=""))
        return ABSENT if options is ABSENT else _option(reading, options, wanted.key.split())
    written, at = call.written, call.caller
    keywords = wanted.keywords.split()
    for keyword in keywords:
        if keyword in written.keywords:
            return reading.evaluate(at, written.keywords[keyword])
    value = ABSENT if wanted.position is None else _positional(reading, call, wanted.position)
    if value is ABSENT and keywords and "**" in written.keywords:
        options = reading.evaluate(at, written.keywords["**"])
        if isinstance(options, Passed | Items):
            return _option(reading, options, keywords)
    return value


def _option(reading: Reading, options: Value, keys: list[str]) -> Value:
    found = (collections.item(reading, options, each, ABSENT) for each in keys)
    return next((each for each in found if each is not ABSENT), ABSENT)


def _positional(reading: Reading, call: Invocation, position: int) -> Value:
    arguments = call.written.arguments
    if position < 0:
        return reading.evaluate(call.caller, arguments[position]) if arguments else ABSENT
    for place, written in enumerate(arguments[: position + 1]):
        if type(written) is Derived and written.how == "spread":
            return collections.nth(
                reading, reading.evaluate(call.caller, written), position - place
            )
        if place == position:
            return reading.evaluate(call.caller, written)
    return ABSENT


def parameter(reading: Reading, at: Activation, position: int) -> Value:
    function = at.scope
    parameters = function.scope.parameters
    declared = parameters[position]
    if declared.kind == "receiver":
        is_extension = "extension" in function.scope.traits
        return _extended(reading, at, declared.name) if is_extension else receiver(reading, at)
    value: Value = ABSENT
    place = position - (parameters[0].kind == "receiver")
    if call := call_of(reading, at):
        if declared.kind in ("rest", "options"):
            return Passed(call, place)
        wanted = Arg(place if declared.kind == "plain" else None, declared.name)
        value = argument(reading, call, wanted)
    if value is ABSENT:
        value = reading.evaluate(at.enclosing(function.outer), declared.default)
    is_typed = declared.annotation or function.file.is_test
    if value is None and is_typed:
        value = _by_type(reading, function, declared.name)
    if call or place:
        return value
    if type(value) is Made and type(value.maker) is External and not value.call:
        return Made(value.maker, None, function)
    return Made(None, None, function) if value is None and reading.has_plugins else value


def _extended(reading: Reading, at: Activation, name: str) -> Value:
    """The object that an extension method is called on."""
    call = call_of(reading, at)
    callee = call.written.callee if call else None
    value = reading.evaluate(call.caller, callee.of) if call and type(callee) is Attribute else None
    return value if type(value) is Made else _by_type(reading, at.scope, name)


def _by_type(reading: Reading, function: Definition, name: str) -> Value:
    """An annotation or a test's fixture shows at least what kind of object is passed."""
    for each in reading.project.evaluate(function, Name(name, 0, (0,))):
        if type(each) is Instance:
            site = each.site
            return Made(
                each.of, Invocation(Activation(site.scope), site.position) if site else None
            )
    return None


def receiver(reading: Reading, at: Activation) -> Value:
    """`self`, for a method or a function nested in one."""
    while at.scope.parent and not class_of(reading.project, at.scope):
        at = at.enclosing(at.scope.parent)
    if at.receiver is not None:
        return at.receiver
    cls = enclosing_class(reading.project, at.scope)
    if not at.call and (caller := caller_of(reading, at)):
        callee = reading.evaluate(caller.call.caller, caller.callee)
        if type(callee) is Definition:
            return Made(callee, caller.call)
        if type(callee) is Function and callee.receiver is not None:
            return callee.receiver
    return cls if cls is None or "classmethod" in at.scope.scope.traits else Made(cls)


def call_of(reading: Reading, at: Activation) -> Invocation | None:
    reading.asked.add(at)
    return at.call or (caller.call if (caller := caller_of(reading, at)) else None)


def caller_of(reading: Reading, at: Activation) -> Caller | None:
    if at not in reading.callers and len(reading.callers) < MAX_CALLERS_PICKED:
        reading.callers[at] = None  # while it is sought, in case the search comes round
        reading.callers[at] = _pick_caller(reading, at)
    return reading.callers.get(at)


def _pick_caller(reading: Reading, at: Activation) -> Caller | None:
    function = at.scope
    if function.outer.is_function and _is_returned(function):
        # The inner function of a decorator with arguments runs where the decorator is applied.
        made_by = call_of(reading, at.enclosing(function.outer))
        applied = made_by and application(reading, made_by)
        return Caller(applied, None, applied.written.line) if applied else None
    if not function.is_function or "anonymous" in function.scope.traits:
        return None
    callers = reading.code.callers(function) or [
        each
        for each in reading.code.unresolved_calls(function.name)
        if _is_hook(each) or function in _callees(reading, each)
    ]
    return reading.pick((at, "caller"), callers) if callers else None


def _is_hook(caller: Caller) -> bool:
    """pluggy's `manager.hook.name(...)` calls every function of that name."""
    return last_name(getattr(caller.callee, "of", None)) == "hook"


def _callees(reading: Reading, caller: Caller) -> list[Definition]:
    """For `for module in PLUGINS: module.register(app)`, which has too many for the linker."""
    code, at = reading.code, caller.call.caller

    def read(choices: Choices) -> list[Definition]:
        callee = reading.anew(choices).evaluate(at, caller.callee)
        return [callee.definition] if type(callee) is Function else []

    if caller.call not in code.callees:
        of = getattr(caller.callee, "of", None)
        bindings = (
            [at.scope.scope.bindings[of.id][n] for n in of.versions] if type(of) is Name else []
        )
        is_loop = any(isinstance(each.value, Derived | Subscript) for each in bindings)
        code.callees[caller.call] = []  # while it is sought, in case the search comes round
        code.callees[caller.call] = each_reading(read) if is_loop else []
    return code.callees[caller.call]


def _is_returned(function: Definition) -> bool:
    def names_it(value: Expr) -> bool:
        is_inline = type(value) is Defined and value.scope == function.position
        return is_inline or (type(value) is Name and value.id == function.name)

    return any(map(names_it, function.outer.scope.returns))


def application(reading: Reading, call: Invocation) -> Invocation | None:
    """Where the decorator that a call makes is given its function."""
    at = call.caller
    if positions := reading.code.applications(at.scope).get(call.position):
        return Invocation(at, reading.pick((call, "applied"), positions))
    if any(call.position in results_in(at.scope, each) for each in at.scope.scope.returns):
        outer = call_of(reading, at)
        return application(reading, outer) if outer and outer.caller != at else None
    return None


def trail(reading: Reading, call: Invocation) -> list[Invocation]:
    """A call, then the calls that led to it, as far as this reading has settled them."""
    calls = [call]
    while len(calls) <= 2 * MAX_CALLERS_PICKED:
        at = calls[-1].caller
        while not at.call and "anonymous" in at.scope.scope.traits:
            at = at.enclosing(at.scope.outer)
        picked = reading.callers.get(at)
        if not (earlier := at.call or (picked and picked.call)):
            break
        calls.append(earlier)
    return calls


def unwrap_super(value: Value) -> Value:
    return value.of if type(value) is Member and value.name == "super" else value
