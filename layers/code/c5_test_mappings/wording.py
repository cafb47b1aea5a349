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

from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.core.rows import Lookup, Numbers, among_first, numbers, pick, sort_rows, stack
from opora.layers.core.words import piece_terms

# A test shows its subject early, and reading on costs time for no gain.
BODY_CHARS = 250


class TestPlace(IntEnum):
    """The most telling first."""

    NAME = 0
    SUITE = 1
    PATH = 2
    BODY = 3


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
        self._word_count, of_tests, of_symbols = _find_words(nodes, test_code)
        test, word, place = sort_rows(*of_tests)
        # In order of test, with the best place in which it has each word.
        self._uses = pick((test, word, place), among_first(1, test, word))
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
        row, use = Lookup(word, self._word_count).join(best_word)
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
        words_of = Lookup(owners, self._nodes.count)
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


def _find_words(nodes: Nodes, test_code: pl.DataFrame) -> tuple[int, TestWords, SymbolWords]:
    """The number of words, and who has them. A word that no symbol has is left out."""
    of_symbols, of_tests = _names_of_symbols(nodes), _names_in_tests(nodes, test_code)
    # The symbols' names come first, and in order, so that words are numbered alike in any run.
    names = pl.concat([of_symbols["name"].unique().sort(), of_tests["name"].unique()])
    names = names.unique(maintain_order=True)
    words = _Words(names)
    node, word, place = words.of(of_symbols, SymbolPlace.NAME, whole_as=SymbolPlace.WHOLE_NAME)
    is_known = np.bincount(word, minlength=words.count) > 0
    renumbered = np.cumsum(is_known, dtype=np.int32) - 1
    symbol_words = SymbolWords(*sort_rows(node, renumbered[word], place))
    # A symbol's whole name in the body tells as much as a word in the test's own name.
    test, word, place = words.of(of_tests, TestPlace.BODY, whole_as=TestPlace.NAME)
    test_words = TestWords(*pick((test, renumbered[word], place), is_known[word]))
    return int(is_known.sum()), test_words, symbol_words


class _Words:
    """Numbers the stems of some names, and after them the names themselves."""

    def __init__(self, names: pl.Series) -> None:
        self._names = names.to_frame("name").with_row_index("number")
        split, self._stems, self._stem_count = _split(names)
        self._stems_of = Lookup(split, len(names))
        self.count = self._stem_count + len(names)

    def of(self, rows: pl.DataFrame, whole_in: int, whole_as: int) -> list[Numbers]:
        """Columns of node, word and place: every name's stems and, in one place, the name too."""
        found = rows.join(self._names, on="name").select("node", "number", "place")
        node, name, place = map(numbers, found)
        row, item = self._stems_of.join(name)
        named, whole = pick((node, name), place == whole_in)
        wholes = named, self._stem_count + whole, np.full(len(whole), whole_as)
        return stack((node[row], self._stems[item], place[row]), wholes)


def _names_in_tests(nodes: Nodes, test_code: pl.DataFrame) -> pl.DataFrame:
    tests = nodes.rows.head(nodes.test_count)
    bodies = test_code.filter(
        pl.col("node") < nodes.test_count,
        pl.col("start_line") == pl.col("start_line").min().over("node"),
    ).select("node", name=pl.col("text").str.head(BODY_CHARS).str.extract_all(r"\w{3,}"))
    # The first folder is the same for every test.
    path = pl.col("path").str.replace_all(r"^[^/]*/|\.\w+$", "")
    return pl.concat(
        [
            _names(tests, pl.col("name"), TestPlace.NAME),
            _names(tests, _owner(nodes), TestPlace.SUITE),
            _names(tests, _for_each_file(tests, path), TestPlace.PATH),
            _names(bodies.explode("name"), pl.col("name"), TestPlace.BODY),
        ]
    )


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


def _split(names: pl.Series) -> tuple[Numbers, Numbers, int]:
    """Columns of a name's position and a numbered stem of it, in that order; how many stems."""
    # A rough cut leaves a tenth as many distinct strings for the exact and slower one.
    rough = names.str.extract_all(r"\p{Lu}*\p{Ll}+|\p{Lu}+|\p{Lo}+")
    pieces = rough.to_frame("piece").with_row_index("name").explode("piece").drop_nulls()
    stems = pl.DataFrame(
        [(piece, term) for piece in pieces["piece"].unique() for term in piece_terms(piece)],
        {"piece": pl.String, "stem": pl.String},
        orient="row",
    ).with_columns(pl.col("stem").rank("dense") - 1)
    found = pieces.join(stems, on="piece")
    name, stem = sort_rows(numbers(found["name"]), numbers(found["stem"]))
    name, stem = pick((name, stem), among_first(1, name, stem))
    return name, stem, stems["stem"].n_unique()
