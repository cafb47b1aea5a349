"""Query results as a table, CSV or JSON."""

import csv
import json
import math
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from typing import Any, Literal

from opora.flows.cli.terminal import printable
from opora.layers.warehouse.connections import Connection, column_names
from opora.queries.analytics.cells import as_text_cell
from opora.queries.answers.markdown import clip

Format = Literal["table", "csv", "json"]
Row = Sequence[Any]

MAX_CELL_CHARS = 100
MIN_CELL_CHARS = 32
GAP = "  "
MAX_TABLE_ROWS = 1_000


def print_result(result: Connection, form: Format = "table") -> None:
    """Print the rows of the statement that a connection has just run."""
    columns = column_names(result)
    printer = {"table": print_table, "csv": _print_csv, "json": _print_json}[form]
    printer(columns, _rows(result))


def print_section(title: str, columns: Sequence[str], rows: Sequence[Row]) -> None:
    if rows:
        print(f"\n{title}")
        print_table(columns, rows)


def print_table(columns: Sequence[str], rows: Iterable[Row]) -> None:
    rest = iter(rows)
    shown = [row for _, row in zip(range(MAX_TABLE_ROWS), rest, strict=False)]
    is_cut = len(columns) > 1
    cells = [[_table_cell(value, is_cut) for value in row] for row in (columns, *shown)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    if is_cut:
        room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
        widths = fitted(widths, room)
        cells = [list(map(clip, line, widths)) for line in cells]
    aligns = [
        str.rjust if any(type(row[i]) in (int, float, Decimal) for row in shown) else str.ljust
        for i in range(len(widths))
    ]
    cells.insert(1, ["-" * min(width, MAX_CELL_CHARS) for width in widths])
    for line in cells:
        padded = (align(cell, w) for align, cell, w in zip(aligns, line, widths, strict=True))
        print(GAP.join(padded).rstrip())
    if hidden := printable(", ".join(columns[len(widths) :])):
        print(f"No room for {hidden}; widen the window, or pipe this to less -S.", file=sys.stderr)
    if next(rest, None) is not None:
        print(f"First {MAX_TABLE_ROWS:,} rows; --format csv or json gives all.", file=sys.stderr)


def fitted(widths: Sequence[int], room: int) -> list[int]:
    """Lines that wrap make a table unreadable, so wide columns narrow, and then the last ones go.

    >>> fitted([6, 500], 1000), fitted([6, 90, 40], 84), fitted([6, 90, 40], 60)
    ([6, 100], [6, 37, 37], [6, 52])
    """
    for limit in range(MAX_CELL_CHARS, MIN_CELL_CHARS - 1, -1):
        narrowed = [min(width, limit) for width in widths]
        if sum(narrowed) + len(GAP) * (len(widths) - 1) <= room:
            return narrowed
    return fitted(widths[:-1], room) if widths[1:] else narrowed


def _rows(result: Connection) -> Iterator[Row]:
    while batch := result.fetchmany(10_000):
        yield from batch


def _table_cell(value: Any, is_cut: bool) -> str:
    if value is None:
        return ""
    if isinstance(value, list):
        text = ", ".join(map(str, value))
    else:
        text = f"{value:.3f}" if isinstance(value, float) else str(value)
    # A lone column, such as an answer, has room to be read whole.
    return printable(" ".join(text.split()) if is_cut else text)


def _print_csv(columns: Sequence[str], rows: Iterable[Row]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return _json(value)
    return as_text_cell(value) if isinstance(value, str) else value


def _print_json(columns: Sequence[str], rows: Iterable[Row]) -> None:
    print("[", end="")
    for number, row in enumerate(rows):
        print("," if number else "", _json(dict(zip(columns, row, strict=True))), sep="\n", end="")
    print("\n]")


def _json(value: Any) -> str:
    return json.dumps(_plain(value), ensure_ascii=False, default=str)


def _plain(value: Any) -> Any:
    match value:
        case dict():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None  # JSON has no NaN
        case date() | time():
            return value.isoformat()
    return value
