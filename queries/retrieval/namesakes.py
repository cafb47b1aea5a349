"""Chooses among files or definitions of one name, where a person would know which is meant."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from opora.layers.search.words import piece_terms, whole_terms
from opora.queries.retrieval.graph import VALUE_KINDS
from opora.queries.retrieval.search import Search

# Each preference takes the candidates, and returns those that it would rather have.
Preference = Callable[[Search, list[int]], list[int]]
# Only so many namesakes are compared with each other: more than that stay ambiguous anyway.
_MAX_COMPARED = 200
_CLEAR_LEAD = 0.15


class Choice(NamedTuple):
    chosen: list[int]  # one, if the choice is made
    note: str  # the preferences that narrowed it


def choose_file(search: Search, files: Sequence[int]) -> Choice:
    preferences: dict[str, Preference] = {
        "named in the question": _files_in_words,
        "nearest to the current file": _files_nearby,
        "source before tests and examples": _files_by_role,
    }
    return _narrow(search, list(files), preferences)


def choose_symbol(search: Search, symbols: Sequence[int]) -> Choice:
    preferences: dict[str, Preference] = {
        "in the path given": _in_scope,
        "at the line given": _at_line,
        "in the class named": _in_named_owner,
        "in the current file": _in_current_file,
        "named in the question": _by_file(_files_in_words),
        "source before tests and examples": _by_file(_files_by_role),
        "a definition before a variable": _most_substantial,
        "the last of its overloads": _last_overloads,
        "the base of its overrides": _bases,
        "the best match for the question's other words": _fitting_the_words,
        "used by the current file": _used_by_current_file,
        "the most used, and not a method": _free_function,
    }
    return _narrow(search, list(symbols), preferences)


def _narrow(search: Search, candidates: list[int], preferences: dict[str, Preference]) -> Choice:
    notes = []
    for note, prefer in preferences.items():
        if len(candidates) > 1 and (kept := prefer(search, candidates)):
            notes += [note] * (len(kept) < len(candidates))
            candidates = kept
    return Choice(candidates, "; ".join(notes))


def _best(candidates: list[int], merit: Callable[[int], float]) -> list[int]:
    merits = [merit(candidate) for candidate in candidates]
    most = max(merits)
    return [candidate for candidate, own in zip(candidates, merits, strict=True) if own == most]


def _by_file(prefer: Preference) -> Preference:
    def preference(search: Search, symbols: list[int]) -> list[int]:
        files = search.index.symbols.column("file")[symbols].tolist()
        kept = set(prefer(search, list(dict.fromkeys(files))))
        return [symbol for symbol, file in zip(symbols, files, strict=True) if file in kept]

    return preference


def context_terms(search: Search) -> set[str]:
    """The terms of the question's words, other than the names and paths that it asks about."""
    asked = search.asked
    names = {name.lower() for name in (*asked.symbols, *search.route.path_scope)}
    names.update(name.lower() for name in asked.possible_symbols[: not asked.symbols])
    return {
        term
        for word in asked.terms
        if word.word.lower() not in names
        for spelling in (word.word, *word.alternatives)
        for term in _whole_terms(spelling)
    }


@lru_cache(1 << 14)
def _whole_terms(text: str) -> tuple[str, ...]:
    return tuple(whole_terms(text))


@lru_cache(1 << 14)
def _place_terms(path: str) -> frozenset[str]:
    place = path.rpartition(".")[0] or path
    return frozenset(whole_terms(place) + piece_terms(place)) - {"test"}


def _files_in_words(search: Search, files: list[int]) -> list[int]:
    words = context_terms(search)
    if not words:
        return files
    return _best(files, lambda file: len(words & _place_terms(search.index.file(file).path)))


def _files_nearby(search: Search, files: list[int]) -> list[int]:
    if search.current_file is None:
        return files
    folder = search.index.file(search.current_file).path.rpartition("/")[0]
    return [file for file in files if search.index.file(file).path.rpartition("/")[0] == folder]


def _files_by_role(search: Search, files: list[int]) -> list[int]:
    wants_tests = search.asked.tests == "prefer" and search.route.sub_intent != "FIND_TESTS"
    merits = {"generated": 0, "test": 4 if wants_tests else 1, "example": 2}
    return _best(files, lambda file: merits.get(search.index.file(file).role, 3))


def _in_scope(search: Search, symbols: list[int]) -> list[int]:
    if search.scope is None:
        return symbols
    inside = search.scope[search.index.symbols.column("file")[symbols]].tolist()
    return [symbol for symbol, is_inside in zip(symbols, inside, strict=True) if is_inside]


def _at_line(search: Search, symbols: list[int]) -> list[int]:
    """The nearest to the line: a traceback may come from another version of the file."""
    if (line := search.asked.line) is None or search.scope is None:
        return symbols

    def nearness(symbol: int) -> int:
        record = search.index.symbol(symbol)
        return -max(record.start_line - line, line - record.end_line, 0)

    return _best(symbols, nearness)


def _in_named_owner(search: Search, symbols: list[int]) -> list[int]:
    names, graph = search.repository.names, search.repository.graph
    capitalised = [term.word for term in search.asked.terms if term.word[:1].isupper()]
    parents = search.index.symbols.column("parent")[symbols].tolist()
    for name in (*search.asked.symbols, *search.asked.possible_symbols, *capitalised):
        for owner in names.find(name)[:_MAX_COMPARED]:
            for holder in graph.lineage(owner, "inherits"):
                if holder in parents and owner not in symbols:
                    return [
                        s for s, parent in zip(symbols, parents, strict=True) if parent == holder
                    ]
    return symbols


def _in_current_file(search: Search, symbols: list[int]) -> list[int]:
    if search.current_file is None:
        return symbols
    return [s for s in symbols if search.index.symbol(s).file == search.current_file]


def _most_substantial(search: Search, symbols: list[int]) -> list[int]:
    def substance(symbol: int) -> int:
        kind = search.index.symbol(symbol).kind
        if search.repository.graph.is_local(symbol):
            return 0
        return 1 if kind in VALUE_KINDS else 2 if kind == "module" else 3

    return _best(symbols, substance)


def _last_overloads(search: Search, symbols: list[int]) -> list[int]:
    """One for each qualified name in a file: the longest, as stubs and setters are short."""
    kept: dict[tuple[int, str], tuple[int, int]] = {}
    for symbol in symbols:
        record = search.index.symbol(symbol)
        key, length = (record.file, record.qualified_name), record.end_line - record.line
        kept[key] = max(kept.get(key, (0, 0)), (length, symbol))
    return [symbol for _, symbol in kept.values()]


def _bases(search: Search, symbols: list[int]) -> list[int]:
    among, graph = set(symbols), search.repository.graph
    return [s for s in symbols if among.isdisjoint(graph.lineage(s, "overrides")[1:])]


def _fitting_the_words(search: Search, symbols: list[int]) -> list[int]:
    if not any(concept.distinctive for concept in search.context):
        return symbols
    fits = search.repository.ranker.fit(search.context, symbols[:_MAX_COMPARED])
    best = max(fits)
    # The lead must be worth a telling word, or it is the luck of a longer body.
    least = best - max(_CLEAR_LEAD * search.repository.lexicon.highest_rarity, best / 10)
    close = [(-fit, symbol) for symbol, fit in zip(symbols, fits, strict=False) if fit >= least]
    return [symbol for _, symbol in sorted(close)]


def _used_by_current_file(search: Search, symbols: list[int]) -> list[int]:
    if search.current_file is None:
        return symbols
    index = search.index
    files = index.relations.column("file")
    return [s for s in symbols if search.current_file in files[index.relations_to[s]]]


def _free_function(search: Search, symbols: list[int]) -> list[int]:
    """A bare name means the one free function or class, unless methods are used more than it."""
    index = search.index
    free = [
        s for s in symbols if (p := index.symbol(s).parent) < 0 or index.symbol(p).kind == "module"
    ]
    if len(free) != 1:
        return symbols
    uses = index.relations_to.count
    return free if 2 * uses(free[0]) > sum(map(uses, symbols)) else symbols
