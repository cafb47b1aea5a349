"""The tests likeliest to reach each node."""

import polars as pl

from opora.layers.test_mapping.graph import Graph
from opora.layers.test_mapping.ranking import first_of_each, ordered

MAX_HOPS = 6
TESTS_PER_NODE = 14
LEAST_CHANCE = 0.05


def reach(graph: Graph) -> pl.DataFrame:
    """Rows of node, test, chance, hops, and whether the way there led through an entrypoint.

    Every first step of a test is kept. Beyond that a node keeps and passes on only its best few
    tests, so the work is linear in the edges.
    """
    edges = graph.edges.sort("chance", "requested").unique(["source", "target"], keep="last")
    tests = graph.nodes.filter("is_test")["node"].implode()
    first_steps = edges.filter(pl.col("source").is_in(tests)).select(
        node="target",
        test="source",
        chance="chance",
        hops=pl.lit(1, pl.UInt8),
        requested="requested",
    )
    frontier = best = _best(first_steps)
    for hops in range(2, MAX_HOPS + 1):
        further = frontier.join(edges, left_on="node", right_on="source", suffix="_step").select(
            node="target",
            test="test",
            chance=pl.col("chance") * pl.col("chance_step"),
            hops=pl.lit(hops, pl.UInt8),
            requested=pl.col("requested") | pl.col("requested_step"),
        )
        best = _best(pl.concat([best, further.filter(pl.col("chance") >= LEAST_CHANCE)]))
        frontier = best.filter(hops=hops)
    return _likeliest_ways(pl.concat([best, first_steps]))


def _best(rows: pl.DataFrame) -> pl.DataFrame:
    return first_of_each(_likeliest_ways(rows), "node", TESTS_PER_NODE)


def _likeliest_ways(rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each node and test, in order of node and then of chance."""
    unlikelihood = ((1 - pl.col("chance")) * 1000).round()
    level = (unlikelihood * 8 + pl.col("hops")) * 2 + pl.col("requested")
    pair = pl.col("node").cast(pl.UInt64) * 2**32 + pl.col("test")
    # Rounded, so that two ways which sort alike are alike.
    rounded = rows.with_columns(chance=(1 - unlikelihood / 1000).cast(pl.Float32))
    return ordered(rounded, "node", level, "test").filter(pair.is_first_distinct())
