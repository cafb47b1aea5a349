"""What git knows about a local folder. Nothing here writes to the folder or to its .git."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opora.layers.sources.git import SUBMODULE_MODE, Git, GitError


@dataclass(frozen=True)
class WorkTree:
    """A folder under git. Paths count from the folder, and a subfolder's ends in a slash."""

    top: Path
    prefix: str = ""  # the folder's own path from the top

    @property
    def git(self) -> Git:
        return Git(self.top / ".git")

    @cached_property
    def modes(self) -> dict[str, str]:
        """The mode of each tracked file; empty when git cannot say."""
        scope = f":(top,literal){self.prefix}"
        try:
            records = list(self.git.records("ls-files", "-sz", "--full-name", "--", scope))
        except GitError:
            return {}
        return {path.removeprefix(self.prefix): fields[0] for fields, path in records}

    def tracks(self, path: str) -> bool:
        return path in self.modes or path in self._folders

    def is_submodule(self, folder: str) -> bool:
        return self.modes.get(folder.removesuffix("/")) == SUBMODULE_MODE

    def private_ignore_file(self) -> Path:
        if self.git.git_dir.is_dir():
            return self.git.git_dir / "info/exclude"
        try:
            return self.top / self.git.run("rev-parse", "--git-path", "info/exclude").rstrip("\n")
        except GitError:
            return Path(os.devnull)

    @cached_property
    def _folders(self) -> set[str]:
        folders = {path + "/" for path, mode in self.modes.items() if mode == SUBMODULE_MODE}
        for path in self.modes:
            while (path := path.rpartition("/")[0]) and path + "/" not in folders:
                folders.add(path + "/")
        return folders


def find_work_tree(folder: Path) -> WorkTree | None:
    """The repository that an absolute folder belongs to.

    Lying inside one is not enough: an archive unpacked in another project's ignored
    `downloads/` has neither that project's history nor its ignore rules.
    """
    top = next((p for p in (folder, *folder.parents) if os.path.lexists(p / ".git")), None)
    if top is None:
        return None
    if top == folder:
        return WorkTree(top)
    work_tree = WorkTree(top, folder.relative_to(top).as_posix() + "/")
    return work_tree if work_tree.modes else None
