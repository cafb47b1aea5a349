"""C3: the ways into a program."""

from typing import NamedTuple

import polars as pl

from opora.layers.linking.project import Project
from opora.layers.table import Table, Tables


class Entrypoint(NamedTuple):
    entrypoint_id: str
    kind: str  # http, cli, script, main, task, ...
    method: str | None
    route: str
    route_complete: bool  # false where a prefix could not be worked out
    symbol_id: str | None
    framework: str
    path: str
    line: int


C3 = Table("c3_entrypoints", Entrypoint)


def find_entrypoints(project: Project, tables: Tables) -> pl.DataFrame:
    return C3.frame()
