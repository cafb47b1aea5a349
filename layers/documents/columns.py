"""What the columns of a table in a document hold, told by their headings."""

from functools import lru_cache

from opora.layers.documents.outline import Block
from opora.layers.documents.vocabulary import first_match


def cells_by_meaning(row: Block) -> dict[str, str]:
    """A row's filled cells, under the names of the vocabulary's `columns` table."""
    cells: dict[str, str] = {}
    for heading, text in (row.cells or {}).items():
        if (meaning := _meaning(heading)) and text.strip("-—– "):
            cells.setdefault(meaning, text)
    return cells


def row_name(row: Block) -> str:
    return next(iter((row.cells or {}).values()), "").strip("`* ")


@lru_cache(maxsize=1024)
def _meaning(heading: str) -> str | None:
    return first_match("columns", heading.strip("`*?: "))
