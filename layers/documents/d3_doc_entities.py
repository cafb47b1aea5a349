"""D3: the terms, settings, endpoints and commands that the documents define."""

from typing import NamedTuple

from opora.layers.table import Table


class DocEntity(NamedTuple):
    name: str
    kind: str
    definition: str
    path: str
    line: int


D3 = Table("d3_doc_entities", DocEntity)
