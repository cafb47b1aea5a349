"""How far a test speaks of a symbol: by its name, its class and its module.

This finds the tests of plugins, visitors and hooks, which no call leads to, and it chooses among
the many tests that reach a symbol. A word counts for more the fewer tests use it.
"""

from math import log

import polars as pl

from opora.layers.search.words import piece_terms
from opora.layers.test_mapping.graph import Graph, of_node
from opora.layers.test_mapping.reach import first_of_each

# What a word is worth, by where the test has it.
IN_NAME, IN_SUITE, IN_PATH, IN_BODY = 1.0, 0.8, 0.7, 0.4
# And by where the symbol has it, in log-odds. The whole name is shared among namesakes.
OF_NAME, OF_OWNER, OF_MODULE, WHOLE_NAME = 1.7, 2.4, 1.85, 3.3
# A test shows its subject early, and reading on costs time for no gain.
BODY_CHARS = 500
TESTS_PER_WORD = 20
WORDS_PER_SYMBOL = 3


class Wording:
    def __init__(self, graph: Graph, symbols: pl.DataFrame) -> None:
        tests = graph.nodes.filter("is_test")
        names = _names_in_tests(graph, tests), _names_of_symbols(graph, symbols)
        words = _split(pl.concat([each["name"] for each in names]).unique().sort())
        wholes = words.filter("is_whole").join(symbols, on="name", how="semi")
        words = pl.concat([words.filter(~pl.col("is_whole")), wholes])
        self._uses = (
            names[0]
            .join(words, on="name")
            .group_by("word", "test")
            .agg(use=pl.when("is_whole").then(pl.lit(1, pl.Float32)).otherwise("use").max())
        )
        rarity = (1 + len(tests) / (1 + pl.col("len"))).log() / log(2 + len(tests))
        rarities = self._uses.group_by("word").len().select("word", rarity=rarity)
        self._words = (
            names[1]
            .join(words, on="name")
            .join(rarities, on="word")
            .select(
                "node",
                "word",
                worth=pl.when("is_whole").then("whole").otherwise("piece") * pl.col("rarity"),
            )
            .filter(pl.col("worth") > 0)
            .with_columns(
                (pl.col("worth") * 1000).cast(pl.Int32)
            )  # whole numbers add up alike in any order
            .group_by("node", "word")
            .sum()
        )

    def candidates(self) -> pl.DataFrame:
        """For each symbol, the tests that make most of its rarest words."""
        uses = self._uses.sort("word", "use", "test", descending=[False, True, False])
        words = self._words.sort("node", "worth", "word", descending=[False, True, False])
        best_uses = first_of_each(uses, "word", TESTS_PER_WORD)
        best_words = first_of_each(words, "node", WORDS_PER_SYMBOL)
        return best_words.join(best_uses, on="word").select("node", "test").unique()

    def likeness(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """For those pairs of node and test that share a word, `likeness` in log-odds."""
        shared = (
            pairs.select("node", "test")
            .join(self._words, on="node")
            .join(self._uses, on=["word", "test"])
        )
        worth = (pl.col("worth") * pl.col("use")).cast(pl.Int32)
        return (
            shared.with_columns(likeness=worth)
            .group_by("node", "test")
            .agg(pl.col("likeness").sum() / 1000)
        )


def _names_in_tests(graph: Graph, tests: pl.DataFrame) -> pl.DataFrame:
    bodies = graph.test_code.unique("symbol_id", keep="first").join(tests, on="symbol_id")
    # The first folder is the same for every test.
    path = pl.col("path").str.replace(r"^[^/]*/", "").str.replace(r"\.\w+$", "")
    places = (
        (tests, pl.col("name"), IN_NAME),
        (tests, _owner(graph), IN_SUITE),
        (tests, path, IN_PATH),
        (bodies, pl.col("text").str.head(BODY_CHARS).str.extract_all(r"\w{3,}"), IN_BODY),
    )
    found = [
        rows.select(test="node", name=name, use=pl.lit(use, pl.Float32))
        for rows, name, use in places
    ]
    return pl.concat([*found[:-1], found[-1].explode("name")]).drop_nulls()


def _names_of_symbols(graph: Graph, symbols: pl.DataFrame) -> pl.DataFrame:
    module = pl.col("path").str.extract(r"([^/]+?)(?:/(?:__init__|index|mod))?\.\w+$")
    places = (
        (pl.col("name"), OF_NAME, WHOLE_NAME / pl.len().over("name")),
        (_owner(graph), OF_OWNER, pl.lit(0.0)),
        (module, OF_MODULE, pl.lit(0.0)),
    )
    return pl.concat(
        symbols.select("node", name=name, piece=pl.lit(piece), whole=whole)
        for name, piece, whole in places
    ).drop_nulls()


def _owner(graph: Graph) -> pl.Expr:
    is_nested = of_node(graph.nodes, "kind", "parent") != "module"
    return pl.when(is_nested).then(of_node(graph.nodes, "name", "parent"))


def _split(names: pl.Series) -> pl.DataFrame:
    """Numbered words for each name: the stems of its pieces, and the name as a whole."""
    numbers: dict[str, int] = {}
    pieces = [
        (name, numbers.setdefault(term, len(names) + len(numbers)))
        for name in names
        for term in dict.fromkeys(piece_terms(name))
    ]
    schema = {"name": pl.String, "word": pl.UInt32}
    split = pl.DataFrame(list(zip(*pieces, strict=True)) or None, schema, orient="col")
    whole = names.to_frame("name").with_row_index("word").select("name", "word", is_whole=True)
    return pl.concat([split.with_columns(is_whole=False), whole])
