"""C2: every site where one symbol refers to another."""

from typing import NamedTuple

from opora.layers.table import Table


class Relation(NamedTuple):
    kind: str  # calls, imports, inherits, overrides, decorates, references
    source_id: str
    target_id: str | None
    target_name: str
    path: str
    line: int
    resolved_by: str | None


C2 = Table("c2_symbol_relations", Relation)
