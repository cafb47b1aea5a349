"""EXPLAIN: a definition or a file, with its code and its surroundings."""

import re

from opora.queries.retrieval.cite import related, surroundings
from opora.queries.retrieval.cite.facts import facts_named
from opora.queries.retrieval.intents.general_qa import search_in_words
from opora.queries.retrieval.intents.open_file import cite_file, cite_file_list
from opora.queries.retrieval.resolve.places import Place, find_places
from opora.queries.retrieval.resolve.subjects import (
    Subject,
    cite_definition,
    family_of,
    find_name,
    find_subjects,
    written_form,
)
from opora.queries.retrieval.search import Search

_FRONT_FILE = re.compile(r"/(?:readme[^/]*|__init__\.py|index\.[jt]sx?|mod\.rs|doc\.go)$", re.I)
_MAX_PACKAGE_FILES = 500


def explain(search: Search) -> None:
    names_a_symbol = bool(search.asked.symbols)
    places = find_places(search, one_file=not names_a_symbol)
    if search.scope is not None and not places:
        return
    subjects = find_subjects(search) or _at_line(search, places) or _in_file(search, places)
    if subjects and subjects[0].status == "mentioned":
        _explain_mentioned(search, subjects)
    elif subjects:
        _explain_symbols(search, subjects)
    elif places:
        _explain_place(search, places[0])
    else:
        search_in_words(search, [])


def _at_line(search: Search, places: list[Place]) -> list[Subject]:
    if search.asked.line is None or not places or len(places[0].files) != 1:
        return []
    symbol = search.index.symbol_at(places[0].files[0], search.asked.line)
    if symbol is None or (record := search.index.symbol(symbol)).kind == "module":
        return []
    asked = f"{places[0].asked}:{search.asked.line}"
    search.record_target(asked, "symbol", "found", [record.qualified_name])
    return [Subject(asked, "found", (symbol,), (symbol,))]


def _in_file(search: Search, places: list[Place]) -> list[Subject]:
    """Beside a file, a plain word that the file defines is a name."""
    words = [term.word for term in search.terms if term.distinctive] if places else []
    for word in words if len(words) == 1 else ():
        records = map(search.index.symbol, search.repository.names.find(word))
        if any(search.in_scope(record.file) and record.kind != "module" for record in records):
            return [find_name(search, word)]
    return []


def _explain_mentioned(search: Search, subjects: list[Subject]) -> None:
    """A key, an option or an attribute is the repository's own where its code sets or quotes it."""
    search_in_words(search, subjects)
    text = written_form(subjects[0].asked)
    if search.reads("C6"):
        facts = facts_named(search, text)
        related.cite_facts(search, facts, search.settings.max_related, 0.6, "has this value")
    code = search.within(search.repository.files_with_role("source", "example", "config"))
    if search.repository.mentions.is_declared(text, code):
        search.settle(subjects[0].asked, text, "declared in the code, though it is no definition")
        search.rest_on_lookup()


def _explain_symbols(search: Search, subjects: list[Subject]) -> None:
    main, *others = subjects
    leads = not (search.says_more and _is_one_of_several(search, main))
    if leads:
        cite_definition(search, main)
    if search.says_more:
        _cite_in_words(search, subjects)
    if not leads:
        cite_definition(search, main)
    if main.status != "found":
        return
    symbol = main.symbols[0]
    owners = set(search.repository.graph.owners(symbol))
    for other in others:
        if other.status == "found" and other.symbols[0] not in owners:
            cite_definition(search, other)
    family = family_of(search, main)
    surroundings.cite_namesakes(search, main, family)
    if search.reads("C0"):
        surroundings.cite_more_code(search, symbol)
    surroundings.cite_neighbours(search, symbol, family)


def _is_one_of_several(search: Search, subject: Subject) -> bool:
    """Whether several files define the name, and nothing but the other words chooses one."""
    files = set(search.index.symbols.column("file").take(subject.namesakes).tolist())
    return len(files) > 1 and search.scope is None and search.current_file not in files


def _cite_in_words(search: Search, subjects: list[Subject]) -> None:
    """What a long question asks about a symbol often lies in other code."""
    search_in_words(search, subjects)
    search.rest_on_lookup()


def _explain_place(search: Search, place: Place) -> None:
    if place.status != "found" or place.is_folder:
        if search.reads("C0"):
            (_cite_package if place.is_folder else cite_file_list)(search, place)
        return
    file = place.files[0]
    if search.reads("C0"):
        cite_file(search, file, search.asked.line, pieces=1)
    if any(concept.distinctive for concept in search.concepts):
        _cite_in_words(search, [])
    for module in search.index.symbols_in_file[file][:1].tolist():
        surroundings.cite_neighbours(search, module, [module])
    if search.reads("D6"):
        notes = search.index.notes_by_name[search.index.paths[file].lower()]
        surroundings.cite_documents(search, notes)


def _cite_package(search: Search, place: Place) -> None:
    """The file that introduces a folder, and then its modules with their summaries."""
    index = search.index
    paths = {file: index.paths[file] for file in place.files[:_MAX_PACKAGE_FILES]}
    files = sorted(paths, key=lambda file: paths[file].count("/"))
    depth = paths[files[0]].count("/")
    fronts = [f for f in files if paths[f].count("/") == depth and _FRONT_FILE.search(paths[f])]
    front = next((file for file in fronts if index.file(file).line_count), None)
    if front is not None:
        cite_file(search, front, None, pieces=1)
    firsts = [s for f in files if f != front for s in index.symbols_in_file[f][:1].tolist()]
    if search.reads("C1"):
        search.count("C1", "member", len(firsts))
        for symbol in firsts[: 2 * search.settings.max_related]:
            search.cite_symbol(symbol, "member", 0.7, "in the folder", lines=1)
    if not search.evidence:
        cite_file_list(search, place)
