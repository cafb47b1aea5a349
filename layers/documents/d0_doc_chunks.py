"""D0: the sections of every document."""

import re
from itertools import pairwise
from typing import NamedTuple

from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.documents.outline import Block, Outline

# A section is cited whole, so a long one is split: by choice before a declared object, else
# before a paragraph, and in the middle of a block only when there is no other way.
LINES_BEFORE_AN_OBJECT = 40
LINES_BEFORE_PROSE = 80
MAX_LINES = 200

_PROSE = ("paragraph", "item", "note", "term")
_LABEL = re.compile(
    r"\.\. (?:_[^:]+:|(?!image|include|literalinclude|auto)[\w-]+:: \S+)"  # reStructuredText
    r"|\(\S+\)="  # MyST
    r"|\[(?:\[.+\]|#\S+)\]"  # AsciiDoc
)


class DocChunk(NamedTuple):
    path: str
    headings: list[str]
    start_line: int
    end_line: int
    text: str


D0 = Table("d0_doc_chunks", DocChunk)


def chunk_document(source: SourceFile, outline: Outline) -> list[DocChunk]:
    """A row for each section, from its heading to the next. A long one comes in several parts."""
    lines = source.lines
    starts: dict[int, tuple[str, ...]] = {1: (outline.title,) if outline.title else ()}
    last_start = 1
    for block in outline.blocks:
        if block.kind == "heading":
            last_start = _with_labels(lines, block.line, last_start)
        elif _is_a_place_to_split(block, block.line - last_start):
            last_start = block.line
        else:
            continue
        starts[last_start] = block.headings
    chunks = []
    for start, following in pairwise([*sorted(starts), len(lines) + 1]):
        filled = [n for n in range(start, following) if lines[n - 1].strip()]
        for part in range(0, len(filled), MAX_LINES):
            first, last = filled[part], filled[min(part + MAX_LINES, len(filled)) - 1]
            text = "\n".join(lines[first - 1 : last])
            chunks.append(DocChunk(source.path, list(starts[start]), first, last, text))
    return chunks


def _is_a_place_to_split(block: Block, lines_so_far: int) -> bool:
    if block.kind == "object":
        return lines_so_far >= LINES_BEFORE_AN_OBJECT
    return lines_so_far >= LINES_BEFORE_PROSE and block.kind in _PROSE


def _with_labels(lines: list[str], heading_line: int, previous_start: int) -> int:
    """Where a section starts: the labels just above a heading belong to it."""
    start = heading_line
    for line in range(heading_line - 1, previous_start - 1, -1):
        if _LABEL.fullmatch(lines[line - 1]):
            start = line
        elif lines[line - 1].strip():
            break
    return start
