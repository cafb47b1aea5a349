"""C6: what a symbol does to the world outside it."""

from typing import NamedTuple

from opora.layers.linking.project import Project
from opora.layers.table import Table


class CodeFact(NamedTuple):
    symbol_id: str
    kind: str  # raises, reads_env, reads_config, sql_table, orm_model, http_call, file_io, ...
    value: str
    access: str | None  # read or write, where the kind has a direction
    path: str
    line: int


C6 = Table("c6_code_facts", CodeFact)


def state_facts(project: Project, path: str) -> list[CodeFact]:
    return []
