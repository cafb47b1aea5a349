"""A project that notes what its user looks at, as the linker notes what it looks at itself.

C3 and the services read scopes directly. If they depended on all of each file that they met, an
edit to any central file would make them again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.keys import name_key, scope_key, text_key
from opora.layers.semantics.project import Project
from opora.layers.syntax.facts import Binding, FileFacts, Scope

_Note = Callable[[str], None]


class WatchedProject(Project):
    """Lines are not watched: whoever passes one on calls `files.depend_on_lines`."""

    _outermost: object = None

    @contextmanager
    def tracking(self) -> Iterator[set[str]]:
        with self.memo.tracking() as keys:
            self._outermost = self.memo.depend_on
            yield keys
        keys.update(name_key(path, "") for path in self._loaded)

    def _open(self, path: str, facts: FileFacts) -> LoadedFile:
        file = super()._open(path, facts)
        for each in file.definitions:
            each.scope = cast(Scope, _Scope(each, self._note))
        file.definitions = _Definitions(file.definitions, self._note)
        return file

    def _note(self, key: str) -> None:
        # Within a remembered step the linker is looking, and says itself what it depends on.
        if self.memo.depend_on is self._outermost:
            self.memo.depend_on(key)


class _Scope:
    """Stands in for a scope. Looking at it depends on what is written there."""

    __slots__ = ("_key", "_note", "_scope", "bindings", "fields")

    def __init__(self, definition: Definition, note: _Note) -> None:
        self._scope, self._note, self._key = definition.scope, note, scope_key(definition.key)
        if not definition.is_function:
            self.bindings = _Names(self._scope.bindings, note, definition.path)
            self.fields = _Names(self._scope.fields, note, definition.path)

    def __getattr__(self, name: str) -> Any:
        self._note(self._key)
        return getattr(self._scope, name)


class _Definitions(list[Definition]):
    """Going through them depends on the whole file."""

    def __init__(self, definitions: list[Definition], note: _Note) -> None:
        super().__init__(definitions)
        self._note, self._whole = note, text_key(definitions[0].path)

    def __iter__(self) -> Iterator[Definition]:
        self._note(self._whole)
        return super().__iter__()

    def __getitem__(self, at: Any) -> Any:
        found = super().__getitem__(at)
        self._note(found.key if isinstance(found, Definition) else self._whole)
        return found


class _Names(dict[str, list[Binding]]):
    """What a module or class binds. Asking for one name depends on that name alone."""

    def __init__(self, bindings: dict[str, list[Binding]], note: _Note, path: str) -> None:
        super().__init__(bindings)
        self._note, self._path = note, path

    def _one(self, name: object) -> None:
        self._note(name_key(self._path, str(name).lower()))

    def _all(self) -> Any:
        self._note(text_key(self._path))
        return super()

    def __getitem__(self, name: str) -> list[Binding]:
        self._one(name)
        return super().__getitem__(name)

    def __contains__(self, name: object) -> bool:
        self._one(name)
        return super().__contains__(name)

    def get(self, name: str, default: Any = None, /) -> Any:
        self._one(name)
        return super().get(name, default)

    def __iter__(self) -> Any:
        return self._all().__iter__()

    def __len__(self) -> int:
        return int(self._all().__len__())

    def keys(self) -> Any:
        return self._all().keys()

    def values(self) -> Any:
        return self._all().values()

    def items(self) -> Any:
        return self._all().items()
