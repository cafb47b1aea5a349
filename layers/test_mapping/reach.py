"""The tests likeliest to reach each node."""

import polars as pl

MAX_HOPS = 7
TESTS_PER_NODE = 10
LEAST_CHANCE = 0.03


def spread(starts: pl.DataFrame, edges: pl.DataFrame) -> pl.DataFrame:
    """From rows of node, test and chance, follow the edges; `hops` counts those followed.

    Each node passes on only its best few tests, so the work is linear in the edges.
    """
    edges = edges.group_by("source", "target").agg(step=pl.col("chance").max())
    frontier = starts.with_columns(hops=pl.lit(0, pl.UInt8))
    best = frontier
    for hops in range(1, MAX_HOPS + 1):
        reached = (
            frontier.join(edges, left_on="node", right_on="source")
            .select(
                node="target",
                test="test",
                chance=pl.col("chance") * pl.col("step"),
                hops=pl.lit(hops, pl.UInt8),
            )
            .filter(pl.col("chance") >= LEAST_CHANCE)
        )
        best = _best(pl.concat([best, reached]))
        frontier = best.filter(hops=hops)
    return best


def _best(rows: pl.DataFrame) -> pl.DataFrame:
    return (
        rows.sort("node", "chance", "hops", "test", descending=[False, True, False, False])
        .unique(["node", "test"], keep="first", maintain_order=True)
        .filter(pl.int_range(pl.len()).over("node") < TESTS_PER_NODE)
    )
