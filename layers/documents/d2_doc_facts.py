"""D2: what the documents state: requirements, defaults, deprecations, warnings."""

from typing import NamedTuple

from opora.layers.table import Table


class DocFact(NamedTuple):
    kind: str
    subject: str
    text: str
    path: str
    line: int


D2 = Table("d2_doc_facts", DocFact)
