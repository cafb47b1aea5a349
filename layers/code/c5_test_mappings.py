"""C5: which tests exercise which symbols."""

from typing import NamedTuple

import polars as pl

from opora.layers.languages.facts import CLASS_KINDS, FUNCTION_KINDS
from opora.layers.linking.project import Project
from opora.layers.table import Table, Tables
from opora.layers.test_mapping.graph import Graph, build_graph, of_node
from opora.layers.test_mapping.reach import first_of_each, reach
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


def map_tests(_project: Project, tables: Tables) -> pl.DataFrame:
    """Each symbol's best tests, and every test that uses it directly."""
    graph = build_graph(tables)
    nodes = graph.nodes
    pairs = _evidence(graph).with_columns(score=_score(), reason=_reason())
    ranked = pairs.filter(pl.col("score") >= LEAST_SCORE).sort(
        "node", "score", "test", descending=[False, True, False]
    )
    is_direct = pl.col("reason") == "direct"
    place = pl.int_range(pl.len())
    others = (
        ranked.filter(~is_direct)
        .filter(place.over("node", of_node(nodes, "path", "test")) < TESTS_PER_FILE)
        .pipe(first_of_each, "node", TESTS_PER_SYMBOL)
    )
    kept = pl.concat([ranked.filter(is_direct), others])
    return C5.conform(
        kept.with_columns(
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
    pairs = reached.join(alike, on=["node", "test"], how="full", coalesce=True)
    return pairs.join(wording.likeness(pairs), on=["node", "test"], how="left").with_columns(
        pl.col("chance", "likeness").fill_null(0).cast(pl.Float64)
    )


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
