"""FIND_TESTS: the tests of a symbol or a file, or those about a subject given in words."""

from collections.abc import Sequence

import numpy as np

from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.core.words import piece_terms
from opora.queries.contracts.routing import Layer
from opora.queries.retrieval.cite.passages import described_symbols, rank_passages
from opora.queries.retrieval.lookup.names import name_parts
from opora.queries.retrieval.rank.coverage import coverage_of, to_cover
from opora.queries.retrieval.rank.ranking import Field
from opora.queries.retrieval.resolve.places import Place, find_places
from opora.queries.retrieval.resolve.subjects import (
    Subject,
    cite_candidates,
    cite_definition,
    family_of,
    find_subjects,
    written_form,
)
from opora.queries.retrieval.search import Search

_WORTH_SHOWING = 0.1
_WELL_COVERED = 0.8
_TEST_LINES = 25
# So that the list shows which files to run, and not one file's tests alone.
_REPEAT_WEIGHT = 0.9
_MAX_SYMBOLS = 2_000
_MAX_FILES = 200
_TEST_FILES = ("test_{}", "{}_test", "{}.test", "{}.spec", "{}Test", "{}_spec")


def find_tests(search: Search) -> None:
    places = find_places(search, one_file=not search.asked.symbols)
    if search.scope is not None and not places:
        return
    subjects = find_subjects(search)
    if subjects:
        _tests_of_name(search, subjects[0])
    elif places and not _is_all_tests(search, places[0]):
        _tests_of_place(search, places[0])
    elif search.concepts:
        _tests_in_words(search)
        _tests_of_described(search)
    elif places:
        tests = _tests_in(search, places[0].files)
        _cite_from_catalog(search, dict.fromkeys(tests, 1), "is in the path given")


def _is_all_tests(search: Search, place: Place) -> bool:
    return bool(search.repository.files_with_role("test")[list(place.files)].all())


def _tests_of_place(search: Search, place: Place) -> None:
    index = search.index
    symbols = index.symbols_in_file.of_all(place.files[:_MAX_FILES]).tolist()
    name = place.asked if place.is_folder else _stem(index.paths[place.files[0]])
    if cite_mapped_tests(search, symbols, name, scoped=False) < RELIABLE and not place.is_folder:
        # Tests that drive the code from outside leave no calls to follow, but bear its name.
        namesakes = [search.repository.paths.find(form.format(name)).files for form in _TEST_FILES]
        tests = _tests_in(search, [file for files in namesakes for file in files])
        _cite_from_catalog(search, dict.fromkeys(tests, RELIABLE), "is in a file named after it")
        search.evidence.sort(key=lambda item: item.score < RELIABLE)


def _stem(path: str) -> str:
    return path.rpartition("/")[2].partition(".")[0]


def _tests_of_name(search: Search, subject: Subject) -> None:
    if subject.status != "found":
        cite_candidates(search, subject)
    family = family_of(search, subject) if subject.exists else ()
    # A path around the definition says where that is. Any other says where to look for tests.
    scoped = not (family and search.in_scope(search.index.symbol(family[0]).file))
    symbols = [s for symbol in family for s in search.repository.graph.with_members(symbol)]
    if cite_mapped_tests(search, symbols, name_parts(subject.asked)[-1], scoped) < RELIABLE:
        if not search.asked.symbols and subject.exists:
            _tests_in_words(search)
        elif text := _unmistakable_form(search, subject, family):
            _cite_mentioning(search, text, scoped)
    search.evidence.sort(key=lambda item: item.part == "test" and item.score < RELIABLE)
    if subject.status == "found":
        cite_definition(search, subject, lines=1)


def _unmistakable_form(search: Search, subject: Subject, family: Sequence[int]) -> str | None:
    """A way to write the name that can mean nothing else in the repository."""
    *qualifiers, name = name_parts(subject.asked)
    if family and len(family) == len(search.repository.names.find(name)):
        return name
    if subject.status == "mentioned" or (subject.status == "found" and qualifiers):
        return written_form(subject.asked)
    return None


def cite_mapped_tests(search: Search, symbols: Sequence[int], name: str, scoped: bool) -> float:
    """Cite the best of C5's tests for these symbols. Returns the highest score."""
    if not search.reads("C5"):
        return 0
    index = search.index
    if not len(rows := index.mappings_of.of_all(symbols[:_MAX_SYMBOLS])):
        return 0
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
        own = set(piece_terms(_stem(index.paths[file]))) - {"test"}
        weights[file] = 1 + len(own & wanted) / max(len(own), 1) / 2
    merits = {}
    for row, score, file in zip(rows, scores, files, strict=True):
        merits[row] = (score < RELIABLE, -score * weights[file])
        weights[file] *= _REPEAT_WEIGHT
    return sorted(rows, key=merits.__getitem__)[: search.settings.max_items]


def _cite_test(search: Search, layer: Layer, test: int, score: float, reason: str) -> None:
    record = search.index.symbol(test)
    search.cite(
        layer,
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
    _, hits = rank_passages(search, Field("tests", code=True, documents=False))
    passages, wanted = [hit.passage for hit in hits], to_cover(search.concepts)
    credits = search.repository.ranker.credits(wanted, np.array(passages, np.int32))
    for passage, share in zip(passages, coverage_of(wanted, credits).tolist(), strict=True):
        if (test := _test_of_passage(search, passage)) is not None:
            scores.setdefault(test, share)
    _cite_from_catalog(search, scores, "has the words asked about")
    # Shared fixtures and test data may have the words, but only a test can vouch for them.
    if search.coverage and search.coverage.share > (best := max(scores.values(), default=0)):
        search.coverage = search.coverage._replace(share=best)


def _test_of_passage(search: Search, passage: int) -> int | None:
    """Its test case; or, among test cases, the class or mixin that sets some of them up."""
    record, index = search.index.passage(passage), search.index
    holder = index.symbol(record.symbol) if record.symbol >= 0 else None
    if holder and holder.is_test:
        return record.symbol
    test = _test_at(search, record.file, record.start_line, record.end_line)
    if test is None and holder and "test" in piece_terms(holder.name) and holder.kind != "module":
        return record.symbol if _tests_in(search, [record.file]) else None
    return test


def _tests_of_described(search: Search) -> None:
    """The code may have the words where its tests do not, as when its comments are in Russian."""
    own = search.coverage
    if not search.covers(_WELL_COVERED):
        symbols = described_symbols(search)[:1]
        if symbols and search.covers(_WELL_COVERED):
            earlier, search.evidence = search.evidence, []
            best = cite_mapped_tests(
                search, symbols, search.index.symbol(symbols[0]).name, scoped=False
            )
            if best >= RELIABLE:
                return
            search.evidence = earlier
    search.coverage = own


def _tests_in(search: Search, files: Sequence[int]) -> list[int]:
    symbols = search.index.symbols_in_file.of_all(files[:_MAX_FILES])
    return list(symbols[search.index.symbols.column("is_test")[symbols]].tolist())


def _cite_from_catalog(search: Search, scores: dict[int, float], reason: str) -> None:
    """A test that C5 has already given stays one item, with the better of its two scores."""
    if not search.reads("C1"):
        return
    cited = {item.symbol_id: item for item in search.evidence if item.part == "test"}
    ids = {test: search.index.symbol(test).symbol_id for test in scores}
    search.count("C1", "test", sum(own not in cited for own in ids.values()))
    for test, score in list(scores.items())[: search.settings.max_items]:
        if earlier := cited.get(ids[test]):
            if earlier.score >= min(score, RELIABLE):
                continue
            search.evidence.remove(earlier)
        _cite_test(search, "C1", test, score, reason)
