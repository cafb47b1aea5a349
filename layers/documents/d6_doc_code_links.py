"""D6: mentions of code in documents, linked to what they name."""

from typing import NamedTuple

import polars as pl

from opora.layers.table import Table, Tables


class CodeLink(NamedTuple):
    path: str
    line: int
    mention: str
    kind: str  # symbol, path or route
    symbol_id: str | None
    target_path: str | None
    status: str  # linked, ambiguous or stale


D6 = Table("d6_doc_code_links", CodeLink)


def link_mentions(tables: Tables) -> pl.DataFrame:
    return D6.frame()
