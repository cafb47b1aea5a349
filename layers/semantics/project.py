"""A repository's code, loaded as it is needed: the way in to linking."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Literal

from opora.layers.semantics import members
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.files import TrackedFiles
from opora.layers.semantics.frame import Frame
from opora.layers.semantics.hierarchy import field_bindings
from opora.layers.semantics.keys import name_key, outline_key
from opora.layers.semantics.memo import Memo
from opora.layers.semantics.names import bindings_of, look_up, visible_bindings
from opora.layers.semantics.values import Declarations, Slot, Value, Values
from opora.layers.syntax.expressions import Attribute, Expr, Name
from opora.layers.syntax.facts import FileFacts
from opora.layers.syntax.registry import is_parsed, is_test_path

OutlinePart = Literal["called", "members", "bases", "offered"]
MAX_ORIGIN_STEPS = 8


class Project:
    def __init__(
        self,
        repo: str,
        languages: Mapping[str, str | None],
        load_facts: Callable[[str], FileFacts | None],
        read_text: Callable[[str], str],
        find_outlines: Callable[[str], Sequence[str]] | None = None,
        large_folders: Sequence[str] = (),
        unlisted: tuple[str, ...] = (),
    ) -> None:
        """`find_outlines` lists the files with one of `outline_keys`, without loading them all.

        `large_folders` are the projects of a monorepo, each with its closing slash. The files
        of those that are `unlisted` can be loaded, but neither `languages` nor a search has them.
        """
        self.repo, self._all_languages = repo, languages
        self._large_folders, self._unlisted = large_folders, unlisted
        self.memo = Memo()
        self.files = TrackedFiles(repo, languages, read_text, self.memo)
        self.loaded_bytes = 0
        self._load_facts, self._find_outlines = load_facts, find_outlines
        self._loaded: dict[str, LoadedFile | None] = {}
        self._outlined: dict[tuple[str, str], Sequence[str]] = {}

    @cached_property
    def languages(self) -> Mapping[str, str | None]:
        """By path. None for a file that is not parsed as code."""
        known = self._all_languages.items()
        return {path: name for path, name in known if not path.startswith(self._unlisted)}

    def forget(self) -> None:
        """Let go of every file and answer. Call it between `tracking` blocks."""
        self.memo.entries.clear()
        for file in filter(None, self._loaded.values()):
            file.close()
        self._loaded.clear()
        self._outlined.clear()
        self.loaded_bytes = 0

    def tracking(self) -> AbstractContextManager[set[str]]:
        """When the block ends, the set holds the keys that it depended on; see changes.py."""
        return self.memo.tracking()

    def load(self, path: str) -> LoadedFile | None:
        """None for a file that is absent or was not parsed."""
        if path not in self._loaded:
            facts = self._load_facts(path) if is_parsed(self._all_languages.get(path)) else None
            self.loaded_bytes += len(facts.packed_scopes) if facts else 0
            has_code = facts and facts.scopes
            self._loaded[path] = self._open(path, facts) if facts and has_code else None
        if self._loaded[path] is None:
            self.memo.depend_on(name_key(path, ""))
        return self._loaded[path]

    def _open(self, path: str, facts: FileFacts) -> LoadedFile:
        return LoadedFile(self.repo, path, facts, self.large_folder_of(path))

    def large_folder_of(self, path: str) -> str:
        """Empty for a file outside them all."""
        return next(filter(path.startswith, self._large_folders), "")

    def frame(
        self,
        scope: Definition,
        receiver: Value | None = None,
        arguments: Mapping[str, Values] | None = None,
    ) -> Frame:
        """Evaluates many expressions of one scope. Use it within one `tracking` block."""
        return Frame(self, scope, receiver, arguments)

    def evaluate(self, scope: Definition, expression: Expr) -> Values:
        """What an expression, written in `scope`, may stand for."""
        return Frame(self, scope).evaluate(expression)

    def attribute(self, value: Value, name: str) -> Values:
        return members.attribute(self, value, name)

    def declarations(self, scope: Definition, expression: Expr) -> Declarations:
        """Where a name or attribute is declared. A variable comes as a Slot, not as its value."""
        if type(expression) is Name:
            return look_up(self, scope, expression)
        if type(expression) is not Attribute:
            return ()
        holders = self.evaluate(scope, expression.of)
        return tuple(
            d for each in holders for d in members.declarations(self, each, expression.name)
        )

    def origins(
        self, scope: Definition, expression: Expr, steps: int = MAX_ORIGIN_STEPS
    ) -> Iterator[tuple[Definition, Expr]]:
        """Follow variables, across files, to the expressions assigned to them and their scopes.

        Anything that is not a variable is its own origin. What `append` or `extend` adds comes
        as `Operation("add", [collection])`.
        """
        if type(expression) is Name and expression.versions:
            own = bindings_of(self, scope, expression.id)
            assigned = [(scope, own[version]) for version in expression.versions]
        else:
            assigned = [
                (slot.owner, binding)
                for slot in self.declarations(scope, expression)
                if type(slot) is Slot
                for binding in visible_bindings(self, slot.owner, slot.name)
                + field_bindings(self, slot.owner, slot.name)
            ]
        if not assigned or not steps:
            yield scope, expression
            return
        for owner, binding in assigned:
            yield from self.origins(owner.file.definitions[binding.scope], binding.value, steps - 1)

    def paths_with(self, part: OutlinePart, name: str, large_folder: str = "") -> Sequence[str]:
        """The files that call this name, have such a member or base, or put it in a namespace.

        Tests count only for the last. Given a large folder, the other large folders are left out:
        a namesake in another project is no ground for a guess.
        """
        self.memo.depend_on(key := outline_key(part, name))
        if (paths := self._outlined.get((key, large_folder))) is None:
            find = self._find_outlines
            paths = find(key) if find else self._outlines.get(key, ())
            others = (each for each in self._large_folders if large_folder not in ("", each))
            if left_out := (*self._unlisted, *others):
                paths = [path for path in paths if not path.startswith(left_out)]
            self._outlined[key, large_folder] = paths
        return paths

    def files_with(self, part: OutlinePart, name: str, large_folder: str = "") -> list[LoadedFile]:
        return [file for file in map(self.load, self.paths_with(part, name, large_folder)) if file]

    @cached_property
    def _outlines(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted(self.languages):
            if is_parsed(self.languages[path]) and (facts := self._load_facts(path)):
                for key in outline_keys(path, facts):
                    paths[key].append(path)
        return paths


def outline_keys(path: str, facts: FileFacts) -> list[str]:
    """Those under which `paths_with` finds the file."""
    parts = ("offered",) if is_test_path(path) else facts.outline.__struct_fields__
    return [outline_key(part, name) for part in parts for name in getattr(facts.outline, part)]
