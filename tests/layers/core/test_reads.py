"""A condition finds the same rows however many values it has, though each size has its own way."""

import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.core.reads import among, distinct, ends_in, holds, matches, read

words = st.text("aя+", min_size=1, max_size=2)
names = st.lists(words, min_size=1, max_size=3).map(".".join)
MANY = [f"other{number}" for number in range(600)]


@given(st.lists(names | st.none(), max_size=6), st.lists(words, max_size=5), st.booleans())
def test_conditions_agree_with_plain_python(column, values, are_many):
    tables = {"rows": pl.DataFrame({"name": column}, {"name": pl.String})}
    tests = {
        among: lambda name: name in values,
        ends_in: lambda name: name.rpartition(".")[2] in values,
        holds: lambda name: any(value in name for value in values),
    }
    for condition, test in tests.items():
        where = condition("name", values + MANY * are_many)
        expected = [name for name in column if name and test(name)]
        assert read(tables, "rows", "name", where=where)["name"].to_list() == expected
        assert len(read(tables, "rows", where=~where)) == len(column) - len(expected)


def test_a_pattern_keeps_its_word_boundaries():
    tables = {"rows": pl.DataFrame({"text": ["я got", "forgot", "вызов API", "вызовы", r"a\b"]})}

    def found(pattern):
        return distinct(tables, "rows", "text", matches("text", pattern)).to_list()

    assert found(r"\bgot") == ["я got"]
    assert found(r"вызов\b") == ["вызов API"]
    assert found(r"a\\b") == [r"a\b"]
