"""Listing a repository's files without reading them."""

import os
import stat
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from opora.layers.core.errors import InputError
from opora.layers.sources import file_kinds, reasons
from opora.layers.sources.decoding import storable
from opora.layers.sources.export import read_listing
from opora.layers.sources.ignore import GIT_IGNORE, OPORA_IGNORE, IgnoreRules
from opora.layers.sources.patterns import Patterns
from opora.layers.sources.settings import IndexSettings
from opora.layers.sources.work_tree import WorkTree, find_work_tree

_SECOND_NS = 1_000_000_000


class Entry(NamedTuple):
    """A file, or a folder that was skipped whole."""

    path: str
    size: int
    stamp: str  # an equal stamp means equal content; a different one proves nothing
    skip_reason: str | None


def scan(root: Path, settings: IndexSettings) -> list[Entry]:
    """Every file that is not ignored, in path order. No link is followed."""
    entries = {entry.path: entry for entry in _Scanner(root.resolve(), settings).entries()}
    return sorted(entries.values())


class _Folder(NamedTuple):
    """A folder to list, with the rules that it inherits."""

    path: str  # empty for the root, else ending in a slash
    git_rules: IgnoreRules = IgnoreRules()
    own_rules: IgnoreRules = IgnoreRules()
    work_tree: WorkTree | None = None
    work_tree_path: str = ""
    # An ignored folder is entered only for the sake of the tracked files in it.
    tracked_only: bool = False

    def under(self, work_tree: WorkTree) -> "_Folder":
        rules = IgnoreRules.inherited(work_tree, self.path)
        return _Folder(self.path, rules, self.own_rules, work_tree, self.path)

    def git_ignores(self, path: str) -> bool:
        return self.tracked_only or self.git_rules.ignore(path)

    def tracks(self, path: str) -> bool:
        inner = path.removeprefix(self.work_tree_path)
        return self.work_tree is not None and self.work_tree.tracks(inner)

    def is_submodule(self) -> bool:
        inner = self.path.removeprefix(self.work_tree_path)
        return self.work_tree is not None and self.work_tree.is_submodule(inner)


class _Scanner:
    def __init__(self, root: Path, settings: IndexSettings) -> None:
        self.root = root
        self.max_file_bytes = settings.max_file_bytes
        self.include = Patterns(pattern.removeprefix("./") for pattern in settings.include)
        self.exclude = Patterns(pattern.removeprefix("./") for pattern in settings.exclude)
        self.listing = read_listing(root)
        work_tree = None if self.listing else find_work_tree(root)
        # A stack, not recursion: folders can nest deeper than Python's calls.
        self.pending = [_Folder("").under(work_tree) if work_tree else _Folder("")]

    def entries(self) -> Iterator[Entry]:
        if self.listing:
            yield from (_skipped(*item) for item in self.listing.left_out.items())
        while self.pending:
            yield from self._list(self.pending.pop())

    def _list(self, folder: _Folder) -> Iterator[Entry]:
        try:
            with os.scandir(f"{self.root}/{folder.path}") as found:
                children = {child.name: child for child in found}
        except OSError as error:
            if not folder.path:
                # Taking this for an empty repository would publish the loss of all its files.
                raise InputError(f"{error.strerror}.", "Check the folder.", self.root) from None
            yield _skipped(folder.path, reasons.of_failure(error))
            return
        if reason := self._skipped_by_children(folder, children):
            yield _skipped(folder.path, reason)
            return
        folder = self._with_its_rules(folder, children)
        for name, child in children.items():
            if not file_kinds.is_litter(name) and (entry := self._visit(folder, child)):
                yield entry

    def _skipped_by_children(
        self, folder: _Folder, children: dict[str, os.DirEntry[str]]
    ) -> str | None:
        if not children:
            return reasons.SUBMODULE if folder.is_submodule() else None
        is_environment = folder.path and not file_kinds.ENVIRONMENT_MARKERS.isdisjoint(children)
        if is_environment and self.exclude.verdict(folder.path) is None:
            return reasons.DEPENDENCIES
        return None

    def _with_its_rules(self, folder: _Folder, children: dict[str, os.DirEntry[str]]) -> _Folder:
        if folder.path and ".git" in children:
            folder = folder.under(WorkTree(self.root / folder.path))
        # Every file of a commit is tracked, so in an export .gitignore has no say.
        if GIT_IGNORE in children and not self.listing:
            rules = folder.git_rules.with_file(Path(children[GIT_IGNORE]), folder.path)
            folder = folder._replace(git_rules=rules)
        if OPORA_IGNORE in children:
            rules = folder.own_rules.with_file(Path(children[OPORA_IGNORE]), folder.path)
            folder = folder._replace(own_rules=rules)
        return folder

    def _visit(self, folder: _Folder, child: os.DirEntry[str]) -> Entry | None:
        is_folder = child.is_dir(follow_symlinks=False)
        path = folder.path + child.name + ("/" if is_folder else "")
        ignored = folder.git_ignores(path)
        if ignored and not folder.tracks(path):
            return None
        excluded = self.exclude.verdict(path) if self.exclude else None
        if excluded or folder.own_rules.ignore(path):
            return _skipped(path, reasons.EXCLUDED)
        if not path.isascii() and storable(path) != path:
            return _skipped(path, reasons.UNDECODABLE_NAME)
        if not is_folder:
            return self._file_entry(path, child)
        if child.name in file_kinds.DEPENDENCY_FOLDERS and excluded is None:
            return _skipped(path, reasons.DEPENDENCIES)
        if path.count("/") > file_kinds.MAX_FOLDER_DEPTH:
            return _skipped(path, reasons.TOO_DEEP)
        self.pending.append(folder._replace(path=path, tracked_only=ignored))
        return None

    def _file_entry(self, path: str, child: os.DirEntry[str]) -> Entry:
        if child.is_symlink():
            return _skipped(path, reasons.SYMLINK)
        if self.include and not self.include.covers(path):
            return _skipped(path, reasons.NOT_INCLUDED)
        if reason := file_kinds.skipped_by_name(child.name):
            return _skipped(path, reason)
        try:
            status = child.stat(follow_symlinks=False)
        except OSError as error:
            return _skipped(path, reasons.of_failure(error))
        if not stat.S_ISREG(status.st_mode):
            return _skipped(path, reasons.SPECIAL_FILE)
        if status.st_size > self.max_file_bytes:
            return _skipped(path, reasons.TOO_LARGE)
        blob = self.listing and self.listing.blobs.get(path)
        return Entry(path, status.st_size, blob or _stamp(status), None)


def _stamp(status: os.stat_result) -> str:
    # An editor or rsync can put the mtime back, but not the ctime.
    changed_ns = status.st_ctime_ns
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{changed_ns}:{status.st_ino}"
    # Where times are whole seconds, a fresh file can change again and keep them.
    if changed_ns % _SECOND_NS == 0 and (now_ns := time.time_ns()) - changed_ns < 2 * _SECOND_NS:
        return f"{stamp}:{now_ns}"
    return stamp


def _skipped(path: str, reason: str) -> Entry:
    # The reason serves as the stamp: editing a file that stays skipped changes nothing.
    return Entry(storable(path.removesuffix("/")), 0, reason, reason)
