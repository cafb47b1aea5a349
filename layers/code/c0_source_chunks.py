"""C0: syntax-aligned pieces of every indexed text file. A file's chunks tile its lines."""

from typing import NamedTuple

from opora.layers.table import Table


class Chunk(NamedTuple):
    path: str
    start_line: int
    end_line: int
    text: str
    symbol_id: str | None  # the innermost definition that holds the whole chunk


C0 = Table("c0_source_chunks", Chunk)
