"""The words of each test and of each symbol, numbered, with the place where it has them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.core.rows import (
    Lookup,
    Numbers,
    among_first,
    numbers,
    pick,
    sort_rows,
    stack,
)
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


def find_words(nodes: Nodes, test_code: pl.DataFrame) -> tuple[int, TestWords, SymbolWords]:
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
