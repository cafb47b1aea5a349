"""FIND_DOCS: the sections that cover the subject, and what they define, state and link to."""

from dataclasses import replace
from itertools import islice

import numpy as np

from opora.layers.core.words import piece_terms
from opora.queries.retrieval.cite import related
from opora.queries.retrieval.cite.passages import cite_passage, cite_ranking, rank_passages
from opora.queries.retrieval.intents.general_qa import phrase_concepts
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.ranking import Field
from opora.queries.retrieval.resolve.places import Place, find_places
from opora.queries.retrieval.resolve.subjects import find_name, written_form
from opora.queries.retrieval.search import Search

# Facts, steps and links are taken from this many of the best sections.
_LEADING_SECTIONS = 2
_OPENING_LINES = 12


def find_docs(search: Search) -> None:
    places = find_places(search)
    code_paths = [
        search.index.paths[place.files[0]]
        for place in places
        if not search.repository.files_with_role("document", "changelog")[list(place.files)].any()
    ]
    if code_paths:
        # Then the path is the subject, and the documents on it may be anywhere.
        search.scope = None
    if not search.reads("D0"):
        return
    if not (search.concepts or code_paths):
        _cite_catalog(search, places)
        return
    entities = _entities(search)
    extra = [_noted(search, entities, weight=1.5), *phrase_concepts(search)]
    extra += [_linked(search, name) for name in search.asked.symbols]
    extra += [_on_path(search, path) for path in code_paths]
    ranked = rank_passages(search, Field("documents", code=False, documents=True), extra)
    cite_ranking(search, ranked)
    search.is_ranked = not code_paths
    related.cite_notes(search, entities, search.settings.max_related, 0.9, "defines the name")
    _cite_section_notes(search, [hit.passage for hit in ranked.hits[:_LEADING_SECTIONS]])


def _entities(search: Search) -> list[int]:
    """The D3 rows that define a name of the question, or its whole subject."""
    if not search.reads("D3"):
        return []
    notes = search.index.notes
    subject = " ".join(term.word for term in search.terms if term.distinctive)
    names = dict.fromkeys(written_form(name).lower() for name in (*search.asked.symbols, subject))
    return [
        row
        for name in names
        for row in search.allowed(
            notes.having("layer", ("D3",), search.index.notes_by_name[name]), notes.column("file")
        ).tolist()
    ]


def _noted(search: Search, notes: list[int], weight: float = 1) -> Concept:
    passages = search.index.notes.column("passage")[notes]
    return search.repository.lexicon.pointer(passages[passages >= 0].tolist(), weight)


def _linked(search: Search, name: str) -> Concept:
    """The sections whose mentions D6 links to the symbol, however they spell it."""
    subject = find_name(search, name, essential=name == search.asked.symbols[0])
    symbols = subject.symbols if subject.exists and search.reads("D6") else ()
    return _noted(search, search.index.notes_on_symbol.of_all(symbols[:50]).tolist(), 0.5)


def _on_path(search: Search, path: str) -> Concept:
    """The sections that mention a file, or what it defines."""
    index, file = search.index, search.index.paths.find(path)
    notes = []
    if search.reads("D6") and file is not None:
        notes = index.notes_on_symbol.of_all(index.symbols_in_file[file].tolist()).tolist()
        notes += index.notes_by_name[path.lower()].tolist()
    return replace(_noted(search, notes), word=path, distinctive=True, is_name=True)


def _cite_catalog(search: Search, places: list[Place]) -> None:
    """With no subject: the document asked for, or else the documents nearest to the root."""
    index, limit = search.index, search.settings.max_items
    if places and len(places[0].files) == 1:
        sections = index.passages_in_file[places[0].files[0]].tolist()
        search.count("D0", "doc", len(sections))
        for section in sections[:limit]:
            cite_passage(search, section, 1, "in the document asked for")
    elif search.reads("D1"):
        files = np.flatnonzero(
            search.within(search.repository.files_with_role("document"))
        ).tolist()
        search.count("D1", "doc", len(files))

        def prominence(file: int) -> tuple[bool, int]:
            folders, _, name = index.paths[file].lower().rpartition("/")
            return not name.startswith(("readme", "index")), len(folders)

        for file in sorted(files, key=prominence)[:limit]:
            title, why = index.file(file).title, "a front page, or near the root"
            search.cite("D1", "doc", file, (1, _OPENING_LINES), 1, title=title, ranked_by=why)


def _cite_section_notes(search: Search, sections: list[int]) -> None:
    notes, limit = search.index.notes, search.settings.max_related
    rows = search.index.notes_in_passage.of_all(sections)
    if search.reads("D2") and len(facts := notes.having("layer", ("D2",), rows)):
        wanted = {form[0] for c in search.concepts if c.distinctive for form in c.forms}
        detail = notes.reader("detail")
        on_subject = (
            row
            for row in facts[: 5 * limit].tolist()
            if not wanted.isdisjoint(piece_terms(detail(row)))
        )
        cited = list(islice(on_subject, limit))
        related.cite_notes(search, cited, limit, 0.7, "stated in a leading section")
    leading = search.index.notes_in_passage.of_all(sections[:1])
    if search.reads("D4"):
        steps = notes.having("layer", ("D4",), leading).tolist()
        related.cite_notes(
            search, steps, search.settings.max_items, 0.7, "a step in the best section"
        )
    if search.reads("D5"):
        links = notes.having("layer", ("D5",), leading)
        outward = links[notes.column("target_file")[links] != notes.column("file")[links]]
        related.cite_notes(search, outward.tolist(), 2, 0.3, "linked from the best section")
