"""D5: links between documents."""

from typing import NamedTuple

from opora.layers.table import Table


class DocRelation(NamedTuple):
    source: str
    target: str
    kind: str
    broken: bool
    path: str
    line: int


D5 = Table("d5_doc_relations", DocRelation)
