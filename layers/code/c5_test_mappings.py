"""C5: which tests exercise which symbols."""

from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.languages.facts import CLASS_KINDS, FUNCTION_KINDS
from opora.layers.table import Table, Tables
from opora.layers.test_mapping.graph import Graph, build_graph, of_node
from opora.layers.test_mapping.ranking import first_of_each, ordered
from opora.layers.test_mapping.reach import reach
from opora.layers.test_mapping.wording import Wording

RELIABLE = 0.5
LEAST_SCORE = 0.015
LEAST_RELIABLE_CHANCE = 0.1
TESTS_PER_SYMBOL = 18  # beside those that use it directly
TESTS_PER_FILE = 5  # of those, so that one long test file does not hide the others


class Coverage(NamedTuple):
    symbol_id: str
    test_id: str
    score: float
    reason: str  # direct, indirect, entrypoint, wording or measured
    path: str  # of the test
    line: int


C5 = Table("c5_test_mappings", Coverage)


def map_tests(tables: Tables) -> pl.DataFrame:
    """Each symbol's best tests, and every test that uses it directly."""
    graph = build_graph(tables)
    nodes = graph.nodes
    pairs = _evidence(graph).with_columns(score=_score()).filter(pl.col("score") >= LEAST_SCORE)
    ranked = ordered(pairs, "node", (1000 - 1000 * pl.col("score")).round(), "test")
    is_direct = (pl.col("hops") == 1) & ~pl.col("requested")
    kept = pl.concat([ranked.filter(is_direct), _best(nodes, ranked.filter(~is_direct))])
    return C5.conform(
        kept.with_columns(
            reason=_reason(),
            symbol_id=of_node(nodes, "symbol_id", "node"),
            test_id=of_node(nodes, "symbol_id", "test"),
            path=of_node(nodes, "path", "test"),
            line=of_node(nodes, "line", "test"),
        )
    )


def _evidence(graph: Graph) -> pl.DataFrame:
    nodes = graph.nodes
    symbols = nodes.filter(~pl.col("in_tests"), pl.col("kind").is_in(CLASS_KINDS | FUNCTION_KINDS))
    wording = Wording(graph, symbols)
    reached = reach(graph).filter(~of_node(nodes, "in_tests", "node"))
    same_language = of_node(nodes, "language", "node") == of_node(nodes, "language", "test")
    alike = wording.candidates().filter(same_language)
    unreached = alike.with_columns(
        chance=pl.lit(0, pl.Float32), hops=pl.lit(0, pl.UInt8), requested=False
    )
    pair = pl.col("test").cast(pl.UInt64) * 2**32 + pl.col("node")
    distinct = pl.concat([reached, unreached]).filter(pair.is_first_distinct())
    pairs = ordered(distinct, "test", pl.lit(0), "node")
    return pairs.with_columns(pl.col("chance").cast(pl.Float64), likeness=wording.likeness(pairs))


def _best(nodes: pl.DataFrame, ranked: pl.DataFrame) -> pl.DataFrame:
    files = of_node(nodes, "file", "test")
    group = ranked.select(pl.col("node").cast(pl.UInt64) * 2**32 + files).to_series().to_numpy()
    by_file = np.argsort(group, kind="stable")
    places = pl.DataFrame({"group": group[by_file], "place": by_file})
    kept = first_of_each(places, "group", TESTS_PER_FILE)["place"].sort()
    return first_of_each(ranked[kept], "node", TESTS_PER_SYMBOL)


def _score() -> pl.Expr:
    chance = pl.col("chance")
    # The weights, here and in wording.py, were fitted to tests traced in eleven projects.
    log_odds = pl.col("likeness") + 1.6 * chance + 3.2 * chance**2 - 4.0
    estimate = 1 / (1 + (-log_odds).exp())
    # A short, unconditional way there is enough by itself; words alone are never enough.
    floor = 0.7 * chance**4
    return (
        pl.when(chance >= LEAST_RELIABLE_CHANCE)
        .then(pl.max_horizontal(estimate, floor + estimate * (0.99 - floor) * floor))
        .otherwise(estimate * (RELIABLE - 0.01))
        .round(3)
    )


def _reason() -> pl.Expr:
    return (
        pl.when("requested")
        .then(pl.lit("entrypoint"))
        .when(pl.col("hops") == 1)
        .then(pl.lit("direct"))
        .when(pl.col("hops") > 1)
        .then(pl.lit("indirect"))
        .otherwise(pl.lit("wording"))
    )
