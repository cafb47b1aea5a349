"""What the library functions that build routes return. Any other gives an opaque object."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from opora.layers.code.c3_entrypoints.evaluation import attributes, calls, collections, strings
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Arg,
    Entry,
    Invocation,
    Items,
    Made,
    Member,
    Passed,
    Value,
    as_text,
    spread_entries,
)
from opora.layers.semantics.values import External
from opora.layers.syntax.expressions import Text
from opora.layers.syntax.language import by_name

if TYPE_CHECKING:
    from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading


def result(reading: Reading, callee: Value, call: Invocation) -> Value:
    if type(callee) is External and (rule := _RULES.get(callee.name)):
        return rule(reading, call)
    if type(callee) is Member:
        if isinstance(callee.of, str):
            return strings.method(reading, callee.of, callee.name, call)
        if callee.name in ("get", "pop") and isinstance(callee.of, Items | Passed | Member):
            key = calls.argument(reading, call, Arg(0))
            found = collections.item(reading, callee.of, key, ABSENT)
            if found is not ABSENT or type(callee.of) is not Member:
                return calls.argument(reading, call, Arg(1)) if found is ABSENT else found
            return _second(reading, call)
    return Made(callee, call)


def _first(reading: Reading, call: Invocation) -> Value:
    return calls.argument(reading, call, Arg(0, "default"))


def _second(reading: Reading, call: Invocation) -> Value:
    """The default of `getenv(name, default)`, and the value of `cast(type, value)`."""
    found = calls.argument(reading, call, Arg(1, "default"))
    return None if found is ABSENT else found


def _imported(reading: Reading, call: Invocation) -> Value:
    name = as_text(calls.argument(reading, call, Arg(0, "name")))
    return None if UNKNOWN in name else attributes.named(reading, call.caller, name)


def _named_attribute(reading: Reading, call: Invocation) -> Value:
    holder, name = (calls.argument(reading, call, Arg(position)) for position in (0, 1))
    found = attributes.attribute(reading, holder, name) if isinstance(name, str) else None
    has_default = len(call.written.arguments) > 2
    return calls.argument(reading, call, Arg(2)) if found is None and has_default else found


def _joined_path(reading: Reading, call: Invocation) -> Value:
    parts = [as_text(reading.evaluate(call.caller, each)) for each in call.written.arguments]
    return re.sub("/+", "/", "/".join(filter(None, parts)))


def _formatted(reading: Reading, call: Invocation) -> Value:
    text = as_text(calls.argument(reading, call, Arg(0)))
    return strings.percent_format(reading, text, Passed(call, 1))


def _chained(reading: Reading, call: Invocation) -> Value:
    return Items(call.caller, spread_entries(call.caller.scope, call.written.arguments))


def _dictionary(reading: Reading, call: Invocation) -> Value:
    scope, written = call.caller.scope, call.written
    named = (Entry(scope, Text(k), v, is_spread=k == "**") for k, v in written.keywords.items())
    return Items(call.caller, (*spread_entries(scope, written.arguments), *named), is_mapping=True)


_Rule = Callable[["Reading", Invocation], Value]
_NAMES: dict[_Rule, str] = {
    _first: """builtins.str builtins.reversed builtins.sorted re.escape re.compile pydantic.Field
        dataclasses.field django.utils.translation.gettext_lazy django.utils.translation.gettext
        Object.freeze""",
    _chained: "builtins.list builtins.tuple builtins.set builtins.frozenset itertools.chain",
    _second: "os.getenv os.environ.get typing.cast",
    _imported: """importlib.import_module django.utils.module_loading.import_string
        werkzeug.utils.import_string""",
    _named_attribute: "builtins.getattr",
    _joined_path: "os.path.join posixpath.join path.join path.Join path.posix.join "
    "path.resolve node:path.join node:path.resolve",
    _formatted: "fmt.Sprintf",
    _dictionary: "builtins.dict",
}
_RULES = by_name(_NAMES)
