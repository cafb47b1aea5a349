"""C0: syntax-aligned pieces of every indexed text file. A file's chunks tile its lines."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.syntax.facts import FUNCTION_KINDS, FileFacts, ScopeSummary
from opora.layers.syntax.naming import symbol_names

MAX_CHUNK_LINES = 120
# Lines can be of any length, so counting them cannot bound a chunk. One line is never split.
MAX_CHUNK_CHARS = 6_000
_COMMENT_MARKS = ("#", "//", "/*", "*", "--")
# Lines that open a table in SQL, or a block of Prisma, GraphQL, protobuf or Terraform, which no
# grammar reads. A pattern's one group is the name. They suit both Polars and `re`.
DECLARATIONS = (
    r"(?im)^(?:create|alter) (?:table|view)(?: if(?: not)? exists| only)? ([^\s(;]+)",
    r'(?m)^(?:model|enum|type|input|message|service|resource|variable|module) ([\w" -]+?) *\{',
)
_DECLARATIONS = list(map(re.compile, DECLARATIONS))


class Chunk(NamedTuple):
    path: str
    start_line: int
    end_line: int
    text: str
    symbol_id: str | None  # the innermost definition that holds the whole chunk


C0 = Table("c0_source_chunks", Chunk)


def chunk_file(source: SourceFile, facts: FileFacts | None) -> list[Chunk]:
    """A chunk for each function or declaration, and each stretch between; long ones are split."""
    lines = source.lines
    scopes = facts.summaries if facts else []
    names = symbol_names(source.repo, source.path, facts) if facts and scopes else None
    starts = _stretches(scopes, lines) if facts else _declarations(source)
    chunks = []
    for (start, position), (stop, _) in zip(starts, [*starts[1:], (len(lines), 0)], strict=True):
        symbol_id = names.scope_id(position) if names else None
        for first, after in _pieces(lines, start, stop):
            text = "\n".join(lines[first:after])
            chunks.append(Chunk(source.path, first + 1, after, text, symbol_id))
    return chunks


def _stretches(scopes: Sequence[ScopeSummary], lines: list[str]) -> list[tuple[int, int]]:
    """Each stretch's first line, from 0, and its scope. Blank lines go with what is above."""
    owners = [0] * len(lines)
    whole: set[int | None] = set()  # functions, whose inner definitions stay with them
    for position, scope in enumerate(scopes[1:], 1):
        if scope.parent in whole:
            whole.add(position)
        elif "anonymous" not in scope.traits:
            if scope.kind in FUNCTION_KINDS:
                whole.add(position)
            start, stop = scope.start_line - 1, min(scope.end_line, len(lines))
            while (
                0 < start < stop
                and owners[start - 1] == owners[start]
                and _is_comment(lines[start - 1])
            ):
                start -= 1
            owners[start:stop] = [position] * (stop - start)
    starts: list[tuple[int, int]] = []
    stop = 0
    for owner, run in groupby(owners):
        start, stop = stop, stop + len(list(run))
        while starts and start < stop and not lines[start].strip():
            start += 1
        if start < stop and (not starts or owner != starts[-1][1]):
            starts.append((start, owner))
    return starts or [(0, 0)]


def _declarations(source: SourceFile) -> list[tuple[int, int]]:
    """As `_stretches`, for a file with no scopes. Statements about one thing stay together."""
    lines, starts, last_name = source.lines, [0], None
    pattern = next((each for each in _DECLARATIONS if each.search(source.text)), None)
    for number, found in enumerate(map(pattern.match, lines) if pattern else ()):
        if found and found[1] != last_name:
            start, last_name = number, found[1]
            while start > starts[-1] and _is_comment(lines[start - 1]):
                start -= 1
            if any(map(str.strip, lines[starts[-1] : start])):
                starts.append(start)
    return [(start, 0) for start in starts]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_MARKS)


def _pieces(lines: list[str], start: int, stop: int) -> Iterator[tuple[int, int]]:
    while start < stop:
        limit = min(stop, start + MAX_CHUNK_LINES)
        while limit > start + 1 and sum(map(len, lines[start:limit])) > MAX_CHUNK_CHARS:
            limit = start + (limit - start) * 3 // 4
        if limit < stop:
            limit = _best_break(lines, range(limit, (start + limit) // 2, -1))
        yield start, limit
        start = limit


def _best_break(lines: list[str], candidates: range) -> int:
    for number in candidates:
        if not lines[number - 1].strip() and lines[number][:1].strip():
            return number  # nothing costs less, and most texts have one near
    return min(candidates, key=lambda number: _cost_of_break(lines, number))


def _cost_of_break(lines: list[str], number: int) -> tuple[bool, bool, int]:
    """Best is a line that follows a blank one and is indented least: a paragraph or statement."""
    line = lines[number]
    indent = len(line) - len(line.lstrip())
    return indent == len(line), bool(lines[number - 1].strip()), indent
