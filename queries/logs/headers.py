"""Which row of a table is its header. Titles and notes may stand above it."""

import re
from collections.abc import Sequence

from opora.queries.logs.columns import Columns
from opora.queries.logs.exports.registry import exports_with
from opora.queries.logs.settings import LogField

HEADER_SEARCH_ROWS = 50
_DATA_CELL = re.compile(r"[\d\s.,:/TZ+-]+")


def find_header(rows: Sequence[Sequence[str]], columns: Columns) -> int | None:
    """The index of the row that names the most fields, the question among them."""
    best, most = None, 0
    filled = [[cell for cell in row if cell.strip()] for row in rows]
    for index, cells in enumerate(filled):
        fields = columns.fields_among(cells) | nested_fields(cells, columns)
        if exports_with({cell.strip() for cell in cells}):
            fields.add("query")
        # Under a header of unknown names, a cell that says "question" is just a value.
        has_values = index > 0 and any(map(_DATA_CELL.fullmatch, cells))
        is_under_a_row = index > 0 and len(filled[index - 1]) >= max(len(cells), 2)
        is_data = len(fields) == 1 and (has_values or is_under_a_row)
        is_data &= "query" not in columns.mapped
        if "query" in fields and not is_data and len(fields) > most:
            best, most = index, len(fields)
        elif best is None and len(fields) > max(most, 1):
            # A header with no question: only a row that names as many fields can outrank it.
            most = len(fields) - 1
    return best


def nested_fields(names: Sequence[str], columns: Columns) -> set[LogField]:
    """The fields mapped to a path inside one of these columns."""
    return {
        field
        for field, path in columns.mapped.items()
        if "." in path and path.partition(".")[0] in names
    }


def likeliest_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """The row to show when none names a question."""
    return max(rows, key=lambda row: sum(bool(cell.strip()) for cell in row), default=[])
