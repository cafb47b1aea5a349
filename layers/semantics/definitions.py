"""A loaded file and its scopes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from functools import cached_property

from opora.layers.semantics.keys import name_key
from opora.layers.syntax.expressions import last_name
from opora.layers.syntax.facts import CLASS_KINDS, FUNCTION_KINDS, FileFacts, Scope
from opora.layers.syntax.naming import SymbolNames, symbol_names
from opora.layers.syntax.registry import is_test_path, languages


class LoadedFile:
    def __init__(self, repo: str, path: str, facts: FileFacts, large_folder: str) -> None:
        self.path, self.large_folder = path, large_folder
        self.language = languages()[facts.language]
        self.is_test = is_test_path(path)
        self._repo, self._facts = repo, facts
        self.definitions: list[Definition] = []
        for position in range(len(facts.scopes)):
            self.definitions.append(Definition(self, facts.scopes, position))
        self.module = self.definitions[0]

    def close(self) -> None:
        """Cut the cycles with its definitions. The collector would take seconds to find them."""
        del self.module.outer
        vars(self).clear()

    @cached_property
    def names(self) -> SymbolNames:
        return symbol_names(self._repo, self.path, self._facts)

    def calling_on(self, lines: Container[int]) -> list[Definition]:
        """The scopes that have a call or a decorator on one of these lines."""
        return [
            self.definitions[position]
            for position, scope in enumerate(self._facts.scopes)
            if any(getattr(each, "line", 0) in lines for each in (*scope.calls, *scope.decorators))
        ]

    @cached_property
    def heirs(self) -> dict[str | None, list[Definition]]:
        """Its classes, by the last name of each of their bases."""
        heirs = defaultdict(list)
        for each in self.definitions:
            for name in dict.fromkeys(map(last_name, each.scope.bases)):
                heirs[name].append(each)
        return heirs

    @cached_property
    def uses(self) -> dict[str, set[str]]:
        """The members that its scopes use, by the last name of what they are taken from."""
        uses: dict[str, set[str]] = defaultdict(set)
        for each in self.definitions:
            for subject, names in each.uses.items():
                uses[subject.rpartition(".")[2]] |= names
        return uses


class Definition:
    """A module, class or function of the project. There is one object for each."""

    __slots__ = (
        "_uses",
        "_variables",
        "file",
        "is_class",
        "is_function",
        "key",
        "language",
        "name",
        "outer",
        "parent",
        "position",
        "scope",
    )

    def __init__(self, file: LoadedFile, scopes: list[Scope], position: int) -> None:
        self.file, self.position, self.language = file, position, file.language
        self.scope = scope = scopes[position]
        self.parent = None if scope.parent is None else file.definitions[scope.parent]
        self.outer: Definition = self.parent or self  # the scope that the header is written in
        self.name = scope.name.lower() if file.language.ignores_case else scope.name  # as bound
        self.is_class = scope.kind in CLASS_KINDS
        self.is_function = scope.kind in FUNCTION_KINDS
        self.key = name_key(file.path, tracked_name(scopes, position))
        self._uses: dict[str, set[str]] | None = None
        self._variables: dict[str, tuple[str, str]] | None = None

    @property
    def symbol_id(self) -> str:
        return self.file.names.scope_id(self.position)

    @property
    def qualified_name(self) -> str:
        return self.file.names.qualified[self.position]

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def uses(self) -> dict[str, set[str]]:
        """The members that it reads or calls, by the dotted name that they are taken from."""
        if self._uses is None:
            self._uses = self.scope.members_used()
        return self._uses

    def variable(self, name: str) -> tuple[str, str] | None:
        """The id and qualified name of one of its variables, if that is in C1."""
        if self._variables is None:
            names = self.file.names
            self._variables = {
                key: (names.variable_id(self.position, each), f"{self.qualified_name}.{each.name}")
                for key, each in names.variables(self.position).items()
            }
        return self._variables.get(name)

    def __repr__(self) -> str:
        return f"<{self.scope.kind} {self.qualified_name}>"


def tracked_name(scopes: list[Scope], position: int) -> str:
    """The name under which changes to a scope's header and variables are tracked."""
    return scopes[position].name.lower() or ("" if position == 0 else "<anonymous>")
