"""D1: every document."""

from typing import NamedTuple

from opora.layers.table import Table


class CataloguedDocument(NamedTuple):
    path: str
    title: str
    kind: str  # readme, guide, reference, decision or changelog
    language: str  # ru or en
    line_count: int


D1 = Table("d1_document_catalog", CataloguedDocument)
