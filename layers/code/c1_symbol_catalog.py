"""C1: every definition."""

from typing import NamedTuple

from opora.layers.table import Table


class Symbol(NamedTuple):
    symbol_id: str
    name: str
    qualified_name: str
    kind: str  # module, class, function, method, variable, ...
    path: str
    line: int  # of the defining keyword; start_line includes decorators
    start_line: int
    end_line: int
    signature: str
    doc: str | None
    parent_id: str | None
    is_test: bool  # a test case itself, not merely code in a test file


C1 = Table("c1_symbol_catalog", Symbol)
