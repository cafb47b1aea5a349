"""Chooses among files or definitions of one name, where a person would know which is meant."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from opora.queries.retrieval.lookup.graph import VALUE_KINDS
from opora.queries.retrieval.lookup.titles import title_terms
from opora.queries.retrieval.repository import Repository
from opora.queries.retrieval.search import Search

Candidates = tuple[int, ...]
# Takes the candidates and returns those that it would rather have; none if it has no opinion.
Preference = Callable[[Search, Candidates], Candidates]

# Only so many namesakes are compared with the question's words.
_MAX_COMPARED = 60
# The lead in those words that settles it, as a share of what a unique word is worth.
_CLEAR_LEAD = 0.15


class Choice(NamedTuple):
    chosen: Candidates  # one, if the choice is made
    note: str  # the preferences that narrowed it


def choose_file(search: Search, files: Candidates) -> Choice:
    return _narrow(search, files, FILE_PREFERENCES)


def choose_symbol(search: Search, symbols: Candidates) -> Choice:
    return _narrow(search, symbols, SYMBOL_PREFERENCES)


def _narrow(search: Search, candidates: Candidates, preferences: dict[str, Preference]) -> Choice:
    notes = []
    for note, prefer in preferences.items():
        if len(candidates) < 2:
            break
        kept = prefer(search, candidates) or candidates
        if len(kept) < len(candidates):
            notes.append(note)
        candidates = kept
    return Choice(candidates, "; ".join(notes))


def _best(candidates: Candidates, merit: Callable[[int], float]) -> Candidates:
    merits = [merit(candidate) for candidate in candidates]
    most = max(merits)
    return tuple(found for found, own in zip(candidates, merits, strict=True) if own == most)


def _remembered(prefer: Callable[[Repository, Candidates], Candidates]) -> Preference:
    """For a preference that does not look at the question: common names are asked about often."""
    return lambda search, candidates: search.repository.remember(prefer, candidates)


# What the question says.


def _in_scope(search: Search, symbols: Candidates) -> Candidates:
    if search.scope is None:
        return ()
    return tuple(s for s in symbols if search.scope[search.repository.graph.file_of(s)])


def _at_line(search: Search, symbols: Candidates) -> Candidates:
    """The nearest to the line: a traceback may come from another version of the file."""
    if (line := search.asked.line) is None or search.scope is None:
        return ()

    def nearness(symbol: int) -> int:
        record = search.index.symbol(symbol)
        return -max(record.start_line - line, line - record.end_line, 0)

    return _best(symbols, nearness)


def _in_named_owner(search: Search, symbols: Candidates) -> Candidates:
    names, graph = search.repository.names, search.repository.graph
    own_name = graph.name_of(symbols[0]).lower()
    for name in (*search.asked.symbols, *search.asked.possible_symbols):
        owners = names.find(name)[:_MAX_COMPARED] if name.lower() != own_name else ()
        holders = [holder for owner in owners for holder in graph.lineage(owner, "inherits")]
        parents = {graph.parent_of(symbol) for symbol in symbols} if holders else set()
        if (holder := next((h for h in holders if h in parents), None)) is not None:
            return tuple(symbol for symbol in symbols if graph.parent_of(symbol) == holder)
    return ()


def _files_in_words(search: Search, files: Candidates) -> Candidates:
    """ "The schema of the tutorial" names a folder, though not as a path."""
    words = {form[0] for concept in search.context for form in concept.forms if len(form) == 1}
    if not words:
        return ()
    return _best(files, lambda file: len(words & _place_terms(search.index.file(file).path)))


def _symbols_in_words(search: Search, symbols: Candidates) -> Candidates:
    if not search.context:
        return ()
    files = list(map(search.repository.graph.file_of, symbols))
    kept = set(_files_in_words(search, tuple(set(files))))
    return tuple(symbol for symbol, file in zip(symbols, files, strict=True) if file in kept)


@lru_cache(1 << 14)
def _place_terms(path: str) -> frozenset[str]:
    return title_terms(path.rpartition(".")[0] or path) - {"test"}


def _fitting_the_words(search: Search, symbols: Candidates) -> Candidates:
    if len(symbols) > _MAX_COMPARED or not any(c.distinctive for c in search.context):
        return ()
    fits = search.repository.ranker.fit(search.context, symbols)
    best = max(fits)
    # A smaller lead is the luck of a longer body.
    least = best - max(_CLEAR_LEAD * search.repository.lexicon.highest_rarity, best / 10)
    ordered = sorted(zip(symbols, fits, strict=True), key=lambda pair: -pair[1])
    return tuple(symbol for symbol, fit in ordered if fit >= least)


# Where the person is.


def _in_current_file(search: Search, symbols: Candidates) -> Candidates:
    if search.current_file is None:
        return ()
    return tuple(s for s in symbols if search.repository.graph.file_of(s) == search.current_file)


def _used_by_current_file(search: Search, symbols: Candidates) -> Candidates:
    if search.current_file is None:
        return ()
    files, uses = search.index.relations.column("file"), search.index.relations_to
    return tuple(s for s in symbols if search.current_file in files[uses[s]])


def _beside_current_file(search: Search, files: Candidates) -> Candidates:
    if search.current_file is None:
        return ()
    paths = search.index.paths
    folder = paths[search.current_file].rpartition("/")[0]
    return tuple(file for file in files if paths[file].rpartition("/")[0] == folder)


# What the candidates are.

_ROLE_MERITS = {"generated": -3, "test": -2, "example": -1}


def _own_files(repository: Repository, files: Candidates) -> Candidates:
    return _best(files, lambda file: _ROLE_MERITS.get(repository.index.file(file).role, 0))


def _own_symbols(repository: Repository, symbols: Candidates) -> Candidates:
    return _best(symbols, lambda symbol: _ROLE_MERITS.get(repository.graph.role_of(symbol), 0))


def _most_substantial(repository: Repository, symbols: Candidates) -> Candidates:
    among, graph = set(symbols), repository.graph

    def is_constructor(symbol: int) -> bool:
        """Or any other member that is named after its own class."""
        return graph.parent_of(symbol) in among and graph.is_member(symbol)

    def substance(symbol: int) -> int:
        kind = graph.kind_of(symbol)
        if graph.is_local(symbol) or is_constructor(symbol):
            return 0
        return 1 if kind in VALUE_KINDS else 2 if kind == "module" else 3

    return _best(symbols, substance)


def _one_overload(repository: Repository, symbols: Candidates) -> Candidates:
    """One for each qualified name in a file: the longest, as stubs and setters are short."""
    kept: dict[tuple[int, str], tuple[int, int]] = {}
    for symbol in symbols:
        record = repository.index.symbol(symbol)
        key, length = (record.file, record.qualified_name), record.end_line - record.line
        kept[key] = max(kept.get(key, (0, 0)), (length, symbol))
    return tuple(symbol for _, symbol in kept.values())


def _bases(repository: Repository, symbols: Candidates) -> Candidates:
    among, lineage = set(symbols), repository.graph.lineage
    return tuple(
        s
        for s in symbols
        if among.isdisjoint(lineage(s, "overrides")[1:] + lineage(s, "inherits")[1:])
    )


def _free_function(repository: Repository, symbols: Candidates) -> Candidates:
    """A bare name means the one free function or class, unless methods are used more than it."""
    free = tuple(symbol for symbol in symbols if not repository.graph.is_member(symbol))
    uses = repository.index.relations_to.count
    return free if len(free) == 1 and 2 * uses(free[0]) > sum(map(uses, symbols)) else ()


def _wrapped(repository: Repository, symbols: Candidates) -> Candidates:
    """Not the free functions that call a namesake, as commands do: they only hand the work on."""
    among, graph = set(symbols), repository.graph
    return tuple(
        s
        for s in symbols
        if graph.is_member(s) or among.intersection(graph.targets(s, "calls")) <= {s}
    )


FILE_PREFERENCES: dict[str, Preference] = {
    "in a folder that the question names": _files_in_words,
    "beside the current file": _beside_current_file,
    "source before examples and tests": _remembered(_own_files),
}
SYMBOL_PREFERENCES: dict[str, Preference] = {
    "in the path given": _in_scope,
    "at the line given": _at_line,
    "in the class named": _in_named_owner,
    "in the current file": _in_current_file,
    "in a file that the question names": _symbols_in_words,
    "source before examples and tests": _remembered(_own_symbols),
    "a definition before a variable": _remembered(_most_substantial),
    "the fullest of its overloads": _remembered(_one_overload),
    "the base of its overrides": _remembered(_bases),
    "the best match for the question's other words": _fitting_the_words,
    "used by the current file": _used_by_current_file,
    "the most used, and not a method": _remembered(_free_function),
    "not a function that calls its namesake": _remembered(_wrapped),
}
