"""Where each snapshot's search index lives, and for how long."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from opora.layers.core.seals import is_whole, load, save
from opora.layers.core.versions import installation, version_of
from opora.layers.core.workspace import BusyError, Workspace, delete_all_but

# A file in an index's folder, naming the folders beside it that hold its segments.
SEGMENTS = "segments"
_SEARCHING = "searching"


def search_folder(workspace: Workspace, repo: str, snapshot_id: str) -> Path:
    return workspace.search_indexes(repo) / f"{snapshot_id}-{search_version(workspace)}"


@cache
def search_version(workspace: Workspace) -> str:
    """Every command needs it, so it is kept until the installation changes."""
    file = workspace.folder / "search-version"
    known_for, version = load(file, tuple[str, str]) or ("", "")
    if known_for != installation():
        version = version_of("opora.layers.search.building", libraries=["pystemmer"])
        with suppress(OSError):
            save(file, (installation(), version))
    return version


def is_ready(folder: Path) -> bool:
    return is_whole(folder) and all(is_whole(folder.parent / name) for name in _segments(folder))


def _segments(folder: Path) -> list[str]:
    return load(folder / SEGMENTS, list[str]) or []


def ready_search_folder(workspace: Workspace, repo: str, snapshot_id: str) -> Path:
    """The folder, rebuilt first from the warehouse if it is missing or damaged."""
    folder = search_folder(workspace, repo, snapshot_id)
    if not is_ready(folder):
        from opora.layers.build.search_indexes import restore_search_index

        restore_search_index(workspace, snapshot_id, folder)
    return folder


@contextmanager
def searching(workspace: Workspace) -> Iterator[None]:
    """Keep every search index in place meanwhile."""
    with workspace.lock(_SEARCHING, shared=True):
        yield


def keep_search_indexes(workspace: Workspace, repo: str, snapshot_ids: list[str]) -> None:
    """Drop the repository's others, unless a replay is under way. Any can be rebuilt."""
    folders = [search_folder(workspace, repo, snapshot_id) for snapshot_id in snapshot_ids]
    keep = {name for folder in folders for name in (folder.name, *_segments(folder))}
    with suppress(BusyError), workspace.lock(_SEARCHING, wait=False):
        delete_all_but(workspace.search_indexes(repo), keep)
