"""How far a test speaks of a symbol: by its name, its class and its module.

This finds the tests of plugins, visitors and hooks, which no call leads to, and it chooses among
the many tests that reach a symbol. A word counts for more the fewer tests use it and the fewer
symbols have it.
"""

from collections.abc import Mapping
from enum import IntEnum
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.code.c5_test_mappings.clues import WHOLE, TestPlace, stems_of
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.core.rows import Numbers, SortedKeys, among_first, numbers, pick, sort_rows


class SymbolPlace(IntEnum):
    NAME = 0
    OWNER = 1
    MODULE = 2
    WHOLE_NAME = 3  # the name as it is spelled, which is one word more


class TestWords(NamedTuple):
    test: Numbers
    word: Numbers
    place: Numbers


class SymbolWords(NamedTuple):
    node: Numbers
    word: Numbers
    place: Numbers


# In log-odds, by the name of a feature: data/weights/tests.toml.
Weights = Mapping[str, float]

# The feature that a shared word counts for, by where the symbol has it.
WORD_FEATURES = {
    SymbolPlace.NAME: "word_of_name",
    SymbolPlace.OWNER: "word_of_class",
    SymbolPlace.MODULE: "word_of_module",
    SymbolPlace.WHOLE_NAME: "whole_name",  # shared among namesakes
}
# And for how many tenths, by where the test has it.
IN_TEST = {TestPlace.NAME: 10, TestPlace.SUITE: 8, TestPlace.PATH: 7, TestPlace.BODY: 4}
# A symbol's candidates are the best tests of its best words.
BEST_WORDS = 2  # of its name, and as many of its class and module
TESTS_PER_WORD = 12
TESTS_PER_FILE = 3  # of those
# Of the table of tests by words, which is filled for a few tests at a time.
TABLE_CELLS = 2**22


class Wording:
    def __init__(self, nodes: Nodes, test_code: pl.DataFrame, weights: Weights) -> None:
        self._nodes = nodes
        vocabulary, of_symbols = _words_of_symbols(nodes)
        self._word_count = len(vocabulary)
        self._uses = _words_of_tests(
            test_code.filter(pl.col("node") < nodes.test_count), vocabulary
        )
        worths = self._weigh(of_symbols, weights)
        self._words, self._worths = pick(of_symbols, worths > 0), worths[worths > 0]

    def _weigh(self, words: SymbolWords, weights: Weights) -> Numbers:
        """In hundredths of log-odds: whole numbers add up alike in any order."""
        _, word, place = words
        tests = np.bincount(self._uses[1], minlength=self._word_count)[word]
        symbols = np.bincount(word)[word]
        among_symbols = np.where(
            place == SymbolPlace.WHOLE_NAME,
            1 / symbols,
            _rarity(symbols, int(self._nodes.where("is_mapped").sum())),
        )
        among_tests = np.where(tests > 0, _rarity(tests, self._nodes.test_count), 0)
        by_place = np.array([weights[WORD_FEATURES[each]] for each in SymbolPlace])[place]
        return np.asarray(100 * by_place * among_symbols * among_tests, np.int32)

    def candidates(self) -> list[Numbers]:
        """Columns of node and test: those that make most of its best words. Pairs may repeat."""
        test, word, place = self._uses
        word, file, place, test = sort_rows(word, self._nodes.files[test], place, test)
        is_spread = among_first(TESTS_PER_FILE, word, file)
        word, _, test = sort_rows(*pick((word, place, test), is_spread))
        word, test = pick((word, test), among_first(TESTS_PER_WORD, word))
        node, best_word = self._best_words()
        row, use = SortedKeys(word, self._word_count).join(best_word)
        node, test = node[row], test[use]
        language = numbers(self._nodes.rows["language"].rank("dense"))
        return pick((node, test), language[node] == language[test])

    def _best_words(self) -> list[Numbers]:
        """Columns of node and word."""
        node, word, place = self._words
        is_around = (place == SymbolPlace.OWNER) | (place == SymbolPlace.MODULE)
        rank = self._worths.max(initial=0) - self._worths
        node, side, _, word = sort_rows(node, is_around.astype(np.int32), rank, word)
        return pick((node, word), among_first(BEST_WORDS, node, side))

    def likeness(self, tests: Numbers, nodes: Numbers) -> NDArray[np.float64]:
        """In log-odds, for pairs that are in order of test."""
        owners, words, _ = self._words
        words_of = SortedKeys(owners, self._nodes.count)
        users, used, places = self._uses
        tenths = np.array([IN_TEST[each] for each in TestPlace], np.uint8)[places]
        width = max(1, self._word_count)
        height = max(1, TABLE_CELLS // width)
        table = np.zeros(height * width, np.uint8)
        likeness = np.zeros(len(tests))
        firsts = np.arange(0, self._nodes.test_count + height, height)
        for own, asked in zip(_spans(users, firsts), _spans(tests, firsts), strict=True):
            cells = users[own] % height * width + used[own]
            table[cells] = tenths[own]
            pair, item = words_of.join(nodes[asked])
            found = table[(tests[asked] % height * width)[pair] + words[item]]
            likeness[asked] = np.bincount(pair, found * self._worths[item], len(tests[asked]))
            table[cells] = 0
        return likeness / 1000


def _spans(values: Numbers, bounds: Numbers) -> list[slice]:
    """The stretches of sorted values between each bound and the next."""
    return [slice(*ends) for ends in pairwise(np.searchsorted(values, bounds))]


def _rarity(users: Numbers, total: int) -> NDArray[np.float64]:
    """Near 1 for a word that few of the total use, and near 0 for one that all do."""
    return np.log1p(total / (1 + users)) / log(2 + total)


# The words of each test and symbol, numbered.


def _words_of_symbols(nodes: Nodes) -> tuple[pl.Series, SymbolWords]:
    """Every word that some symbol has, in order, and who has them."""
    names = _names_of_symbols(nodes)
    wholes = names.filter(place=int(SymbolPlace.NAME)).select(
        "node", place=pl.lit(int(SymbolPlace.WHOLE_NAME)), word=WHOLE + pl.col("name")
    )
    stems = names.join(stems_of(names["name"].unique()), on="name").drop("name")
    rows = pl.concat([stems, wholes])
    vocabulary = rows["word"].unique().sort()
    numbered = rows.join(vocabulary.to_frame().with_row_index(), on="word")
    return vocabulary, SymbolWords(*sort_rows(*map(numbers, numbered["node", "index", "place"])))


def _words_of_tests(clues: pl.DataFrame, vocabulary: pl.Series) -> TestWords:
    """In order of test. A word that no symbol has is left out."""
    clues = clues.select("node", "words", "places").drop_nulls().sort("node")
    words, places = (clues[name].explode(empty_as_null=False) for name in ("words", "places"))
    codes, known = numbers(words.to_physical()), numbers(vocabulary.cast(words.dtype).to_physical())
    by_code = np.full(max(codes.max(initial=0), known.max(initial=0)) + 1, -1, np.int32)
    by_code[known] = np.arange(len(known))
    test, word = (
        np.repeat(numbers(clues["node"]), numbers(clues["words"].list.len())),
        by_code[codes],
    )
    return TestWords(*pick((test, word, numbers(places)), word >= 0))


def _names_of_symbols(nodes: Nodes) -> pl.DataFrame:
    symbols = nodes.rows.filter("is_mapped")
    module = pl.col("path").str.extract(r"([^/]+?)(?:/(?:__init__|index|mod))?\.\w+$")
    return pl.concat(
        [
            _names(symbols, pl.col("name"), SymbolPlace.NAME),
            _names(symbols, _owner(nodes), SymbolPlace.OWNER),
            _names(symbols, _for_each_file(symbols, module), SymbolPlace.MODULE),
        ]
    )


def _names(rows: pl.DataFrame, name: pl.Expr, place: int) -> pl.DataFrame:
    return rows.select("node", name=name, place=pl.lit(int(place))).drop_nulls()


def _for_each_file(rows: pl.DataFrame, of_path: pl.Expr) -> pl.Expr:
    """The same as `of_path`, but worked out once for a file."""
    values = rows.select("file", "path").unique("file").sort("file").select(of_path).to_series()
    return pl.lit(values).gather(pl.col("file").rank("dense") - 1)


def _owner(nodes: Nodes) -> pl.Expr:
    return nodes.at("parent", pl.when(pl.col("kind") != "module").then("name"))
