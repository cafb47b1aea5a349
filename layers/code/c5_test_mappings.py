"""C5: which tests exercise which symbols."""

from typing import NamedTuple

import polars as pl

from opora.layers.linking.project import Project
from opora.layers.table import Table, Tables
from opora.layers.test_mapping.graph import build_graph, of_node
from opora.layers.test_mapping.reach import spread


class Coverage(NamedTuple):
    symbol_id: str
    test_id: str
    score: float
    reason: str
    path: str  # of the test
    line: int


C5 = Table("c5_test_mappings", Coverage)


def map_tests(_project: Project, tables: Tables) -> pl.DataFrame:
    graph = build_graph(tables)
    nodes = graph.nodes
    tests = nodes.filter("is_test").select("node", test="node", chance=pl.lit(1, pl.Float32))
    found = spread(tests, graph.edges).filter(~of_node(nodes, "in_tests", "node"))
    return C5.conform(
        found.select(
            symbol_id=of_node(nodes, "symbol_id", "node"),
            test_id=of_node(nodes, "symbol_id", "test"),
            score=pl.col("chance").cast(pl.Float64).round(3),
            reason=pl.when(hops=1).then(pl.lit("direct")).otherwise(pl.lit("indirect")),
            path=of_node(nodes, "path", "test"),
            line=of_node(nodes, "line", "test"),
        )
    )
