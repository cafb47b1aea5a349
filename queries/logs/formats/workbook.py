"""Excel workbooks: every visible sheet that has a question column."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import chain, islice
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from opora.layers.core.errors import InputError
from opora.queries.logs.batch import BATCH_ROWS, EMPTY_ROW, Reading, skip
from opora.queries.logs.columns import listed, no_question_column
from opora.queries.logs.files import OpenLog
from opora.queries.logs.headers import HEADER_SEARCH_ROWS, find_header, likeliest_header
from opora.queries.logs.tables import TableReader, text_cells
from opora.queries.logs.values import as_text

_FILLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def check_sheet_sizes(archive: zipfile.ZipFile, log: OpenLog) -> None:
    """Calamine allocates a sheet's whole rectangle, so one far cell could take all memory."""
    for name in archive.namelist():
        if "worksheets/" in name and name.endswith(".xml"):
            with archive.open(name) as sheet:
                rows, columns = _extent(sheet)
            if rows * columns > log.settings.max_sheet_cells:
                raise InputError(
                    f"a sheet spans {rows:,} rows and {columns:,} columns, "
                    f"over the limit of {log.settings.max_sheet_cells:,} cells",
                    "Save it as CSV, or raise max_sheet_cells under [log] in the settings.",
                    log.name,
                )


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    rows, letters, tail = 0, {b"A"}, b""
    for chunk in iter(partial(sheet.read, 2**22), b""):
        if cells := _FILLED_CELL.findall(tail + chunk):
            columns, numbers = zip(*cells, strict=True)
            letters.update(columns)
            rows = max(rows, *map(int, set(numbers)))
        tail = chunk[-200:]
    return rows, max(reduce(lambda n, letter: n * 26 + letter - 64, name, 0) for name in letters)


def read_workbook(log: OpenLog, file: IO[bytes]) -> Reading:
    file.seek(0)
    try:
        yield from _read_sheets(CalamineWorkbook.from_filelike(file), log)
    except CalamineError as error:
        what = f"not a readable workbook ({error})"
        raise InputError(what, "Save it again as .xlsx, without a password.", log.name) from None


def _read_sheets(book: CalamineWorkbook, log: OpenLog) -> Reading:
    wanted = log.settings.sheet
    if wanted and wanted not in book.sheet_names:
        what = f'no sheet "{wanted}" (found: {listed(book.sheet_names)})'
        raise InputError(what, "Name one of them with --sheet.", log.name)
    unknown: list[Sequence[str]] = []
    found = False
    for about in book.sheets_metadata:
        if about.name != wanted and (wanted or about.visible != SheetVisibleEnum.Visible):
            yield skip(None, "sheet not chosen" if wanted else "hidden sheet", about.name)
            continue
        rows = _numbered_rows(book.get_sheet_by_name(about.name, load_merged_cells=False))
        head = list(islice(rows, HEADER_SEARCH_ROWS))
        texts = [_texts(cells) for _, cells in head]
        index = find_header(texts, log.columns)
        if index is None:
            if head:
                unknown.append(likeliest_header(texts))
                yield skip(None, "sheet without a question column", about.name)
            continue
        found = True
        for (line, _), title in zip(head[:index], texts, strict=False):
            yield skip(line, "title row" if any(title) else EMPTY_ROW, "\t".join(title))
        table = TableReader(texts[index], log, f"{log.name}, sheet {about.name}")
        yield from _read_rows(chain(head[index + 1 :], rows), table)
    if unknown and not found:
        raise no_question_column(likeliest_header(unknown), log.name)


def _numbered_rows(sheet: CalamineSheet) -> Iterator[tuple[int, list[Any]]]:
    return enumerate(sheet.iter_rows() if sheet.height else [], 1)


def _read_rows(rows: Iterator[tuple[int, list[Any]]], table: TableReader) -> Reading:
    while block := list(islice(rows, BATCH_ROWS)):
        lines, cells = zip(*block, strict=True)
        yield from table.read(lines, text_cells(cells), partial(_raw, cells))
    yield from table.finish()


def _texts(cells: list[Any]) -> list[str]:
    return [as_text(cell) or "" for cell in cells]


def _raw(rows: Sequence[list[Any]], index: int) -> str:
    return "\t".join(_texts(rows[index]))
