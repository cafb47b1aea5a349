"""How far a test speaks of a symbol: by its name, its class and its module.

This finds the tests of plugins, visitors and hooks, which no call leads to, and it chooses among
the many tests that reach a symbol. A word counts for more the fewer tests use it and the fewer
symbols have it.
"""

from collections.abc import Mapping
from itertools import pairwise
from math import log

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.code.c5_test_mappings.vocabulary import (
    SymbolPlace,
    SymbolWords,
    TestPlace,
    find_words,
)
from opora.layers.core.rows import Lookup, Numbers, among_first, numbers, pick, sort_rows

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
        self._word_count, of_tests, of_symbols = find_words(nodes, test_code)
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
