"""Resolves a path as people give it: partial, absolute, or from another machine's traceback."""

import re
from functools import cached_property, lru_cache
from typing import NamedTuple

from opora.layers.search.index import SearchIndex
from opora.queries.retrieval.lookup.spelling import Speller

# What follows one of these is the package's own path, so all of it must match.
_INSTALLED = re.compile(r"^.*/(?:site-packages|dist-packages|node_modules)/|^.*/lib/python[\d.]*/")
_ABSOLUTE = re.compile(r"^(?:[a-z]:)?/|^~|^\.\./|^\w+://")


class PathMatch(NamedTuple):
    files: tuple[int, ...] = ()
    folders: tuple[str, ...] = ()  # if the path names folders; `files` is then all below them
    suggestions: tuple[int, ...] = ()  # if nothing matched


class PathFinder:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._speller = Speller(index.files_by_name.keys)
        self.find = lru_cache(1 << 13)(self._find)

    def _find(self, asked: str) -> PathMatch:
        path = asked.replace("\\", "/").removeprefix("./")
        if (exact := self._index.paths.find(path)) is not None:
            return PathMatch((exact,))
        inner = _INSTALLED.sub("", "/" + path.lower())
        is_foreign = inner == "/" + path.lower() and bool(_ABSOLUTE.match(path.lower()))
        parts = [part for part in inner.split("/") if part not in ("", ".", "..")]
        if not parts:
            return PathMatch()
        if "*" in path:
            return self._glob(parts)
        named = [] if path.endswith("/") else self._index.files_by_name[parts[-1]].tolist()
        return (
            self._among(named, parts, is_foreign)
            or self._folders(parts)
            or self._among(self._without_suffix(parts[-1]), parts, is_foreign)
            or PathMatch(suggestions=self._suggest(parts, named))
        )

    def _folders_of(self, file: int) -> list[str]:
        return self._index.paths[file].lower().split("/")[:-1]

    def _among(self, named: list[int], parts: list[str], is_foreign: bool) -> PathMatch | None:
        """Those files of the right name whose folders agree with the ones asked for."""
        if not named:
            return None
        asked = parts[:-1]
        folders = {file: self._folders_of(file) for file in named}
        shared = {file: _shared_ending(asked, own) for file, own in folders.items()}
        whole = [file for file in named if shared[file] == len(asked)]
        if whole:
            at_root = [file for file in whole if len(folders[file]) == len(asked)]
            return PathMatch(tuple(at_root or whole))
        # A longer path than ours starts in some checkout: /srv/app/shop/cart.py is shop/cart.py.
        starts_outside = is_foreign or not self._is_top_folder(asked[0])
        best = max(shared.values(), default=0)
        longer = [
            file
            for file in named
            if shared[file] == best
            and (best == len(folders[file]) or (is_foreign and best > 0))
            and (is_foreign or (starts_outside and best > 0))
        ]
        # Or it leaves folders out: tutorial/auth.py for examples/tutorial/blog/auth.py.
        shorter = [
            file for file in named if starts_outside and is_subsequence(asked, folders[file])
        ]
        return PathMatch(tuple(longer or shorter)) if longer or shorter else None

    def _is_top_folder(self, name: str) -> bool:
        return bool(self._index.paths.starting_with(f"{name}/"))

    def _without_suffix(self, name: str) -> list[int]:
        by_name = self._index.files_by_name
        names = by_name.keys.listed(by_name.keys.starting_with(f"{name}."))
        return sorted(file for full in names for file in by_name[full].tolist())

    def _folders(self, parts: list[str]) -> PathMatch | None:
        paths, ending = self._index.paths, "/" + "/".join(parts) + "/"
        folders: dict[str, range] = {}
        stop = 0
        for file in self._index.files_by_folder[parts[-1]].tolist():
            if file >= stop and (at := f"/{paths[file]}".lower().find(ending)) >= 0:
                folder = paths[file][: at + len(ending) - 1]
                folders[folder] = paths.starting_with(folder)
                stop = folders[folder].stop
        chosen = [folder for folder in folders if len(folder) == len(ending) - 1] or list(folders)
        files = tuple(file for folder in chosen for file in folders[folder])
        return PathMatch(files, tuple(chosen)) if files else None

    @cached_property
    def _lowered_paths(self) -> list[str]:
        return [f"/{self._index.paths[file].lower()}" for file in range(len(self._index.paths))]

    def _glob(self, parts: list[str]) -> PathMatch:
        pattern = "/".join(parts)
        expression = re.escape(pattern).replace(r"\*\*/", "(?:.+/)?").replace(r"\*", "[^/]*")
        matches = re.compile(f"/{expression}(?:/|$)").search
        paths = self._lowered_paths
        # A folder that is spelt out leaves few files to try the pattern on.
        folders = [self._index.files_by_folder[part] for part in parts[:-1] if "*" not in part]
        tried = dict.fromkeys(min(folders, key=len).tolist()) if folders else range(len(paths))
        literal = max(re.split(r"[*/]", pattern), key=len)
        files = tuple(file for file in tried if literal in paths[file] and matches(paths[file]))
        return PathMatch(files, (pattern,) if files else ())

    def _suggest(self, parts: list[str], named: list[int]) -> tuple[int, ...]:
        by_name = self._index.files_by_name
        near = named or [
            file for name in self._speller.near(parts[-1]) for file in by_name[name].tolist()
        ]
        asked = set(parts[:-1])
        return tuple(sorted(near, key=lambda file: -len(asked & set(self._folders_of(file))))[:3])


def _shared_ending(first: list[str], second: list[str]) -> int:
    count = 0
    while count < min(len(first), len(second)) and first[-1 - count] == second[-1 - count]:
        count += 1
    return count


def is_subsequence(wanted: list[str], available: list[str]) -> bool:
    remaining = iter(available)
    return all(part in remaining for part in wanted)
