"""A notebook as the text that is indexed: its cells, each line where the file has it."""

import json
import re
from collections.abc import Iterator
from typing import Any

# Separates the lines of a cell that the file keeps on one line.
LINE_BREAK = " ⏎ "

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[][{}:\n]')
# These run the rest of their cell as Python.
_PYTHON_MAGIC = re.compile(r"%%(?:time|timeit|capture|prun|debug|python3?)\b")


def cell_text(notebook: str) -> str:
    """Code stays as it is, other cells become comments, and every other line is blank.

    Text that is no notebook is returned unchanged.
    """
    try:
        document = json.loads(notebook)
        is_python = _kernel_language(document).startswith("python")
        cells = document.get("cells") or [
            cell for sheet in document.get("worksheets", ()) for cell in sheet["cells"]
        ]
        is_code = [is_python and _is_python_cell(cell) for cell in cells]
        pieces = list(_source_pieces(notebook))
        rows: list[list[str]] = [[] for _ in range(notebook.count("\n") + 1)]
        for cell, row, piece in pieces:
            lines = piece.replace("\r", "").removesuffix("\n").split("\n")
            rows[row] += lines if is_code[cell] else [f"# {line}".rstrip() for line in lines]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return notebook
    # A lone surrogate is valid in JSON, and nowhere else.
    return "\n".join(map(LINE_BREAK.join, rows)).encode("utf-8", "replace").decode()


def _kernel_language(document: dict[str, Any]) -> str:
    metadata = document.get("metadata") or {}
    named = (metadata.get("kernelspec") or {}).get("language")
    return str(named or (metadata.get("language_info") or {}).get("name") or "python").lower()


def _is_python_cell(cell: dict[str, Any]) -> bool:
    source = "".join(cell.get("source") or cell.get("input") or "").lstrip()
    is_foreign = source.startswith("%%") and not _PYTHON_MAGIC.match(source)
    return cell.get("cell_type") == "code" and not is_foreign


def _source_pieces(notebook: str) -> Iterator[tuple[int, int, str]]:
    """Each string of a cell's source, with the cell's number and the string's line, from 0."""
    keys: list[str] = []  # for each open bracket, the key being read there; "" in a list
    cell, row, string = -1, 0, ""
    for found in _TOKEN.finditer(notebook):
        token = found[0]
        if token == "\n":
            row += 1
        elif token in "[{":
            cell += token == "{" and _within_cells(keys) == []
            keys.append("")
        elif token in "]}":
            keys.pop()
        elif token == ":":
            keys[-1] = json.loads(string)
        else:
            string = token
            is_key = notebook[found.end() : found.end() + 8].lstrip().startswith(":")
            if not is_key and (_within_cells(keys) or [""])[0] in ("source", "input"):
                yield cell, row, json.loads(token)


def _within_cells(keys: list[str]) -> list[str] | None:
    """The keys below the list of cells, which the format's third version kept in worksheets."""
    keys = keys[2:] if keys[:1] == ["worksheets"] else keys
    return keys[2:] if keys[:2] == ["cells", ""] else None
