"""OPEN_FILE: the file's text, from the top or round the line asked for."""

import numpy as np

from opora.queries.retrieval.cite.passages import rank_passages
from opora.queries.retrieval.rank.ranking import Field
from opora.queries.retrieval.resolve.namesakes import choose_file
from opora.queries.retrieval.resolve.places import Place, find_places
from opora.queries.retrieval.resolve.subjects import find_name
from opora.queries.retrieval.search import MAX_CANDIDATES, Search

_MAX_PIECES = 3
_LINES_BEFORE = 10
_CLEAR_CHANCE = 0.6
_MAX_GUESSES = 4
_MAX_LISTED_FILES = 500


def open_file(search: Search) -> None:
    places = find_places(search, one_file=True)
    if not search.route.path_scope:
        places = _named_without_path(search)
    if not search.reads("C0"):
        return
    for place in _files_before_folders(search, places):
        if place.status == "found" and not place.is_folder:
            line = _line_asked(search, place.files[0]) if place is places[0] else None
            cite_file(search, place.files[0], line, _MAX_PIECES if len(places) == 1 else 1)
        else:
            cite_file_list(search, place)


def _line_asked(search: Search, file: int) -> int | None:
    """The line given, or else where the file defines or first has the name given."""
    if search.asked.line is not None or not search.asked.symbols:
        return search.asked.line
    name, repository = search.asked.symbols[0], search.repository
    records = map(search.index.symbol, repository.names.find(name))
    lines = [record.start_line for record in records if record.file == file]
    if not lines and search.scope is not None:
        lines = [m.line for m in repository.mentions.find(name, search.scope, 1) if m.file == file]
    return min(lines, default=None)


def _files_before_folders(search: Search, places: list[Place]) -> list[Place]:
    return [place for place in places if not place.is_folder] or places


def _named_without_path(search: Search) -> list[Place]:
    """ "Open the sessions module", "open the readme", "open the file with Cart"."""
    asked, index = search.asked, search.index
    words = [(term.word, *term.alternatives) for term in search.terms if term.distinctive]
    if not any(c.is_absent for c in search.concepts if c.distinctive) or len(words) == 1:
        for word in (spelling for spellings in words for spelling in spellings):
            match = search.repository.paths.find(word)
            if match.files and not match.folders:
                files, note = choose_file(search, match.files)
                place = Place(word, "found" if len(files) == 1 else "ambiguous", files)
                paths = [index.paths[file] for file in files]
                search.record_target(word, "path", place.status, paths, note=note)
                return [place]
    for name in asked.symbols[:1] or asked.possible_symbols[:1]:
        subject = find_name(search, name)
        files = tuple(dict.fromkeys(index.symbol(symbol).file for symbol in subject.symbols))
        return [Place(name, subject.status, files)] if subject.exists else []
    return _best_in_words(search) if words else []


def _best_in_words(search: Search) -> list[Place]:
    """The file that a subject in words points at far more than at any other."""
    ranking, _ = rank_passages(search, Field("no_tests", code=True, documents=False))
    if ranking is None:
        return []
    chances = np.bincount(ranking.files, ranking.chances)
    likeliest = np.argsort(-chances, kind="stable")[:_MAX_GUESSES]
    is_clear = chances[likeliest[0]] >= _CLEAR_CHANCE
    files = likeliest[: 1 if is_clear else np.count_nonzero(chances)].tolist()
    subject = " ".join(term.word for term in search.terms if term.distinctive)
    place = Place(subject, "found" if is_clear else "ambiguous", files)
    paths = [search.index.paths[file] for file in files]
    search.record_target(subject, "path", place.status, paths)
    return [place]


def cite_file(search: Search, file: int, line: int | None, pieces: int) -> None:
    record, index = search.index.file(file), search.index
    module = index.symbols_in_file[file][:1].tolist()
    is_module = bool(module) and index.symbol(module[0]).kind == "module"
    search.count("C0", "file", -(-record.line_count // search.settings.max_lines))
    start = max(min(line or 1, record.line_count) - _LINES_BEFORE, 1)
    for _ in range(pieces):
        item = search.cite(
            "C0",
            "file",
            file,
            (start, record.line_count),
            1,
            title=record.path,
            kind=record.language,
            detail=index.symbol(module[0]).summary if is_module else "",
            ranked_by="the path asked for",
        )
        start = item.end_line + 1 if item else start + 1


def cite_file_list(search: Search, place: Place) -> None:
    """The candidates for an ambiguous path, or a folder's files, the shallowest first."""
    paths = search.index.paths
    search.count("C0", "candidate", len(place.files))
    shallowest = sorted(place.files[:_MAX_LISTED_FILES], key=lambda file: paths[file].count("/"))
    why = "in the folder" if place.is_folder else "has this name"
    for file in shallowest[:MAX_CANDIDATES]:
        search.cite(
            "C0", "candidate", file, (1, 3), 0.5, title=paths[file], kind="file", ranked_by=why
        )
