"""A repository's paths, for import rules."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, cached_property
from typing import cast

from opora.layers.semantics.keys import file_key, folder_key, listing_key, tails, text_key
from opora.layers.semantics.memo import Memo
from opora.layers.syntax.language import Answer
from opora.layers.syntax.registry import is_parsed


class TrackedFiles:
    """The `Files` of syntax/language.py. Each look-up notes what its answer depends on."""

    def __init__(
        self,
        repo: str,
        languages: Mapping[str, str | None],
        read_text: Callable[[str], str],
        memo: Memo,
    ) -> None:
        self.repo = repo
        self._languages, self._read_text, self._memo = languages, read_text, memo
        self._in_folders = cache(self._namesakes_by_folder)

    def exists(self, path: str) -> bool:
        self._memo.depend_on(file_key(tails(path)[-1]))
        return path in self._languages

    def ending(self, tail: str) -> Sequence[str]:
        self._memo.depend_on(file_key(tails(tail)[-1]))
        folder, _, name = tail.rpartition("/")
        namesakes = self._by_name.get(name, [])
        if folder:
            namesakes = self._in_folders(name).get(folder.rpartition("/")[2], [])
        return [path for path in namesakes if f"/{path}".endswith(f"/{tail}")]

    def folders_named(self, name: str) -> Sequence[str]:
        self._memo.depend_on(folder_key(name))
        return self._folders.get(name, ())

    def sources_in(self, folder: str) -> Sequence[str]:
        self._memo.depend_on(listing_key(folder))
        return [path for path in self._listings.get(folder, ()) if is_parsed(self._languages[path])]

    def depend_on_lines(self, path: str) -> None:
        self._memo.depend_on(text_key(path))

    def read(self, path: str) -> str:
        self.depend_on_lines(path)
        return self._read_text(path) if path in self._languages else ""

    def remember(self, step: Callable[..., Answer], *arguments: str) -> Answer:
        known = self._memo.entries[step]
        if arguments not in known:
            known[arguments] = self._memo.work_out(step, self, arguments)
        self._memo.depend_on(known[arguments])
        return cast(Answer, known[arguments].answer)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in sorted(self._languages):
            by_name[path.rpartition("/")[2]].append(path)
        return by_name

    def _namesakes_by_folder(self, name: str) -> dict[str, list[str]]:
        """By the name of their folder: thousands of files may be called `__init__.py`."""
        by_folder = defaultdict(list)
        for path in self._by_name.get(name, ()):
            by_folder[path.rpartition("/")[0].rpartition("/")[2]].append(path)
        return by_folder

    @cached_property
    def _listings(self) -> dict[str, list[str]]:
        listings = defaultdict(list)
        for path in sorted(self._languages):
            listings[path.rpartition("/")[0]].append(path)
        return listings

    @cached_property
    def _folders(self) -> dict[str, list[str]]:
        """Those with source code at some depth: a folder of documents is nothing to import."""
        folders: set[str] = set()
        for folder, paths in self._listings.items():
            if any(is_parsed(self._languages[path]) for path in paths):
                while folder:
                    folders.add(folder)
                    folder = folder.rpartition("/")[0]
        by_name = defaultdict(list)
        for folder in sorted(folders):
            by_name[folder.rpartition("/")[2]].append(folder)
        return by_name
