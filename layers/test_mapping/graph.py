"""Symbols as numbered nodes, joined by the chance that running one runs another."""

from typing import NamedTuple

import polars as pl

from opora.layers.languages.facts import CLASS_KINDS, FUNCTION_KINDS
from opora.layers.languages.registry import languages
from opora.layers.table import Tables
from opora.layers.test_mapping.entrypoints import requested_handlers

# The chance that a symbol runs, given that the one which leads to it does.
CERTAIN = 0.95
CONDITIONAL = 0.7  # for each branch around a call, up to two
PROPERTY = 0.8
REFERENCE = 0.45  # a function or class that is passed on, not called
FIXTURE = 0.6  # it runs, but to prepare the test rather than to be tested
INNER = 0.7  # a function defined within a function
MEMBER = 0.3  # a method of a class that is used
OVERRIDE = 0.6  # less for each further override of the same method


class Graph(NamedTuple):
    nodes: (
        pl.DataFrame
    )  # from C1, with numbers for node, file and language, parent (a node) and in_tests
    edges: pl.DataFrame  # source, target, chance, and whether it is `requested` of an entrypoint
    test_code: pl.DataFrame  # the C0 chunks of symbols among the tests


def build_graph(tables: Tables) -> Graph:
    test_paths = tables["files"].filter("is_test")["path"].implode()
    nodes = (
        tables["c1_symbol_catalog"]
        .select("symbol_id", "parent_id", "name", "kind", "path", "line", "is_test")
        .join(tables["files"].select("path", "language"), on="path", how="left")
        .sort("path", "line", "symbol_id")
        # Ties among tests go by node, so this order spreads a symbol's tests over several files.
        .sort(pl.int_range(pl.len()).over("path", "is_test"), maintain_order=True)
        .with_row_index("node")
        .with_columns(
            pl.col("language").rank("dense"),
            file=pl.col("path").rank("dense"),
            in_tests=pl.col("path").is_in(test_paths) | pl.col("is_test"),
        )
    )

    def node_of(column: str) -> pl.Expr:
        ids = nodes["symbol_id"], nodes["node"]
        return pl.col(column).replace_strict(*ids, default=None, return_dtype=pl.UInt32)

    nodes = nodes.with_columns(parent=node_of("parent_id"))
    ends = {"source": node_of("source_id"), "target": node_of("target_id")}
    relations = tables["c2_symbol_relations"].filter(pl.col("kind") != "imports")
    relations = relations.drop_nulls("target_id").with_columns(**ends)
    test_code = (
        tables["c0_source_chunks"]
        .join(nodes.filter("in_tests"), on="symbol_id", how="semi")
        .sort("path", "start_line")
    )
    written = pl.concat([_by_relation(nodes, relations), _by_nesting(nodes)])
    requests = requested_handlers(tables, test_code, nodes).select(
        **ends, chance=pl.lit(CERTAIN, pl.Float32), requested=True
    )
    edges = pl.concat([written.with_columns(requested=False), requests]).drop_nulls()
    return Graph(nodes, edges.filter(~of_node(nodes, "is_test", "target")), test_code)


def of_node(nodes: pl.DataFrame, column: str, node: str) -> pl.Expr:
    """A column of `nodes`, for the node that another column holds."""
    return pl.lit(nodes[column]).gather(pl.col(node))


def _by_relation(nodes: pl.DataFrame, relations: pl.DataFrame) -> pl.DataFrame:
    kind, resolved_by = pl.col("kind"), pl.col("resolved_by")
    # A test's own branches and loops are there to be run.
    in_tests = of_node(nodes, "in_tests", "source")
    conditions = pl.when(in_tests).then(0).otherwise(pl.col("conditions").clip(0, 2))
    overrides = kind == "overrides"
    chance = (
        pl.when(kind == "calls")
        .then(CERTAIN * CONDITIONAL**conditions)
        .when(overrides)
        .then(OVERRIDE / pl.len().over("target", "kind").sqrt())
        .when(kind == "inherits")
        .then(CERTAIN)
        .when(resolved_by == "property")
        .then(pl.when(in_tests).then(CERTAIN).otherwise(PROPERTY))
        .when(in_tests & of_node(nodes, "kind", "target").is_in(["variable", "constant"]))
        .then(CERTAIN)
        .when(resolved_by == "injection")
        .then(FIXTURE)
        .when((kind == "decorates") & in_tests)
        .then(PROPERTY)
        .otherwise(REFERENCE)
    )
    return relations.drop_nulls(["source", "target"]).select(
        source=pl.when(overrides).then("target").otherwise("source"),
        target=pl.when(overrides).then("source").otherwise("target"),
        chance=chance.cast(pl.Float32),
    )


def _by_nesting(nodes: pl.DataFrame) -> pl.DataFrame:
    """A function runs those defined in it; an object, its constructor; a test, its set-up."""
    first = [n for each in languages().values() for n in each.constructors + each.set_up_methods]
    inner = nodes.filter(pl.col("kind").is_in(CLASS_KINDS | FUNCTION_KINDS)).drop_nulls("parent")
    outer_kind = of_node(nodes, "kind", "parent")
    is_suite = pl.col("is_test").any().over("parent")
    chance = (
        pl.when(outer_kind.is_in(FUNCTION_KINDS))
        .then(pl.when("in_tests").then(CERTAIN).otherwise(INNER))
        .when(outer_kind.is_in(CLASS_KINDS) & pl.col("name").is_in(first))
        .then(CERTAIN)
        .when(outer_kind.is_in(CLASS_KINDS) & ~is_suite)
        .then(MEMBER)
    )
    inward = inner.select(source="parent", target="node", chance=chance.cast(pl.Float32))
    outward = inner.filter("is_test", outer_kind != "module").select(
        source="node", target="parent", chance=pl.lit(PROPERTY, pl.Float32)
    )
    return pl.concat([inward.drop_nulls(), outward])
