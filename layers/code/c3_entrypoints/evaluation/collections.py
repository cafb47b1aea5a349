"""Taking values out of lists, dictionaries and passed arguments."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING

from opora.layers.code.c3_entrypoints.evaluation import attributes, calls
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    Arg,
    Entry,
    Items,
    Made,
    Member,
    Pair,
    Passed,
    Plain,
    Value,
)
from opora.layers.syntax.expressions import Derived, Expr, Name, Text

if TYPE_CHECKING:
    from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading

_VIEWS = frozenset({"items", "values", "keys"})


def element(reading: Reading, value: Value, loop: Hashable, view: str = "keys") -> Value:
    """One item, for one turn of a loop. ABSENT if there are none.

    What is no collection stands for itself, so that a name and a list of names read alike.
    """
    if type(value) is Made and type(method := value.maker) is Member and method.name in _VIEWS:
        return reading.step(element, method.of, loop, method.name)
    if type(value) is Passed:
        count = len(value.call.written.arguments) - value.start
        if count <= 0:
            return ABSENT
        place = reading.pick((loop, value), range(value.start, value.start + count))
        written = value.call.written.arguments[place]
        passed = reading.evaluate(value.call.caller, written)
        is_spread = type(written) is Derived and written.how == "spread"
        return reading.step(element, passed, loop) if is_spread else passed
    if type(value) is not Items:
        return value
    if not value.entries:
        return ABSENT
    key_of_choice = loop, value.activation, len(value.entries)
    place = reading.pick(key_of_choice, range(len(value.entries)))
    entry = value.entries[place]
    if entry.is_spread:
        return reading.step(element, _part(reading, value, entry, entry.value), (loop, place), view)
    if not value.is_mapping or view == "values":
        return _part(reading, value, entry, entry.value)
    key = _part(reading, value, entry, entry.key)
    return Pair(key, _part(reading, value, entry, entry.value)) if view == "items" else key


def _part(reading: Reading, items: Items, entry: Entry, written: Expr) -> Value:
    return reading.evaluate(items.activation.enclosing(entry.scope), written)


def nth(reading: Reading, value: Value, position: int) -> Value:
    if type(value) is Passed:
        return reading.step(calls.argument, value.call, Arg(value.start + position))
    if type(value) is Pair:
        return value.value if position else value.key
    if type(value) is not Items:
        return None
    if not -len(value.entries) <= position < len(value.entries):
        return ABSENT
    entry = value.entries[position]
    return None if entry.is_spread else _part(reading, value, entry, entry.value)


def item(reading: Reading, value: Value, index: Value, missing: Value = None) -> Value:
    """`value[index]`."""
    if type(index) is Plain and index.text.removeprefix("-").isdecimal() and len(index.text) < 6:
        found = nth(reading, value, int(index.text))
        return missing if found is ABSENT else found
    if not isinstance(index, str):
        return None
    if type(value) is Passed:
        found = reading.step(calls.argument, value.call, Arg(None, index))
        return missing if found is ABSENT else found
    if type(value) is Member and value.name in attributes.SETTINGS:
        found = attributes.setting(reading, index)
        return missing if found is None else found
    if type(value) is not Items:
        return missing
    for entry in reversed(value.entries):
        if entry.is_spread:
            spread = _part(reading, value, entry, entry.value)
            if (found := reading.step(item, spread, index, ABSENT)) is not ABSENT:
                return found
        elif (
            isinstance(entry.key, Text | Name) and _part(reading, value, entry, entry.key) == index
        ):
            return _part(reading, value, entry, entry.value)
    return missing
