"""C5: which tests exercise which symbols."""

from typing import NamedTuple

from opora.layers.table import Table


class Coverage(NamedTuple):
    symbol_id: str
    test_id: str
    score: float
    reason: str
    path: str  # of the test
    line: int


C5 = Table("c5_test_mappings", Coverage)
