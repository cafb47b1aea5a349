"""One snapshot of one repository, as retrieval sees it."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opora.layers.search import records
from opora.layers.search.store import (
    SEGMENT_FILE_NAME,
    Floats,
    Groups,
    Ints,
    Lookup,
    Rows,
    Store,
    Strings,
)

# BM25's k1, at its customary value.
SATURATION = 1.2
_CACHED_ROWS = 1 << 15
_CACHED_TERMS = 1 << 13


class Lines:
    """Every line of the repository, numbered through its segments. A run stays within one file."""

    def __init__(self, segments: list[Store]) -> None:
        self._lines = [segment.strings("lines") for segment in segments]
        self._firsts = [0, *accumulate(map(len, self._lines[:-1]))]

    def joined(self, first: int, stop: int) -> str:
        lines, base = self._segment_of(first)
        return lines.joined(first - base, stop - base)

    def stop_within(self, first: int, stop: int, max_bytes: int) -> int:
        lines, base = self._segment_of(first)
        return base + lines.stop_within(first - base, stop - base, max_bytes)

    def excerpt(self, first: int, stop: int, max_bytes: int) -> tuple[str, int]:
        """As many of the lines as fit, and where they stop. The first always counts."""
        lines, base = self._segment_of(first)
        stop = lines.stop_within(first - base, stop - base, max_bytes)
        return lines.joined(first - base, stop), base + stop

    def _segment_of(self, line: int) -> tuple[Strings, int]:
        number = bisect_right(self._firsts, line) - 1
        return self._lines[number], self._firsts[number]


class Postings:
    """For each term, the passages or files that have it, in order, and its weight in each."""

    def __init__(self, store: Store, segments: list[Store], name: str) -> None:
        self._name, self._segments = name, segments
        self._runs_of_term, self._bonuses = store.view("runs:starts"), store.array("bonuses")
        self._run_segments = store.view("runs:segments")
        self._run_starts = store.view(f"{name}:run_starts")
        self._run_sizes = store.view(f"{name}:run_sizes")
        self._firsts = store.array(f"{name}:firsts")  # each segment's first owner
        self._dilutions = store.array(f"{name}:dilutions")
        self._columns = cache(self._column)
        self.weighted = lru_cache(_CACHED_TERMS)(self._weighted)

    def __getitem__(self, term: int) -> Ints:
        return self.weighted(term)[0]

    def count(self, term: int) -> int:
        return sum(self._run_sizes[self._runs(term)])

    def _weighted(self, term: int) -> tuple[Ints, Floats]:
        """A weight says how strongly the term speaks for its owner, from 0 to 1."""
        runs = self._runs(term)
        owners, counts, places = self._joined(term, "owners", "counts", "places")
        owners = owners + self._firsts.take(self._run_segments[runs]).repeat(self._run_sizes[runs])
        frequency = counts.astype(np.float32)
        frequency /= self._dilutions.take(owners)
        frequency += self._bonuses.take(places)
        frequency /= frequency + np.float32(SATURATION)
        owners.flags.writeable = frequency.flags.writeable = False  # callers share them
        return owners, frequency

    def _runs(self, term: int) -> slice:
        """A term has a run of postings in each segment that has it."""
        return slice(self._runs_of_term[term], self._runs_of_term[term + 1])

    def _joined(self, term: int, *fields: str) -> Iterator[NDArray[Any]]:
        runs = self._runs(term)
        each = self._run_segments[runs], self._run_starts[runs], self._run_sizes[runs]
        spans = [(n, slice(at, at + size)) for n, at, size in zip(*each, strict=True)]
        # Short runs are joined much quicker as bytes than as arrays.
        for columns in map(self._columns, fields):
            yield np.frombuffer(b"".join([columns[n][run] for n, run in spans]), columns[0].format)

    def _column(self, field: str) -> list[memoryview]:
        return [segment.view(f"{self._name}:{field}") for segment in self._segments]


class PassagePostings(Postings):
    def __init__(self, store: Store, segments: list[Store], name: str) -> None:
        super().__init__(store, segments, name)
        self.positions = lru_cache(_CACHED_TERMS)(self._positions)

    def _positions(self, term: int) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
        """For each of its passages, the term's places and lines there, as `terms.py` has them."""
        places, lines = self._joined(term, "places", "lines")
        return places, lines


class PassageVectors:
    """Of each passage's text and of its title, as `passage_vectors.py` makes them."""

    def __init__(self, store: Store, segments: list[Store]) -> None:
        self._firsts = store.array("passage_postings:firsts")
        self._segments = [segment.array("vectors") for segment in segments]

    def take(self, passages: Ints, dimensions: int) -> NDArray[np.int8]:
        vectors = np.empty((*passages.shape, 2, dimensions), np.int8)
        homes = self._firsts.searchsorted(passages, "right") - 1
        for home in np.flatnonzero(np.bincount(homes.ravel())).tolist():
            is_own, stored = homes == home, self._segments[home].reshape(-1, 2, dimensions)
            vectors[is_own] = stored.take(passages[is_own] - self._firsts[home], axis=0)
        return vectors


class SearchIndex:
    """Immutable and memory-mapped: any number of processes share its pages.

    The text, the postings and the vectors are in segments, whose folders lie beside its own.
    """

    def __init__(self, folder: Path) -> None:
        store = Store(folder)
        segments = [Store(folder.parent / n, SEGMENT_FILE_NAME) for n in store.labels["segments"]]
        self.lines = Lines(segments)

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
        self.passage_postings = PassagePostings(store, segments, "passage_postings")
        self.file_postings = Postings(store, segments, "file_postings")
        self.vectors = PassageVectors(store, segments)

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
