"""C4: bounded paths from each entrypoint to the effects that it reaches."""

from typing import NamedTuple

import polars as pl

from opora.layers.table import Table, Tables


class PathStep(NamedTuple):
    path_id: str
    entrypoint_id: str
    step: int  # 0 is the handler
    symbol_id: str
    effect: str | None  # on a path's last step: the C6 fact that it ends in
    path: str
    line: int  # of the call that leads on, or of the effect


C4 = Table("c4_execution_paths", PathStep)


def trace_paths(tables: Tables) -> pl.DataFrame:
    return C4.frame()
