"""What the reference says about a repository, read from the public views."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection

sql = SqlFolder(__file__)

Row = TypeVar("Row")

VALUE_KINDS = ("variable", "constant", "field")
CALLABLE_KINDS = ("function", "method", "constructor")


class Symbol(NamedTuple):
    symbol_id: str
    name: str
    qualified_name: str
    kind: str
    path: str
    line: int
    end_line: int
    signature: str
    doc: str
    parent_id: str | None
    in_tests: bool


class Use(NamedTuple):
    target_id: str
    kind: str
    source_id: str
    path: str
    line: int


class Entrypoint(NamedTuple):
    entrypoint_id: str
    kind: str
    methods: str
    route: str
    route_complete: bool
    symbol_id: str | None
    framework: str
    path: str
    line: int
    ids_by_method: list[str]

    @property
    def title(self) -> str:
        return f"{self.methods} {self.route}".strip() or self.path


class ExecutionPath(NamedTuple):
    entrypoint_id: str
    symbol_ids: list[str]
    effect: str | None
    path: str
    line: int


class Fact(NamedTuple):
    symbol_id: str
    kind: str
    value: str
    access: str | None
    path: str
    line: int


class DocLink(NamedTuple):
    symbol_id: str
    path: str
    line: int


class Codebase:
    def __init__(self, db: Connection, repo: str) -> None:
        def rows(name: str, **parameters: object) -> list[tuple[Any, ...]]:
            return db.execute(sql(name), {"repo": repo, **parameters}).fetchall()

        self.repo = repo
        self.snapshot_id, self.commit = db.execute(
            "SELECT snapshot_id, commit FROM repositories WHERE repo = ?", [repo]
        ).fetchall()[0]
        self.symbols = {row[0]: Symbol(*row) for row in rows("symbols")}
        self.entrypoints = [Entrypoint(*row) for row in rows("entrypoints")]
        self.facts = [Fact(*row) for row in rows("facts")]
        self.children = grouped(self.symbols.values(), lambda symbol: symbol.parent_id)
        self.entrypoints_of = grouped(self.entrypoints, lambda entrypoint: entrypoint.symbol_id)
        self.facts_of = grouped(self.facts, lambda fact: fact.symbol_id)
        self.uses_of = grouped(map(Use._make, rows("uses")), lambda use: use.target_id)
        paths = map(ExecutionPath._make, rows("paths"))
        self.paths_of = grouped(paths, lambda path: path.entrypoint_id)
        self.mentions_of = grouped(map(DocLink._make, rows("mentions")), lambda m: m.symbol_id)
        self.tests_of: defaultdict[str, list[Symbol]] = defaultdict(list)
        for symbol_id, test_id in rows("tests", reliable=RELIABLE):
            self.tests_of[symbol_id].append(self.symbols[test_id])
        modules = (s for s in self.symbols.values() if s.kind == "module" and not s.in_tests)
        # Each module that has something to show, with the definitions that its page describes.
        self.modules = {
            module: members
            for module in modules
            if (members := self._public_members(module)) or module.doc
        }

    def _public_members(self, module: Symbol) -> list[Symbol]:
        members = []
        waiting = self.children[module.symbol_id][::-1]
        while waiting:
            symbol = waiting.pop()
            if self._is_shown(symbol):
                members.append(symbol)
                if symbol.kind not in CALLABLE_KINDS:
                    waiting += self.children[symbol.symbol_id][::-1]
        # Of overloads, the last is the implementation.
        return list({member.qualified_name: member for member in members}.values())

    def _is_shown(self, symbol: Symbol) -> bool:
        is_private = symbol.name.startswith(("_", "#")) and symbol.name != "__init__"
        is_plain_variable = symbol.kind == "variable" and not symbol.doc
        is_sought = self.entrypoints_of[symbol.symbol_id] or self.mentions_of[symbol.symbol_id]
        return bool(is_sought) or not (is_private or is_plain_variable)


def grouped(rows: Iterable[Row], key: Callable[[Row], Any]) -> defaultdict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups
