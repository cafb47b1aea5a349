"""A loaded file and its scopes."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from opora.layers.languages.expressions import last_name
from opora.layers.languages.facts import CLASS_KINDS, FUNCTION_KINDS, FileFacts, Scope
from opora.layers.languages.naming import SymbolNames
from opora.layers.languages.registry import is_test_path, languages
from opora.layers.linking.keys import name_key


class LoadedFile:
    def __init__(self, repo: str, path: str, facts: FileFacts) -> None:
        self.path = path
        self.language = languages()[facts.language]
        self.is_test = is_test_path(path)
        self._repo, self._facts = repo, facts
        self.definitions: list[Definition] = []
        for position in range(len(facts.scopes)):
            self.definitions.append(Definition(self, facts.scopes, position))
        self.module = self.definitions[0]

    @cached_property
    def names(self) -> SymbolNames:
        return SymbolNames(self._repo, self.path, self._facts)

    @cached_property
    def heirs(self) -> dict[str | None, list[Definition]]:
        """Its classes, by the last name of each of their bases."""
        heirs = defaultdict(list)
        for each in self.definitions:
            for name in dict.fromkeys(map(last_name, each.scope.bases)):
                heirs[name].append(each)
        return heirs


class Definition:
    """A module, class or function of the project. There is one object for each."""

    __slots__ = (
        "_id",
        "_variables",
        "file",
        "is_class",
        "is_function",
        "key",
        "language",
        "name",
        "parent",
        "position",
        "scope",
    )

    def __init__(self, file: LoadedFile, scopes: list[Scope], position: int) -> None:
        self.file, self.position, self.language = file, position, file.language
        self.scope = scope = scopes[position]
        self.parent = None if scope.parent is None else file.definitions[scope.parent]
        self.name = scope.name.lower() if file.language.ignores_case else scope.name  # as bound
        self.is_class = scope.kind in CLASS_KINDS
        self.is_function = scope.kind in FUNCTION_KINDS
        self.key = name_key(file.path, tracked_name(scopes, position))
        self._id = ""
        self._variables: dict[str, tuple[str, str]] | None = None

    @property
    def symbol_id(self) -> str:
        self._id = self._id or self.file.names.scope_id(self.position)
        return self._id

    @property
    def qualified_name(self) -> str:
        return self.file.names.qualified[self.position]

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def outer(self) -> Definition:
        """The scope that the header is written in."""
        return self.parent or self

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
