"""How far a test speaks of a symbol: by its name, its class and its module.

This finds the tests of plugins, visitors and hooks, which no call leads to, and it chooses among
the many tests that reach a symbol. A word counts for more the fewer tests use it.
"""

from math import log

import numpy as np
import polars as pl

from opora.layers.search.words import piece_terms
from opora.layers.test_mapping.graph import Graph, of_node
from opora.layers.test_mapping.ranking import first_of_each, ordered

# What a word is worth, by where the test has it.
IN_NAME, IN_SUITE, IN_PATH, IN_BODY = 10, 8, 7, 4  # in tenths
# And by where the symbol has it, in log-odds. The whole name is shared among namesakes.
OF_NAME, OF_OWNER, OF_MODULE, WHOLE_NAME = 1.7, 2.4, 1.85, 3.3
# A test shows its subject early, and reading on costs time for no gain.
BODY_CHARS = 500
TESTS_PER_WORD = 20
WORDS_PER_SYMBOL = 3
# Of the table of tests by words, which is filled for a few tests at a time.
TABLE_CELLS = 2**22


class Wording:
    def __init__(self, graph: Graph, symbols: pl.DataFrame) -> None:
        tests = graph.nodes.filter("is_test")
        in_tests, of_symbols = _names_in_tests(graph, tests), _names_of_symbols(graph, symbols)
        words = _words(in_tests["name"], of_symbols["name"], symbols["name"])
        use = pl.when("is_whole").then(pl.lit(IN_NAME, pl.UInt8)).otherwise("use")
        uses = in_tests.join(words, on="name").select("word", "test", use=use)
        # Rows of word, test and use: one for each pair, a word's best use first.
        self._uses = ordered(uses, "word", IN_NAME - pl.col("use"), "test").filter(
            (pl.col("word").cast(pl.UInt64) * 2**32 + pl.col("test")).is_first_distinct()
        )
        rarity = (1 + len(tests) / (1 + pl.col("len"))).log() / log(2 + len(tests))
        rarities = self._uses.group_by("word").len().select("word", rarity=rarity)
        worth = pl.when("is_whole").then("whole").otherwise("piece") * pl.col("rarity")
        worths = (
            of_symbols.join(words, on="name")
            .join(rarities, on="word")
            # In hundredths: whole numbers add up alike in any order.
            .select("node", "word", worth=(worth * 100).cast(pl.Int32))
            .filter(pl.col("worth") > 0)
            .group_by("node", "word")
            .sum()
        )
        # Rows of node, word and worth: a symbol's best word first.
        self._worths = ordered(worths, "node", 1023 - pl.col("worth"), "word")

    def candidates(self) -> pl.DataFrame:
        """For each symbol, the tests that make most of its rarest words. Pairs may repeat."""
        best_uses = first_of_each(self._uses, "word", TESTS_PER_WORD)
        best_words = first_of_each(self._worths, "node", WORDS_PER_SYMBOL)
        return best_words.join(best_uses, on="word").select("node", "test")

    def likeness(self, pairs: pl.DataFrame) -> pl.Series:
        """In log-odds, for pairs of node and test that are in order of test."""
        nodes, tests = (pairs[column].to_numpy().astype(np.int64) for column in ("node", "test"))
        owners, words, worths = (column.to_numpy() for column in self._worths)
        if not len(nodes) or not len(words):
            return pl.Series(np.zeros(len(nodes)))
        counts = np.bincount(owners, minlength=nodes.max() + 1)
        starts = np.cumsum(counts) - counts
        used_words, users, uses = (column.to_numpy() for column in self._uses.sort("test"))
        width = int(used_words.max()) + 1
        table = np.zeros((max(1, TABLE_CELLS // width), width), np.uint8)
        likeness = np.zeros(len(nodes))
        for first in range(0, tests[-1] + 1, len(table)):
            span = first, first + len(table)
            own, asked = slice(*np.searchsorted(users, span)), slice(*np.searchsorted(tests, span))
            table[users[own] - first, used_words[own]] = uses[own]
            # One item for each word of each pair's symbol.
            sizes = counts[nodes[asked]]
            pair = np.repeat(np.arange(len(sizes)), sizes)
            item = np.arange(len(pair)) + (starts[nodes[asked]] - np.cumsum(sizes) + sizes)[pair]
            found = table[tests[asked][pair] - first, words[item]]
            likeness[asked] = np.bincount(pair, found * worths[item], len(sizes))
            table[users[own] - first, used_words[own]] = 0
        return pl.Series(likeness / 1000)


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
        rows.select(test="node", name=name, use=pl.lit(use, pl.UInt8)) for rows, name, use in places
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


def _words(in_tests: pl.Series, of_symbols: pl.Series, wholes: pl.Series) -> pl.DataFrame:
    """Each name's numbered words: the stems of its pieces and, for a symbol's own, the whole.

    A word that no symbol has is left out.
    """
    names = pl.concat([in_tests, of_symbols]).unique().to_frame("name")
    # A rough cut leaves a tenth as many distinct strings for the exact and slower one.
    rough = pl.col("name").str.extract_all(r"\p{Lu}*\p{Ll}+|\p{Lu}+|\p{Lo}+")
    pieces = names.with_columns(piece=rough).explode("piece").drop_nulls()
    distinct = pieces["piece"].unique()
    terms = pl.Series([" ".join(piece_terms(piece)) for piece in distinct], dtype=pl.String)
    stems = pl.DataFrame({"piece": distinct, "term": terms.str.extract_all(r"\S+")}).explode("term")
    split = pieces.join(stems.drop_nulls(), on="piece").select("name", "term", is_whole=False)
    whole = wholes.unique().to_frame("name").with_columns(term="=" + pl.col("name"), is_whole=True)
    words = pl.concat([split, whole]).unique()
    wanted = words.filter(pl.col("name").is_in(of_symbols.implode())).select(
        pl.col("term").unique().sort()
    )
    return words.join(wanted.with_row_index("word"), on="term").drop("term")
