"""Reads the arguments of one call with C3's evaluator, noting what their values were made from."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from opora.layers.code.c3_entrypoints.evaluation import calls, collections, strings
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import Caller, Codebase
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    UNKNOWN,
    Activation,
    Arg,
    Invocation,
    Items,
    Made,
    Member,
    Passed,
    Value,
    as_text,
)
from opora.layers.core import faults
from opora.layers.core.reads import among, is_null, is_true, matches, read
from opora.layers.core.table import Tables
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.values import External
from opora.layers.services.endpoints import Found
from opora.layers.syntax import expressions as ex

# Libraries' ways to put an address together, which routes have no need of.
_JOINERS = frozenset({"urljoin", "JoinPath", "urlJoin", "joinURL"})
_WRAPPERS = frozenset({"URI", "Uri", "fromHttpUrl", "fromUriString", "HttpUrl", "AnyHttpUrl"})
_UNCHANGING = frozenset(
    {"toString", "toUri", "toUriString", "build", "buildAndExpand", "queryParam", "encode", "trim"}
)
_BASE = re.compile(r"(?i)(?:url|base|origin)$")
_JAVA_FORMAT = re.compile(r"%[sd]")


def files_matching(code: Codebase, pattern: str) -> Iterator[LoadedFile]:
    """The product's parsed files whose text has the pattern. Only these are ever loaded."""
    has_it = ~is_null("symbol_id") & matches("text", pattern)
    paths = set(read(code.tables, "c0_source_chunks", "path", where=has_it)["path"])
    return filter(None, map(code.project.load, sorted(paths - paths_of_tests(code.tables))))


def paths_of_tests(tables: Tables) -> set[str]:
    return set(read(tables, "files", "path", where=is_true("is_test"))["path"])


def imports_any(tables: Tables, pattern: str) -> bool:
    wanted = among("kind", ["imports"]) & matches("target_name", f"(?i){pattern}")
    return not read(tables, "c2_symbol_relations", "path", where=wanted).is_empty()


class Traced(Reading):
    __slots__ = ("texts", "words")

    def __init__(self, code: Codebase, choices: Choices) -> None:
        super().__init__(code, choices)
        self.words: list[str] = []  # the names and keys that were met
        self.texts: list[tuple[Definition, str]] = []  # each string, and the scope that had it

    def evaluate(self, at: Activation, expression: ex.Expr) -> Value:
        if isinstance(expression, ex.Name | ex.Attribute):
            self.words.append(ex.last_name(expression) or "")
        elif type(expression) is ex.Text and "/" not in expression.value:
            self.words.append(expression.value)
        value = self.step(_address, at, expression) or super().evaluate(at, expression)
        if isinstance(value, str):
            self.texts.append((at.scope, value))
        return value


def _address(reading: Traced, at: Activation, expression: ex.Expr) -> str | None:
    if type(expression) is ex.Operation and expression.operator == "+":
        has_text = any(isinstance(each, ex.Text | ex.Template) for each in expression.operands)
        return _joined(reading, at, expression.operands) if has_text else None
    if type(expression) is ex.Template and expression.parts:
        return _joined(reading, at, expression.parts)
    if type(expression) is not ex.Result:
        return None
    call = Invocation(at, expression.call).written
    verb, dotted = ex.last_name(call.callee), ex.dotted_name(call.callee)
    of = call.callee.of if type(call.callee) is ex.Attribute else None

    def texts(written: Iterable[ex.Expr]) -> list[str]:
        return [as_text(reading.evaluate(at, each)) for each in written]

    if call.arguments and (verb in _JOINERS or verb == "URL"):
        first, *rest = texts(call.arguments[:: -1 if verb == "URL" else 1])
        return "/".join([first.rstrip("/"), *(part.lstrip("/") for part in rest)])
    if call.arguments and (verb in _WRAPPERS or dotted == "URI.create"):
        return texts(call.arguments[:1])[0]
    if call.arguments and dotted == "String.format":
        text, *values = texts(call.arguments)
        return _JAVA_FORMAT.sub(lambda _: values.pop(0) if values else UNKNOWN, text)
    if verb in _UNCHANGING and isinstance(same := reading.evaluate(at, of), str):
        return same
    return None


def _joined(reading: Traced, at: Activation, parts: list[ex.Expr]) -> str:
    """A base URL that is set at run time may have any word for its default, as `"unset"`."""
    met = len(reading.words)
    first = as_text(reading.evaluate(at, parts[0]))
    is_base = type(parts[0]) is not ex.Text and any(map(_BASE.search, reading.words[met:]))
    start = UNKNOWN if is_base and first.isalpha() and "http" not in first else first
    return (start + strings.joined(reading, at, parts[1:]))[: strings.MAX_CHARS]


class Site:
    """A call in one reading."""

    def __init__(self, reading: Traced, caller: Caller) -> None:
        self.reading, self.call, self.line = reading, caller.call, caller.line
        self.at, self.written = caller.call.caller, caller.call.written
        self.callee, self.scope = caller.callee, caller.call.caller.scope
        self.verb = ex.last_name(caller.callee) or ""
        self.receiver = caller.callee.of if type(caller.callee) is ex.Attribute else None

    def argument(self, wanted: Arg) -> Value:
        """A keyword may also be a key of the object that is passed in the argument's place."""
        value = calls.argument(self.reading, self.call, wanted)
        return self.field(value, wanted.keywords) if is_object(value) else value

    def field(self, value: Value, keys: str) -> Value:
        found: Iterable[Value] = ()
        if isinstance(value, Items | Passed):
            found = (collections.item(self.reading, value, key, ABSENT) for key in keys.split())
        elif type(value) is Made and value.call:
            found = [calls.argument(self.reading, value.call, Arg(None, keys))]
        return next((each for each in found if each is not ABSENT), ABSENT)

    def one_of(self, value: Value) -> Value:
        """The value or, in each reading, one more item of it."""
        return collections.element(self.reading, value, (self.call, "item"))

    @cached_property
    def lineage(self) -> list[Value]:
        """What is called, what that is a member of, what made that, and so on."""
        chain = [self.reading.evaluate(self.at, self.callee)]
        while isinstance(last := chain[-1], Made | Member):
            chain.append(last.maker if isinstance(last, Made) else last.of)
        return chain

    @property
    def library_name(self) -> str:
        return root.name if type(root := self.lineage[-1]) is External else ""

    @property
    def receiver_name(self) -> str:
        return spelling(self.scope, self.receiver)

    def place_of(self, text: str) -> tuple[str, int, str]:
        """The path, line and symbol of the call that spells a text out, through any helpers."""
        scopes = {scope for scope, met in self.reading.texts if text and text in met}
        trail = calls.trail(self.reading, self.call)
        call = next((each for each in reversed(trail) if each.caller.scope in scopes), self.call)
        self.reading.code.project.files.depend_on_lines(call.caller.scope.path)
        line = self.line if call is self.call else call.written.line
        return call.caller.scope.path, line, holder_id(call.caller.scope)


def is_object(value: Value) -> bool:
    return (type(value) is Items and value.is_mapping) or (
        type(value) is Made and bool(value.call and value.call.written.keywords)
    )


def spelling(scope: Definition, expression: ex.Expr) -> str:
    """The last name of an expression, of the function that returns it, or of its last option."""
    if type(expression) is ex.Result:
        return spelling(scope, scope.scope.calls[expression.call].callee)
    if type(expression) is ex.Choice and expression.options:
        return spelling(scope, expression.options[-1])
    if type(expression) is ex.Derived:
        return spelling(scope, expression.of)
    return ex.last_name(expression) or ""


def holder_id(scope: Definition) -> str:
    while "anonymous" in scope.scope.traits and scope.parent:
        scope = scope.parent
    return scope.symbol_id


def read_site(
    code: Codebase, caller: Caller, find: Callable[[Site], Iterable[Found]], *, alone: bool = False
) -> list[Found]:
    """What `find` gives in each reading. `alone` leaves the function's parameters unknown."""

    def once(choices: Choices) -> Iterable[Found]:
        reading, scope = Traced(code, choices), caller.call.caller.scope
        while alone and scope.is_function:
            reading.callers[Activation(scope)] = None
            scope = scope.outer
        return find(Site(reading, caller))

    with faults.confined(caller.call.caller.scope.path, faults.NOT_LINKED):
        return each_reading(once)
    return []
