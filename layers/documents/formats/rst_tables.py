"""The grid, simple and list tables of reStructuredText."""

import re

from opora.layers.documents.outline import Block

# The index of a row's first line, and its cells with their line breaks.
Row = tuple[int, list[str]]

_GRID_BORDER = re.compile(r"\+[-=][-=+]*\+")
_SIMPLE_BORDER = re.compile(r"=+(?: +=+)+")


def starts_table(text: str) -> bool:
    return bool(_GRID_BORDER.fullmatch(text) or _SIMPLE_BORDER.fullmatch(text))


def read_table(texts: list[str], indents: list[int], at: int) -> tuple[int, list[Row]]:
    """The index after the table that starts at `at`, and its rows, the heading row first."""
    return _read_grid(texts, at) if texts[at][0] == "+" else _read_simple(texts, indents, at)


def make_rows(list_table: Block) -> None:
    """Turn a list of lists, already read as such, into rows."""
    columns: list[str] = []
    for row in list_table.children:
        texts = [cell.first_paragraph() for cell in row.children]
        row.kind = "row"
        row.fill_row(texts, columns)
        columns = columns or texts
        for cell in row.children:
            for block in cell.children[:1]:
                block.kind = "row"  # so that its text is not read again as a paragraph


def _read_grid(texts: list[str], at: int) -> tuple[int, list[Row]]:
    rows: list[Row] = []
    while texts[at].startswith(("+", "|")):
        if texts[at][0] == "|":
            cells = [cell.strip() for cell in texts[at].strip("|").split("|")]
            _extend(rows, at, cells, is_new=texts[at - 1][0] == "+")
        at += 1
    return at, rows


def _read_simple(texts: list[str], indents: list[int], at: int) -> tuple[int, list[Row]]:
    starts = [column.start() for column in re.finditer("=+", texts[at])]
    columns = [slice(*ends) for ends in zip(starts, [*starts[1:], None], strict=True)]
    rows: list[Row] = []
    has_heading = False
    for index in range(at + 1, len(texts) - 1):
        if _SIMPLE_BORDER.fullmatch(texts[index]):
            # One border may end the heading; the next ends the table.
            if has_heading or not texts[index + 1]:
                return index + 1, rows
            has_heading = True
        elif texts[index].strip("- "):
            line = " " * (indents[index] - indents[at]) + texts[index]
            cells = [line[column].strip() for column in columns]
            _extend(rows, index, cells, is_new=bool(cells[0]))
    # With no closing border it was not a table.
    return at + 1, []


def _extend(rows: list[Row], index: int, cells: list[str], is_new: bool) -> None:
    if is_new or not rows:
        rows.append((index, cells))
        return
    above = rows[-1][1]
    for column, cell in enumerate(cells[: len(above)]):
        above[column] += f"\n{cell}"
