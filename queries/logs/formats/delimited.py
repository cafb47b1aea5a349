"""CSV and TSV, with any delimiter, title rows above the header, and damage."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import polars as pl

from opora.layers.core.errors import InputError
from opora.queries.logs.batch import EMPTY_ROW, Reading, Unused, reject, skip
from opora.queries.logs.columns import no_question_column
from opora.queries.logs.decoding import UNDECODABLE
from opora.queries.logs.files import OpenLog
from opora.queries.logs.formats.plain_lines import why_not_data
from opora.queries.logs.headers import HEADER_SEARCH_ROWS, find_header, likeliest_header
from opora.queries.logs.lines import Lines, in_larger_chunks, split_lines
from opora.queries.logs.tables import TableReader, text_cells

DELIMITERS = ",;\t|"
MAX_SEARCHED_CHARS = 100_000  # of a line, in looking for the header
MAX_REGULAR_WIDTH = 200  # past it, the pattern for a whole row grows too large


class Header(NamedTuple):
    line: int
    names: list[str]
    delimiter: str


class Row(NamedTuple):
    line: int
    cells: list[str]
    text: str


def locate_header(head: list[str], log: OpenLog) -> Header | None:
    """The header among a file's first lines, under the delimiter that makes most of it."""
    headers = []
    for delimiter in _delimiters(head, log):
        rows = split_head(head, delimiter)
        if (index := find_header(rows, log.columns)) is not None:
            headers.append(Header(index + 1, rows[index], delimiter))

    def merit(header: Header) -> tuple[int, int]:
        return len(log.columns.fields_among(header.names)), len(header.names)

    return max(headers, key=merit, default=None)


def _delimiters(head: list[str], log: OpenLog) -> str:
    declared = re.fullmatch(r'"?sep=([^"])"?[,;\t]*', head[0])
    return log.settings.delimiter or (declared[1] if declared else DELIMITERS)


def split_head(head: list[str], delimiter: str) -> list[list[str]]:
    return [
        _split_leniently(line[:MAX_SEARCHED_CHARS], delimiter) for line in head[:HEADER_SEARCH_ROWS]
    ]


def _split_leniently(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def read_delimited(log: OpenLog, text: Iterable[str], head: list[str]) -> Reading:
    csv.field_size_limit(max(csv.field_size_limit(), log.settings.max_row_chars))
    header = locate_header(head, log)
    if header is None:
        shown = likeliest_header(
            [row for d in _delimiters(head, log) for row in split_head(head[:5], d)]
        )
        otherwise = ", or read one question a line with --log-format lines"
        if UNDECODABLE in "".join(shown):
            otherwise = ", and the file's encoding with --encoding NAME"
        raise no_question_column(shown, log.name, otherwise)
    body = None  # until the header comes again, this time whole
    for block in split_lines(in_larger_chunks(text), log.settings.max_row_chars):
        if isinstance(block, Unused):
            if body is None and block.line == header.line:
                raise InputError(f"the header {block.reason}", "Raise that limit.", log.name)
            yield from body.flush() if body else ()
            yield block
            continue
        above = max(header.line - block.first, 0)
        for line, title in enumerate(block.texts[:above], block.first):
            is_empty = not title.strip(f" {header.delimiter}")
            yield skip(line, EMPTY_ROW if is_empty else "title row", title)
        start = max(header.line + 1 - block.first, 0)
        if body is None and start <= len(block.texts):
            names = _split_leniently(block.texts[start - 1], header.delimiter)
            body = _Body(header._replace(names=names), log)
        if body:
            yield from body.read(Lines(block.first + start, block.texts[start:], block.ended))
    if body:
        yield from body.flush()
        yield from body.table.finish()


class _Body:
    """The lines under a header. A quoted cell may span lines, and so blocks."""

    def __init__(self, header: Header, log: OpenLog) -> None:
        self.table = TableReader(header.names, log, f"{log.name}:{header.line}")
        self._header, self._max_chars = header, log.settings.max_row_chars
        self._width = len(header.names)
        self._open = Lines(0, [])  # the start of a row whose quote has not closed yet

    def _reader(self, texts: Iterable[str]) -> "csv._reader":  # type: ignore[name-defined]
        delimiter = self._header.delimiter
        return csv.reader(texts, delimiter=delimiter, skipinitialspace=True, strict=True)

    def read(self, block: Lines, more: bool = True) -> Reading:
        if self._open.texts:
            block = Lines(self._open.first, self._open.texts + block.texts, block.ended)
            self._open = Lines(0, [])
        if (rows := self._all_at_once(block)) is not None:
            yield from self.table.read(block.numbers, rows, block.texts.__getitem__)
            return
        sound = []
        for row in self._fitted(self._one_by_one(block, more and block.ended), block.ended):
            if isinstance(row, Unused):
                yield row
            else:
                sound.append(row)
        if sound:
            numbers, cells, texts = zip(*sound, strict=True)
            yield from self.table.read(numbers, text_cells(cells), texts.__getitem__)

    def flush(self) -> Reading:
        return self.read(Lines(0, []), more=False)

    def _all_at_once(self, block: Lines) -> pl.DataFrame | None:
        """The cells of a block in which each line is a whole row, quoted by the book."""
        delimiter = self._header.delimiter
        if not (block.texts and 1 < self._width <= MAX_REGULAR_WIDTH and delimiter.isascii()):
            return None
        mark = rf"\x{ord(delimiter):02x}"
        cell = rf'(?:[^"{mark}]*|"(?:[^"]|"")*")'
        texts = pl.Series(block.texts)
        if not texts.str.contains(rf"^{cell}(?:{mark}{cell}){{{self._width - 1}}}$").all():
            return None
        # The blank first line keeps Polars from taking the text for a compressed file.
        content = b"\n" + texts.str.join("\n").cast(pl.Binary).item() + b"\n"
        schema = dict.fromkeys(map(str, range(self._width)), pl.String)
        return pl.read_csv(
            content, skip_lines=1, has_header=False, separator=delimiter, schema=schema
        )

    def _one_by_one(self, block: Lines, more: bool) -> Iterator[Row | Unused]:
        texts, start = block.texts, 0
        while start < len(texts):
            base = start
            reader = self._reader(f"{texts[index]}\n" for index in range(base, len(texts)))
            try:
                for cells in reader:
                    end = base + reader.line_num
                    if end > start + 1 and len(cells) != self._width:
                        raise csv.Error  # two stray quotes have swallowed the rows between them
                    yield Row(block.first + start, cells, "\n".join(texts[start:end]))
                    start = end
            except csv.Error as error:
                is_open = more and "end of data" in str(error)
                if is_open and sum(map(len, islice(texts, start, None))) <= self._max_chars:
                    self._open = Lines(block.first + start, texts[start:])
                    return
                yield self._badly_quoted(block.first + start, texts[start], block.ended)
                start += 1

    def _badly_quoted(self, line: int, text: str, ended: bool) -> Row | Unused:
        """Quotes that no CSV writer put there are part of the text, if they come in pairs."""
        if text.count('"') % 2 == 0:
            delimiter = self._header.delimiter
            for cells in text.split(delimiter), _split_leniently(text, delimiter):
                if len(cells) == self._width:
                    return Row(line, [_unquoted(cell) for cell in cells], text)
        return reject(line, "a quote is never closed" if ended else "torn last line", text)

    def _fitted(self, rows: Iterable[Row | Unused], ended: bool) -> Iterator[Row | Unused]:
        """Give each row the header's width, where that loses and shifts nothing."""
        listed = list(rows)
        widths = [0, *(len(row.cells) if isinstance(row, Row) else 0 for row in listed), 0]
        for index, row in enumerate(listed):
            if isinstance(row, Unused) or widths[index + 1] == self._width > 1:
                yield row
            elif reason := why_not_data(row.text):
                yield skip(row.line, reason, row.text)
            else:
                # An unquoted line break leaves two short rows that together make a whole one.
                other_half = self._width + 1 - len(row.cells)
                is_half = other_half in (widths[index], widths[index + 2])
                yield self._resized(row, is_half, ended)

    def _resized(self, row: Row, is_half: bool, ended: bool) -> Row | Unused:
        count, width = len(row.cells), self._width
        if count >= width and not "".join(row.cells[width:]).strip():
            return row._replace(cells=row.cells[:width])
        if width == 1:
            return row._replace(cells=[row.text])
        if count < width and not ended:
            return reject(row.line, "torn last line", row.text)
        if 1 < count < width and not is_half:
            return row._replace(cells=row.cells + [""] * (width - count))
        return reject(row.line, f"the header has {width} cells, this row {count}", row.text)


def _unquoted(cell: str) -> str:
    whole = re.fullmatch(r'\s*"((?:[^"]|"")*+)"\s*', cell)
    return whole[1].replace('""', '"') if whole else cell
