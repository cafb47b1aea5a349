"""FIND_TESTS: the tests of a symbol or a file, or those about a subject given in words."""

from collections.abc import Sequence

import numpy as np

from opora.layers.search.words import piece_terms
from opora.queries.retrieval.names import name_parts
from opora.queries.retrieval.passages import rank_passages
from opora.queries.retrieval.ranking import Field
from opora.queries.retrieval.search import Search
from opora.queries.retrieval.subjects import (
    Place,
    Subject,
    cite_candidates,
    cite_definition,
    family_of,
    find_places,
    find_subjects,
    written_form,
)

# C5 calls a mapping reliable from this score. A test that has the name as written is as good.
RELIABLE = 0.5
_WORTH_SHOWING = 0.1
_TEST_LINES = 25
# So that the list shows which files to run, and not one file's tests alone.
_REPEAT_WEIGHT = 0.9
_MAX_SYMBOLS = 2_000


def find_tests(search: Search) -> None:
    places = find_places(search, one_file=not search.asked.symbols)
    if search.scope is not None and not places:
        return
    subjects = find_subjects(search)
    if subjects:
        _tests_of_name(search, subjects[0])
    elif places and not _is_all_tests(search, places[0]):
        symbols = search.index.symbols_in_file.of_all(places[0].files[:200]).tolist()
        stem = search.index.paths[places[0].files[0]].rpartition("/")[2].partition(".")[0]
        _cite_mapped(search, symbols, places[0].asked if places[0].is_folder else stem, False)
    elif search.concepts:
        _tests_in_words(search)
    elif places:
        _list_tests(search, places[0])


def _is_all_tests(search: Search, place: Place) -> bool:
    return bool(search.repository.files_with_role("test")[list(place.files)].all())


def _tests_of_name(search: Search, subject: Subject) -> None:
    if subject.status != "found":
        cite_candidates(search, subject)
    name, best, scoped = name_parts(subject.asked)[-1], 0.0, True
    is_distinct = subject.status == "mentioned"
    if subject.exists:
        family = family_of(search, subject)
        scoped = not search.in_scope(search.index.symbol(family[0]).file)
        symbols = [s for symbol in family for s in search.repository.graph.with_members(symbol)]
        best = _cite_mapped(search, symbols, name, scoped)
        is_distinct = (
            len(family) == len(subject.namesakes) == len(search.repository.names.find(name))
        )
    if best < RELIABLE and not search.asked.symbols:
        _tests_in_words(search)
    elif best < RELIABLE and is_distinct:
        text = written_form(subject.asked) if subject.status == "mentioned" else name
        _cite_mentioning(search, text, scoped)
    search.evidence.sort(key=lambda item: item.part == "test" and item.score < RELIABLE)
    if subject.status == "found":
        cite_definition(search, subject, lines=1)


def _cite_mapped(search: Search, symbols: Sequence[int], name: str, scoped: bool) -> float:
    """Cite the best of C5's tests for these symbols. Returns the highest score."""
    if not search.reads("C5"):
        return 0
    index = search.index
    rows = index.mappings_of.of_all(symbols[:_MAX_SYMBOLS])
    tests, scores = index.mappings.column("test"), index.mappings.column("score")
    rows = rows[scores[rows] >= _WORTH_SHOWING]
    if scoped and search.scope is not None:
        rows = rows[search.scope[index.symbols.column("file")[tests[rows]]]]
    rows = rows[np.argsort(-scores[rows], kind="stable")]
    _, firsts = np.unique(tests[rows], return_index=True)
    rows = rows[np.sort(firsts)]
    search.count("C5", "test", len(rows))
    for row in _by_file(search, rows[: 20 * search.settings.max_items].tolist(), name):
        mapping = index.mappings[row]
        _cite_test(search, "C5", mapping.test, mapping.score, mapping.reason)
    return float(scores[rows[0]]) if len(rows) else 0


def _by_file(search: Search, rows: list[int], name: str) -> list[int]:
    """The best mappings: reliable ones first, and of those the ones in a file named for it."""
    index, wanted = search.index, set(piece_terms(name))
    scores = index.mappings.column("score")[rows].tolist()
    files = index.symbols.column("file")[index.mappings.column("test")[rows]].tolist()
    weights = {}
    for file in dict.fromkeys(files):
        own = set(piece_terms(index.paths[file].rpartition("/")[2].partition(".")[0])) - {"test"}
        weights[file] = 1 + len(own & wanted) / max(len(own), 1) / 2
    merits = {}
    for row, score, file in zip(rows, scores, files, strict=True):
        merits[row] = (score < RELIABLE, -score * weights[file])
        weights[file] *= _REPEAT_WEIGHT
    return sorted(rows, key=merits.__getitem__)[: search.settings.max_items]


def _cite_test(search: Search, layer: str, test: int, score: float, reason: str) -> None:
    record = search.index.symbol(test)
    search.cite(
        "C5" if layer == "C5" else "C1",
        "test",
        record.file,
        (record.start_line, min(record.end_line, record.line + _TEST_LINES)),
        score,
        kind=record.kind,
        detail=reason,
        ranked_by=reason,
        **search.named_by(test),
    )


def _test_at(search: Search, file: int, first_line: int, last_line: int) -> int | None:
    """The first test case that overlaps these lines."""
    symbols = search.index.symbols
    inside = search.index.symbols_in_file[file]
    tests = inside[symbols.column("is_test")[inside]]
    tests = tests[symbols.column("end_line")[tests] >= first_line][:1]
    return next((t for t in tests.tolist() if symbols.column("start_line")[t] <= last_line), None)


def _cite_mentioning(search: Search, text: str, scoped: bool) -> None:
    files = search.repository.files_with_role("test")
    mentions = search.repository.mentions.find(text, search.within(files) if scoped else files)
    tests = [_test_at(search, mention.file, mention.line, mention.line) for mention in mentions]
    _cite_from_catalog(
        search, {test: RELIABLE for test in tests if test is not None}, "has the name"
    )


def _tests_in_words(search: Search) -> None:
    scores: dict[int, float] = {}
    for hit in rank_passages(search, Field("tests", code=True, documents=False)).hits:
        passage = search.index.passages[hit.passage]
        is_test = passage.symbol >= 0 and search.index.symbol(passage.symbol).is_test
        lines = passage.start_line, passage.end_line
        test = passage.symbol if is_test else _test_at(search, passage.file, *lines)
        if test is not None:
            scores.setdefault(test, hit.coverage)
    _cite_from_catalog(search, scores, "has the words asked about")


def _list_tests(search: Search, place: Place) -> None:
    symbols = search.index.symbols_in_file.of_all(place.files[:200])
    tests = symbols[search.index.symbols.column("is_test")[symbols]].tolist()
    _cite_from_catalog(search, dict.fromkeys(tests, 1), "is in the path given")


def _cite_from_catalog(search: Search, scores: dict[int, float], reason: str) -> None:
    if search.reads("C1"):
        cited = {item.symbol_id for item in search.evidence if item.score >= RELIABLE}
        search.count("C1", "test", len(scores))
        for test, score in list(scores.items())[: search.settings.max_items]:
            if search.index.symbol(test).symbol_id not in cited:
                _cite_test(search, "C1", test, score, reason)
