"""One snapshot of one repository, as retrieval sees it."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from opora.layers.search import records
from opora.layers.search.store import Floats, Groups, Ints, Lookup, Rows, Store

_CACHED_ROWS = 1 << 15


class Postings(Groups):
    """For each term, the passages or files that have it, in order, and its weight in each."""

    def __init__(self, store: Store, name: str) -> None:
        super().__init__(store, name)
        self._weights: Floats = store.array(f"{name}:weights")

    def weighted(self, term: int) -> tuple[Ints, Floats]:
        return self[term], self._weights[self._starts[term] : self._starts[term + 1]]


class PassagePostings(Postings):
    def __init__(self, store: Store, name: str) -> None:
        super().__init__(store, name)
        self._places, self._lines = store.array(f"{name}:places"), store.array(f"{name}:lines")

    def positions(self, term: int) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
        """For each of its passages, the term's places and lines there, as `terms.py` has them."""
        own = slice(self._starts[term], self._starts[term + 1])
        return self._places[own], self._lines[own]


class SearchIndex:
    """Immutable and memory-mapped: any number of processes share its pages."""

    def __init__(self, folder: Path) -> None:
        store = Store(folder)
        self.lines = store.strings("lines")

        self.files = Rows(store, "files", records.FileRecord)
        self.paths = store.strings("files.path")
        self.files_by_name = Lookup(store, "files_by_name")
        self.files_by_folder = Lookup(store, "files_by_folder")
        self.file = lru_cache(_CACHED_ROWS)(self.files.__getitem__)

        self.symbols = Rows(store, "symbols", records.SymbolRecord)
        self.symbols_by_name = Lookup(store, "symbols_by_name")
        self.symbols_in_file = Groups(store, "symbols_in_file")
        self.members = Groups(store, "members")
        self.symbol = lru_cache(_CACHED_ROWS)(self.symbols.__getitem__)

        self.relations = Rows(store, "relations", records.RelationRecord)
        self.relations_to = Groups(store, "relations_to")
        self.relations_from = Groups(store, "relations_from")
        self.unresolved_by_name = Lookup(store, "unresolved_by_name")

        self.entrypoints = Rows(store, "entrypoints", records.EntrypointRecord)
        self.entrypoints_of = Groups(store, "entrypoints_of")
        self.steps = Rows(store, "steps", records.StepRecord)
        self.steps_of = Groups(store, "steps_of")

        self.mappings = Rows(store, "mappings", records.MappingRecord)
        self.mappings_of = Groups(store, "mappings_of")

        self.facts = Rows(store, "facts", records.FactRecord)
        self.facts_of = Groups(store, "facts_of")
        self.facts_by_value = Lookup(store, "facts_by_value")

        self.notes = Rows(store, "notes", records.NoteRecord)
        self.notes_in_passage = Groups(store, "notes_in_passage")
        self.notes_on_symbol = Groups(store, "notes_on_symbol")
        self.notes_by_name = Lookup(store, "notes_by_name")

        self.passages = Rows(store, "passages", records.PassageRecord)
        self.passage = lru_cache(_CACHED_ROWS)(self.passages.__getitem__)
        self.passages_in_file = Groups(store, "passages_in_file")
        self.passages_of = lru_cache(_CACHED_ROWS)(self._passages_of)
        self.vocabulary = store.strings("vocabulary")
        self.passage_postings = PassagePostings(store, "passage_postings")
        self.file_postings = Postings(store, "file_postings")

    def text(self, file: int, start_line: int, end_line: int) -> str:
        record = self.file(file)
        stop = record.first_line + min(end_line, record.line_count)
        first = record.first_line + start_line - 1
        return self.lines.joined(first, stop) if first < stop else ""

    def passage_text(self, passage: int) -> str:
        record = self.passage(passage)
        return self.text(record.file, record.start_line, record.end_line)

    def symbol_at(self, file: int, line: int) -> int | None:
        """The innermost definition around a line."""
        inside = self.symbols_in_file[file]
        starts, ends = self.symbols.column("start_line"), self.symbols.column("end_line")
        around = inside[(starts[inside] <= line) & (ends[inside] >= line)]
        return int(around[-1]) if len(around) else None

    def passage_at(self, file: int, line: int) -> int | None:
        inside = self.passages_in_file[file]
        before = int(np.searchsorted(self.passages.column("start_line")[inside], line, "right"))
        return int(inside[before - 1]) if before else None

    def _passages_of(self, symbol: int) -> Ints:
        record = self.symbol(symbol)
        inside = self.passages_in_file[record.file]
        starts, ends = self.passages.column("start_line"), self.passages.column("end_line")
        return inside[(ends[inside] >= record.line) & (starts[inside] <= record.end_line)]
