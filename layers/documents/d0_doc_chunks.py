"""D0: the sections of every document."""

from typing import NamedTuple

from opora.layers.table import Table


class DocChunk(NamedTuple):
    path: str
    headings: list[str]
    start_line: int
    end_line: int
    text: str


D0 = Table("d0_doc_chunks", DocChunk)
