"""The rows of the search index. Files, symbols and entrypoints go by row number; -1 is none."""

from typing import NamedTuple


class FileRecord(NamedTuple):
    path: str
    language: str
    role: str  # source, config, document, changelog, example, test or generated
    title: str  # of a document
    reason: str
    is_skipped: bool
    first_line: int  # where its lines start among all the repository's
    line_count: int


class SymbolRecord(NamedTuple):
    symbol_id: str
    name: str
    qualified_name: str
    kind: str
    file: int
    line: int
    start_line: int
    end_line: int
    signature: str
    summary: str
    parent: int
    is_test: bool


class PassageRecord(NamedTuple):
    file: int
    start_line: int
    end_line: int
    is_document: bool
    symbol: int
    headings: str


class RelationRecord(NamedTuple):
    kind: str
    source: int
    target: int
    name: str  # of the target, where it is not resolved
    file: int
    line: int
    conditions: int


class EntrypointRecord(NamedTuple):
    kind: str
    method: str
    route: str
    route_complete: bool
    symbol: int
    framework: str
    action: str
    handler_start_line: int
    handler_end_line: int
    file: int
    line: int


class StepRecord(NamedTuple):
    step: int
    symbol: int
    effect: str
    file: int
    line: int


class MappingRecord(NamedTuple):
    test: int
    score: float
    reason: str


class FactRecord(NamedTuple):
    symbol: int
    kind: str
    value: str
    access: str
    file: int
    line: int


class NoteRecord(NamedTuple):
    """A row of D2 to D6: something that a line of a document says."""

    layer: str
    kind: str
    title: str
    detail: str
    file: int
    line: int
    passage: int
    target_file: int
