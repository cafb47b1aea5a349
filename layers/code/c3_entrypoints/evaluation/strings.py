"""Strings that are put together: sums, templates, formats and string methods."""

from __future__ import annotations

import re
from itertools import count
from typing import TYPE_CHECKING

from opora.layers.code.c3_entrypoints.evaluation import calls, collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    UNKNOWN,
    Activation,
    Arg,
    Invocation,
    Items,
    Plain,
    Value,
    as_text,
    spread_entries,
)
from opora.layers.syntax.expressions import Expr, Operation

if TYPE_CHECKING:
    from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading

# No route is longer. A string that doubles itself in a chain of variables would be.
MAX_CHARS = 1_000
_PERCENT = re.compile(r"%(?:\((\w+)\))?[sdv]")
_BRACES = re.compile(r"\{\{|\}\}|\{(\w{0,40})\}")
_PURE_METHODS = frozenset(
    {"lower", "upper", "strip", "lstrip", "rstrip", "replace", "removeprefix", "removesuffix"}
)


def joined(reading: Reading, at: Activation, parts: list[Expr]) -> str:
    return "".join([as_text(reading.evaluate(at, part)) for part in parts])[:MAX_CHARS]


def operation(reading: Reading, at: Activation, applied: Operation) -> Value:
    first = reading.evaluate(at, applied.operands[0])
    if applied.operator == "%" and isinstance(first, str):
        return percent_format(reading, first, reading.evaluate(at, applied.operands[-1]))
    if applied.operator == "slice":
        return None if isinstance(first, str) else first
    if applied.operator != "+":
        return None
    if isinstance(first, str | Plain):
        return (as_text(first) + joined(reading, at, applied.operands[1:]))[:MAX_CHARS]
    may_be_text = first is None or isinstance(reading.evaluate(at, applied.operands[-1]), str)
    if may_be_text and (text := joined(reading, at, applied.operands)).strip(UNKNOWN):
        return text
    return Items(at, spread_entries(at.scope, applied.operands))


def percent_format(reading: Reading, text: str, values: Value) -> str:
    places = count()

    def fill(hole: re.Match[str]) -> str:
        if isinstance(values, str | Plain):
            return as_text(values)
        return as_text(collections.item(reading, values, hole[1] or Plain(str(next(places)))))

    return _PERCENT.sub(fill, text)[:MAX_CHARS]


def method(reading: Reading, text: str, name: str, call: Invocation) -> Value:
    if name == "format":
        return _format(reading, text, call)
    given = [reading.evaluate(call.caller, each) for each in call.written.arguments]
    if name == "join" and given and type(items := given[0]) is Items:
        parts = (collections.nth(reading, items, n) for n in range(len(items.entries)))
        return text.join(map(as_text, parts))[:MAX_CHARS]
    if name in _PURE_METHODS and all(isinstance(each, str) for each in given):
        try:
            return str(getattr(text, name)(*given))[:MAX_CHARS]
        except TypeError:  # the code passes too many or too few arguments
            return None
    return None


def _format(reading: Reading, text: str, call: Invocation) -> str:
    places = count()

    def fill(hole: re.Match[str]) -> str:
        if hole[1] is None:
            return hole[0][0]
        name = hole[1] or str(next(places))
        wanted = Arg(int(name)) if name.isdecimal() else Arg(None, name)
        return as_text(calls.argument(reading, call, wanted))

    return _BRACES.sub(fill, text)[:MAX_CHARS]
