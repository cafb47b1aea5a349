"""Orders and cites rows of the layers: uses, calls, entrypoints, facts and documents' notes."""

import re
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from opora.layers.search.records import NoteRecord
from opora.layers.search.store import Ints
from opora.queries.contracts.evidence import Part
from opora.queries.contracts.routing import Layer
from opora.queries.retrieval.lookup.flows import Hop
from opora.queries.retrieval.rank.selection import REPEAT_WEIGHT
from opora.queries.retrieval.search import Search

# A note is cited with the lines after it, since a sentence seldom ends on its first.
_NOTE_LINES = {"D2": 4, "D3": 8, "D4": 4, "D5": 1, "D6": 4}
_NEXT_ITEM = re.compile(r"\s*(?:[-*+] |\d+[.)] |#[. #]|\|)").match


def spread_over_files(search: Search, rows: Ints, files: Ints) -> Ints:
    """Order rows of a table, given its `file` column: code first, and every file before repeats."""
    if len(rows) < 2:
        return rows
    rows = np.sort(rows)  # every table is in the order of its files
    own = files[rows]
    repeats = np.arange(len(rows)) - own.searchsorted(own)
    is_test = search.repository.files_with_role("test")[own]
    keys: list[NDArray[Any]] = [repeats, ~is_test if search.asked.tests == "prefer" else is_test]
    if any(concept.distinctive for concept in search.context):
        # "Where does the scheduler use it?" says which files come first.
        fit = search.repository.ranker.file_scores(search.context)[own]
        keys.insert(1, -fit * REPEAT_WEIGHT**repeats)
    return rows[np.lexsort(keys)]


def uses_of(
    search: Search, symbols: Sequence[int], kinds: tuple[str, ...] = (), scoped: bool = True
) -> Ints:
    """The C2 rows that refer to the symbols, in the order in which a reader wants them."""
    relations = search.index.relations
    files = relations.column("file")
    rows = search.allowed(search.index.relations_to.of_all(symbols), files, scoped)
    if not len(rows):
        return rows
    if kinds:
        return spread_over_files(search, relations.having("kind", kinds, rows), files)
    # An import says only that a use follows.
    formal = relations.where("kind", ("imports", "overrides"))[rows]
    return np.concatenate(
        [
            spread_over_files(search, rows[~formal], files),
            spread_over_files(search, rows[formal], files),
        ]
    )


def cite_uses(search: Search, rows: Ints, limit: int, score: float, unresolved: str = "") -> None:
    """`unresolved` is the name asked about, if these rows only have that name and no target."""
    search.count("C2", "usage", len(rows))
    why = "same name, not resolved" if unresolved else "resolved use; code before tests"
    for row in rows[:limit].tolist():
        use = search.index.relations[row]
        search.cite(
            "C2",
            "usage",
            use.file,
            (use.line,),
            score,
            kind="unresolved" if unresolved else use.kind,
            detail=unresolved or search.index.symbol(use.target).qualified_name,
            ranked_by=why,
            **search.named_by(use.source),
        )


def cite_hops(search: Search, hops: Sequence[Hop], part: Part, why: str) -> None:
    for hop in hops:
        search.cite(
            "C2",
            part,
            hop.file,
            (hop.line,),
            1 if part == "hop" else 0.6,
            kind=hop.kind,
            detail=search.index.symbol(hop.target).qualified_name,
            ranked_by=why,
            **search.named_by(hop.source),
        )


def entrypoint_title(search: Search, entrypoint: int) -> str:
    record = search.index.entrypoints[entrypoint]
    return f"{record.method} {record.route}".strip()


def cite_entrypoints(
    search: Search, entrypoints: Sequence[int], limit: int, score: float, why: str
) -> None:
    search.count("C3", "entrypoint", len(entrypoints))
    for entrypoint in entrypoints[:limit]:
        record = search.index.entrypoints[entrypoint]
        handler = search.index.symbol(record.symbol) if record.symbol >= 0 else None
        # A decorator is shown down to the definition that it decorates.
        last_line = record.line
        if handler and handler.file == record.file and handler.start_line <= record.line:
            last_line = max(handler.line, record.line)
        search.cite(
            "C3",
            "entrypoint",
            record.file,
            (record.line, last_line),
            score,
            symbol_id=handler.symbol_id if handler else None,
            title=entrypoint_title(search, entrypoint),
            kind=record.kind,
            detail=handler.qualified_name if handler else "",
            ranked_by=why if record.route_complete else f"{why}; its prefix is unknown",
        )


def cite_facts(search: Search, rows: Ints, limit: int, score: float, why: str) -> None:
    search.count("C6", "fact", len(rows))
    for row in rows[:limit].tolist():
        fact = search.index.facts[row]
        search.cite(
            "C6",
            "fact",
            fact.file,
            (fact.line,),
            score,
            kind=fact.kind,
            detail=f"{fact.value} ({fact.access})" if fact.access else fact.value,
            ranked_by=why,
            **search.named_by(fact.symbol),
        )


def cite_notes(search: Search, rows: Sequence[int], limit: int, score: float, why: str) -> None:
    """Cite rows of D2 to D6, from those layers that the router chose."""
    index = search.index
    for row in rows[:limit]:
        note = index.notes[row]
        layer = cast(Layer, note.layer)
        if not search.reads(layer):
            continue
        section = index.passage(note.passage) if note.passage >= 0 else None
        end = min(note.line + _NOTE_LINES[layer] - 1, section.end_line if section else note.line)
        search.count(layer, "doc", 1)
        search.cite(
            layer,
            "doc",
            note.file,
            (note.line, _note_end(search, note, end)),
            score,
            title=note.title or (section.headings if section else ""),
            kind=note.kind,
            detail=note.detail,
            ranked_by=why,
        )


def _note_end(search: Search, note: NoteRecord, latest: int) -> int:
    """The end of its paragraph, row or list item. A definition goes on over its indented body."""
    end, after_gap = note.line, False
    following = search.index.text(note.file, end + 1, latest).split("\n")
    for number, line in enumerate(following, end + 1):
        if not line.strip():
            after_gap = True
        elif _NEXT_ITEM(line) or (after_gap and not line.startswith("  ")):
            break
        else:
            end = number
    return end
