"""The ignore files in force in one folder."""

import os
from pathlib import Path
from typing import NamedTuple, Self

from opora.layers.sources.decoding import decode
from opora.layers.sources.patterns import Patterns
from opora.layers.sources.work_tree import WorkTree

GIT_IGNORE = ".gitignore"
OPORA_IGNORE = ".oporaignore"


class _IgnoreFile(NamedTuple):
    patterns: Patterns
    # A path from the scanned root becomes one from this file's folder by losing the folder's
    # path, or, for a file above the root, by gaining the way down to the root.
    folder: str
    way_down: str


class IgnoreRules(NamedTuple):
    files: tuple[_IgnoreFile, ...] = ()  # nearest first: it has the last word

    @classmethod
    def inherited(cls, work_tree: WorkTree, folder: str) -> Self:
        """What git applies to a work tree's folder before that folder's own .gitignore."""
        rules = cls().with_file(work_tree.private_ignore_file(), folder, work_tree.prefix)
        above, way_down = work_tree.top, work_tree.prefix
        while way_down:
            rules = rules.with_file(above / GIT_IGNORE, folder, way_down)
            step, _, way_down = way_down.partition("/")
            above /= step
        return rules

    def with_file(self, file: Path, folder: str, way_down: str = "") -> Self:
        try:
            data = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        except OSError:
            return self
        text = decode(data) or os.fsdecode(data)
        patterns = Patterns(text.split("\n"))
        if not patterns:
            return self
        return self._replace(files=(_IgnoreFile(patterns, folder, way_down), *self.files))

    def ignore(self, path: str) -> bool:
        for patterns, folder, way_down in self.files:
            verdict = patterns.verdict(way_down + path[len(folder) :])
            if verdict is not None:
                return verdict
        return False
