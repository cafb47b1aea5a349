"""Every file seen in a repository, with what became of it."""

from typing import NamedTuple

from opora.layers.core.table import Table


class File(NamedTuple):
    path: str
    language: str | None
    is_test: bool
    status: str  # indexed, partial or skipped
    reason: str | None
    line_count: int


FILES = Table("files", File)
