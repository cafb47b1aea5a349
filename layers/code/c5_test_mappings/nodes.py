"""C1's symbols as numbered nodes."""

import polars as pl

from opora.layers.core.reads import among, read
from opora.layers.core.rows import Mask, RowNumbers, id_numbers, numbers
from opora.layers.core.table import Tables
from opora.layers.syntax.facts import CLASS_KINDS, FUNCTION_KINDS

IS_CLASS = pl.col("kind").is_in(CLASS_KINDS)
IS_FUNCTION = pl.col("kind").is_in(FUNCTION_KINDS)


class Nodes:
    """The tests are the first `test_count` nodes.

    `rows` has some of C1's columns, the `language`, and numbers for `node`, `parent` and `file`;
    also `in_tests`, for any test code, and `is_mapped`, for the symbols that C5 finds tests for.
    """

    def __init__(self, tables: Tables) -> None:
        files = (
            read(tables, "files", "path", "language", "is_test")
            .sort("path")
            .rename({"is_test": "in_tests"})
            .with_row_index("file")
        )
        self.rows = (
            _symbols(tables, files.filter("in_tests")["path"])
            .join(files, on="path")
            .sort("file", "line", "symbol_id")
            # Ties among tests go by node, so this order spreads a symbol's tests over the files.
            .sort(
                pl.when("is_test").then(pl.col("is_test").cum_sum().over("file")),
                nulls_last=True,
                maintain_order=True,
            )
            .with_row_index("node")
            .with_columns(in_tests=pl.col("in_tests") | pl.col("is_test"))
        )
        self._numbers = RowNumbers(id_numbers(self.rows["symbol_id"]))
        self.rows = self.rows.with_columns(
            parent=self.nodes_of(self.rows["parent_id"]),
            is_mapped=(IS_CLASS | IS_FUNCTION) & ~pl.col("in_tests"),
        )
        self.files = numbers(self.rows["file"])
        self.count = len(self.rows)
        self.test_count = int(self.rows["is_test"].sum())

    def where(self, condition: str | pl.Expr) -> Mask:
        return self.rows.select(condition).to_series().to_numpy()

    def nodes_of(self, symbol_ids: pl.Series) -> pl.Series:
        return self._numbers.of_runs(id_numbers(symbol_ids)).cast(pl.UInt32)

    def at(self, node: str, value: str | pl.Expr) -> pl.Expr:
        """A value from `rows`, for a column of nodes."""
        return pl.lit(self.rows.select(value).to_series()).gather(pl.col(node))


def _symbols(tables: Tables, test_files: pl.Series) -> pl.DataFrame:
    """With the line 0 in the product, so that an edit which moves lines there is no change."""
    c1 = "c1_symbol_catalog"
    symbols = read(tables, c1, "symbol_id", "parent_id", "name", "kind", "path", "is_test")
    # Some languages keep tests in the product's files.
    with_tests = among("path", pl.concat([test_files, symbols.filter("is_test")["path"]]))
    lines = pl.zeros(len(symbols), pl.Int32, eager=True).alias("line")
    at = symbols.select(with_tests.expression()).to_series().arg_true()
    return symbols.with_columns(
        lines.scatter(at, read(tables, c1, "line", where=with_tests)["line"])
    )
