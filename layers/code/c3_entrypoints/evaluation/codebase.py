"""What readings share: the project, and look-ups across it that C1 and C2 make cheap."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

import polars as pl

from opora.layers.code.c3_entrypoints.evaluation.values import Activation, Entry, Invocation, Value
from opora.layers.core.reads import (
    Condition,
    among,
    distinct,
    ends_in,
    is_null,
    is_true,
    matches,
    read,
)
from opora.layers.core.table import Tables
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.hierarchy import class_of, descendants
from opora.layers.semantics.languages.go_interfaces import implements
from opora.layers.semantics.project import Project
from opora.layers.semantics.values import Slot
from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Collection,
    Constant,
    Derived,
    Expr,
    Imported,
    Name,
    Operation,
    Pairs,
    Result,
    last_name,
)
from opora.layers.syntax.languages.go.packages import neighbours

C0, C1, C2 = "c0_source_chunks", "c1_symbol_catalog", "c2_symbol_relations"
USES = ("calls", "decorates")

MAX_CALLERS = 400
MAX_UNRESOLVED = 200
MAX_SUBCLASSES = 40
_JOINING = frozenset({"+", "|", "add", "slice"})


class Gathered(NamedTuple):
    entries: tuple[Entry, ...]
    is_mapping: bool


def _gather(written: Iterable[tuple[Definition, Expr]]) -> Gathered | None:
    """The entries of a list or dictionary that several statements build. None if it is neither.

    `if debug: urls += [...]` doubles the values that `urls` may have. Taking the entries of all
    of them at once keeps ten such lines from making a thousand readings.
    """
    entries: list[Entry] = []
    kinds: set[type] = set()
    seen: set[tuple[Definition, str, int]] = set()
    pending = list(written)[::-1]
    while pending:
        scope, part = pending.pop()
        if type(part) is Collection:
            kinds.add(Collection)
            entries += (_entry(scope, None, item) for item in part.items)
        elif type(part) is Pairs:
            kinds.add(Pairs)
            entries += (_entry(scope, *pair) for pair in zip(part.keys, part.values, strict=True))
        elif type(part) is Operation and part.operator in _JOINING:
            kinds.update([Collection] if part.operator == "add" else [])
            pending += [(scope, operand) for operand in reversed(part.operands)]
        elif type(part) is Choice:
            pending += [(scope, option) for option in reversed(part.options)]
        elif type(part) is Name and part.versions:
            fresh = [n for n in part.versions if (scope, part.id, n) not in seen]
            seen.update((scope, part.id, n) for n in fresh)
            bindings = [scope.scope.bindings[part.id][n] for n in reversed(fresh)]
            pending += [(scope.file.definitions[each.scope], each.value) for each in bindings]
        elif type(part) is not Constant:
            entries.append(Entry(scope, None, part, is_spread=True))
    return Gathered(tuple(entries), Pairs in kinds) if kinds else None


def _entry(scope: Definition, key: Expr, value: Expr) -> Entry:
    if type(value) is Derived and value.how == "spread":
        return Entry(scope, None, value.of, is_spread=True)
    return Entry(scope, key, value)


class Caller(NamedTuple):
    call: Invocation
    callee: Expr
    line: int


class Codebase:
    def __init__(self, project: Project, tables: Tables, is_library: Callable[[str], bool]) -> None:
        """`is_library` knows a framework's own names, for when the repository is that framework."""
        self.project, self.tables = project, tables
        self.languages = set(project.languages.values())
        self.is_library = cache(is_library)
        self.callers = cache(self._callers)
        self.unresolved_calls = cache(self._unresolved_calls)
        self.callees: dict[Invocation, list[Definition]] = {}  # of unresolved calls, once known
        self.constants: dict[Hashable, Value] = {}  # what names stand for in every reading
        self.settings_named = cache(self._settings_named)
        self.stores_of = cache(self._stores_of)
        self.methods_of_service = cache(self._methods_of_service)
        self.chunks_matching = cache(self._chunks_matching)
        self.applications = cache(_applications)
        self._gathered: dict[Hashable, Gathered | None] = {}

    def paths_that(self, kinds: Iterable[str], where: Condition) -> list[str]:
        """The files that have such relations in C2."""
        return distinct(self.tables, C2, "path", among("kind", kinds) & where).to_list()

    def uses(self, where: Condition, *columns: str) -> pl.DataFrame:
        """Calls and decorators. C3 is made again when what it read changes, so read no more."""
        return read(self.tables, C2, *columns, where=among("kind", USES) & where)

    def imports(self, where: Condition) -> pl.DataFrame:
        is_import = among("kind", ["imports"])
        return read(self.tables, C2, "target_name", "path", where=is_import & where)

    @cached_property
    def _tests(self) -> set[str]:
        return set(distinct(self.tables, "files", "path", is_true("is_test")))

    def _places(self, where: Condition, *, in_tests: bool = False) -> list[tuple[str, int]]:
        places = self.uses(where, "path", "line").iter_rows()
        return sorted(place for place in places if in_tests or place[0] not in self._tests)

    def entries(self, key: Hashable, written: Iterable[tuple[Definition, Expr]]) -> Gathered | None:
        if key not in self._gathered:
            self._gathered[key] = _gather(written)
        return self._gathered[key]

    def _callers(self, function: Definition) -> list[Caller]:
        """Calls from tests count only for a test's own helper: they pass values of their own."""
        targets = [function]
        cls = class_of(self.project, function)
        if cls and function.name in function.language.constructors:
            targets += [cls, *descendants(self.project, cls, MAX_SUBCLASSES)]
        if function.language.structural_interfaces:
            targets += implements(self.project, function)
        is_call = among("target_id", [each.symbol_id for each in targets])
        rows = self._places(is_call, in_tests=function.file.is_test)
        found = self._calls(rows, {each.name for each in targets})
        return [each for each in found if each.call.caller.scope is not function]

    def _unresolved_calls(self, name: str) -> list[Caller]:
        """The calls of a name for which the linker found no target, or too many."""
        rows = self._places(is_null("target_id") & ends_in("target_name", [name]))
        return self._calls(rows, {name}) if len(rows) <= MAX_UNRESOLVED else []

    def _calls(self, rows: list[tuple[str, int]], names: set[str]) -> list[Caller]:
        lines: dict[str, set[int]] = {}
        for path, line in rows:
            lines.setdefault(path, set()).add(line)
        found: list[Caller] = []
        for path in lines:
            if len(found) < MAX_CALLERS and (file := self.project.load(path)):
                found += _calls_at(file, lines[path], names)
        return found

    def _stores_of(self, cls: Definition, name: str) -> list[tuple[Definition, Expr]]:
        """What a Go package puts in a field of one of its structs, by literal or by assignment."""
        paths = neighbours(self.project.files, cls.path) if cls.language.name == "go" else ()
        return [
            (scope, store.value)
            for file in filter(None, map(self.project.load, paths))
            for scope in file.definitions
            for store in scope.scope.stores
            if type(store.target) is Attribute
            and store.target.name == name
            and Slot(cls, name) in self.project.declarations(scope, store.target)
        ]

    def _methods_of_service(self, name: str) -> list[str]:
        """As the repository's .proto files declare them."""
        paths = distinct(
            self.tables, C1, "path", among("name", [name]) & ends_in("path", ["proto"])
        )
        return [
            each.name
            for file in filter(None, map(self.project.load, paths))
            for each in file.definitions
            if each.is_function and each.outer.name == name
        ]

    def _chunks_matching(self, pattern: str, suffix: str = "") -> list[tuple[str, str]]:
        """The path and text of each chunk that has the pattern, in files with this suffix."""
        has_it = matches("path", f"{re.escape(suffix)}$") & matches("text", pattern)
        return sorted(read(self.tables, C0, "path", "text", where=has_it).iter_rows())

    def _settings_named(self, name: str) -> list[Slot]:
        """The constants that may give a setting its default: `URL_PREFIX` of a config class."""
        if not name.isupper():
            return []
        paths = distinct(self.tables, C1, "path", among("name", [name]))
        return [
            Slot(scope, name)
            for file in map(self.project.load, paths)
            if file and not file.is_test
            for scope in file.definitions
            if not scope.is_function and scope.variable(name)
        ]


def last_part(column: str) -> pl.Expr:
    return pl.col(column).str.split(".").list.last()


def calls_in(file: LoadedFile, is_wanted: Callable[[Expr, int], bool]) -> Iterator[Caller]:
    return _calls_of(file.definitions, is_wanted)


def _calls_of(
    scopes: Iterable[Definition], is_wanted: Callable[[Expr, int], bool]
) -> Iterator[Caller]:
    """Those with a wanted callee and line. A decorator without parentheses is a call, too."""
    for scope in scopes:
        for position, call in enumerate(scope.scope.calls):
            if is_wanted(call.callee, call.line):
                yield Caller(Invocation(Activation(scope), position), call.callee, call.line)
        for decorator in scope.scope.decorators:
            if (line := getattr(decorator, "line", 0)) and is_wanted(decorator, line):
                yield Caller(Invocation(Activation(scope.outer), ~scope.position), decorator, line)


def _calls_at(file: LoadedFile, lines: set[int], names: set[str]) -> list[Caller]:
    there = list(_calls_of(file.calling_on(lines), lambda _callee, line: line in lines))
    named = {each.line for each in there if last_name(each.callee) in names}
    # Where no call has the name, it was imported under another or is held in a variable.
    return [
        each
        for each in there
        if last_name(each.callee) in names
        or (each.line not in named and isinstance(each.callee, Name | Imported))
    ]


def _applications(scope: Definition) -> dict[int, list[int]]:
    """For each call that makes a decorator, the positions of the invocations that apply it."""
    found: dict[int, list[int]] = {}
    applied = [(call.callee, n) for n, call in enumerate(scope.scope.calls) if call.arguments]
    for inner in scope.file.definitions:
        if inner.parent is scope:
            applied += [(decorator, ~inner.position) for decorator in inner.scope.decorators]
    for decorator, position in applied:
        for made in results_in(scope, decorator):
            found.setdefault(made, []).append(position)
    return found


def results_in(scope: Definition, expression: Expr) -> list[int]:
    """The calls whose result an expression is, directly or through a local variable."""
    values = [expression]
    if type(expression) is Name:
        bindings = (scope.scope.bindings[expression.id][n] for n in expression.versions)
        values = [each.value for each in bindings if each.scope == scope.position]
    return [each.call for each in values if type(each) is Result]
