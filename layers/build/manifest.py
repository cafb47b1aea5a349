"""A repository's latest build: which files it saw, and which staged folders hold their rows.

Staged folders are immutable and named by their inputs. So the next build shares the unchanged
ones, a retried task does no harm, and an interrupted build leaves the one before it whole.
"""

from pathlib import Path

import msgspec
from msgspec.structs import replace

from opora.layers.build.registry import Versions
from opora.layers.core import seals
from opora.layers.core.faults import Faults
from opora.layers.core.workspace import delete_all_but

LATEST = "latest.build"
NEXT = "next.build"
# In place of a stamp, for a file that a fault struck: the next build reads it again.
FAILED = "failed"


class FileState(msgspec.Struct, array_like=True, frozen=True, gc=False):
    stamp: str
    content_id: str
    language: str | None  # that it was parsed as


class Shard(msgspec.Struct, frozen=True):
    """The files from `first_path` up to the next shard's. A blank folder is yet to be made."""

    first_path: str
    files: dict[str, FileState]
    extracted: str = ""
    linked: str = ""
    link_faults: Faults = {}


class Subproject(msgspec.Struct, frozen=True):
    """The files inside some folders, or else those outside them. By default, all."""

    folders: tuple[str, ...] = ()  # each with its closing slash
    is_inside: bool = False

    def has(self, path: str) -> bool:
        return path.startswith(self.folders) == self.is_inside


class Derived(msgspec.Struct, frozen=True):
    """One layer's rows for one subproject."""

    layer: str
    subproject: Subproject
    folder: str
    faults: Faults = {}


class Predecessor(msgspec.Struct, frozen=True):
    """The build before, whose snapshot and search index the next can start from."""

    snapshot_id: str
    input_folders: list[str]
    files_folder: str


class Build(msgspec.Struct, frozen=True):
    repo: str
    installation: str  # a digest of the code and settings for which `versions` were worked out
    versions: Versions
    coverage_id: str
    shards: list[Shard] = []
    content_id: str = ""  # of all the files
    large_folders: list[str] = []  # see subprojects.py
    reach: dict[str, list[str]] = {}  # remembered by subprojects.py
    derived: list[Derived] = []
    # These come last, since a fault in any step shows in `files` and in the id.
    files_folder: str = ""
    snapshot_id: str = ""

    def files(self) -> dict[str, FileState]:
        return {path: state for shard in self.shards for path, state in shard.files.items()}

    def faults(self) -> Faults:
        """Those of linking and deriving, with only the first for each file."""
        steps = [*(shard.link_faults for shard in self.shards), *(d.faults for d in self.derived)]
        return {path: reason for faults in reversed(steps) for path, reason in faults.items()}

    def failed_paths(self) -> set[str]:
        unread = (p for s in self.shards for p, state in s.files.items() if state.stamp == FAILED)
        return {*unread, *self.faults()}

    def input_folders(self) -> list[str]:
        """The staged folders that layers may read: all but that of the finished `files`."""
        by_shard = [name for shard in self.shards for name in (shard.extracted, shard.linked)]
        return [name for name in (*by_shard, *(each.folder for each in self.derived)) if name]

    def staged_folders(self) -> list[str]:
        return [*self.input_folders(), *filter(None, [self.files_folder])]


def read_build(file: Path) -> Build:
    if build := seals.load(file, Build):
        return build
    raise seals.DamagedError("missing or damaged", "Run this again.", where=file)


def without_damage(build: Build, folder: Path) -> Build:
    """The build as far as its folders are whole: the same object, if all are."""
    lost = {name for name in build.staged_folders() if not seals.is_whole(folder / name)}
    if not lost:
        return build
    shards = [
        replace(
            shard,
            extracted="" if shard.extracted in lost else shard.extracted,
            linked="" if shard.linked in lost else shard.linked,
        )
        for shard in build.shards
    ]
    # Without the rows that they were derived from, nothing can tell whether those have changed.
    return replace(build, shards=shards, derived=[], files_folder="", snapshot_id="")


def keep_only(folder: Path, build: Build) -> None:
    """Clear what builds before the latest left, or interrupted ones."""
    delete_all_but(folder, {LATEST, facts_folder_name(build.versions), *build.staged_folders()})


def facts_folder_name(versions: Versions) -> str:
    return f"facts-{versions.facts}"


def forget_old_facts(folder: Path) -> None:
    """Drop the parsed facts of file versions that the latest build does not have."""
    if build := seals.load(folder / LATEST, Build):
        in_use = {state.content_id for state in build.files().values()}
        delete_all_but(folder / facts_folder_name(build.versions), in_use)
