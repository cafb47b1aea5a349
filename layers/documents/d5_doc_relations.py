"""D5: links between documents."""

from typing import NamedTuple

import polars as pl

from opora.layers.table import Table, Tables


class DocRelation(NamedTuple):
    source: str
    target: str
    kind: str
    broken: bool
    path: str
    line: int


D5 = Table("d5_doc_relations", DocRelation)


def relate_documents(tables: Tables) -> pl.DataFrame:
    return D5.frame()
