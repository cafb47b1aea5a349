"""Strings to numbers, against plain Python."""

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.core.rows import RowNumbers
from opora.layers.search.numbering import numbered

WORDS = st.text("abя", max_size=2)


@settings(max_examples=40)
@given(st.lists(WORDS, unique=True), st.lists(st.none() | WORDS))
def test_a_key_gives_its_row_and_an_unknown_one_none(keys, asked):
    numbers, column = (
        RowNumbers(pl.Series(keys, dtype=pl.String)),
        pl.Series(asked, dtype=pl.String),
    )
    rows = [keys.index(key) if key in keys else None for key in asked]
    assert numbers.of(column).to_list() == rows
    assert numbers.of_runs(column).to_list() == rows


@settings(max_examples=40)
@given(st.lists(WORDS), st.sampled_from([pl.String, pl.Categorical]))
def test_strings_are_numbered_in_order_whatever_codes_they_came_with(words, dtype):
    distinct, places = numbered(pl.Series(words, dtype=dtype))
    assert distinct.to_list() == sorted(set(words))
    assert distinct.gather(places).to_list() == words
