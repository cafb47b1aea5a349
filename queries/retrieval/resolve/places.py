"""Resolves the files and folders that a question names, and records a target for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opora.queries.contracts.evidence import TargetStatus
from opora.queries.retrieval.lookup.paths import PathMatch
from opora.queries.retrieval.resolve.namesakes import choose_file
from opora.queries.retrieval.search import MAX_CANDIDATES, Search

# Whichever of these is asked for, the project's own name for the file will do.
_CHANGELOG_NAMES = ("changelog", "changes", "history")


class Place(NamedTuple):
    asked: str
    status: TargetStatus
    files: Sequence[int] = ()
    is_folder: bool = False


def find_places(search: Search, *, one_file: bool = False) -> list[Place]:
    """Resolve the path scope, and confine the search to it.

    With `one_file`, each path should name a single file and is ambiguous if it does not.
    """
    places = [_find_place(search, path, one_file) for path in search.route.path_scope]
    if places:
        search.reads("C0")
    present = [place for place in places if place.status in ("found", "ambiguous")]
    # A traceback passes through other people's files too.
    for place in present if present and search.asked.line is not None else places:
        _record_place(search, place, essential=not present or place is present[0])
    if present or any(place.status != "mentioned" for place in places):
        search.scope = np.zeros(len(search.index.paths), dtype=bool)
        for place in present:
            search.scope[list(place.files)] = True
    return present


def _find_place(search: Search, path: str, one_file: bool) -> Place:
    match = search.repository.paths.find(path)
    if not match.files and path.lower() in _CHANGELOG_NAMES:
        changelogs = np.flatnonzero(search.repository.files_with_role("changelog")).tolist()
        at_root = tuple(file for file in changelogs if "/" not in search.index.paths[file])
        match = PathMatch(at_root) if at_root else match
    if match.folders:
        return Place(path, "found", match.files, is_folder=True)
    if match.files:
        files = choose_file(search, match.files).chosen if one_file else match.files
        return Place(path, "ambiguous" if one_file and len(files) > 1 else "found", files)
    # Documents speak of files that their readers will have, such as a settings file.
    if not one_file and search.repository.mentions.find(path, limit=1):
        return Place(path, "mentioned")
    return Place(path, "misspelt" if match.suggestions else "absent", match.suggestions)


def _record_place(search: Search, place: Place, essential: bool) -> None:
    records = [search.index.file(file) for file in place.files[:MAX_CANDIDATES]]
    folders = search.repository.paths.find(place.asked).folders
    is_unread = place.status == "found" and not folders and records[0].is_skipped
    matches = folders or [record.path for record in records]
    note = records[0].reason if is_unread else ""
    search.record_target(place.asked, "path", place.status, matches, note=note, essential=essential)
