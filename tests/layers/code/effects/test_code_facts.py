"""A marker reads `symbol: kind access value`. See frameworks/marked.py."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.code.c6_code_facts.layer import state_facts
from opora.layers.code.c6_code_facts.sql import tables_in
from opora.layers.semantics.changes import changed_keys
from tests.layers.code.entrypoints.marked import cases, expected_rows
from tests.layers.semantics.repository import Repository

CASES = cases(Path(__file__).with_name("fixtures"))


@pytest.mark.parametrize("texts", CASES)
def test_markers(texts):
    repository = Repository(texts)
    names = {symbol.symbol_id: symbol.name for symbol in repository.symbols()}
    found = [
        f"{path}:{line} {names[symbol_id]}: {' '.join(filter(None, (kind, access, value)))}"
        for each in texts
        for symbol_id, kind, value, access, path, line in state_facts(repository.project, each)
    ]
    assert Counter(found) == Counter(expected_rows(texts))


@pytest.mark.parametrize(
    ("statement", "read", "written"),
    [
        ("SELECT * FROM a x, b AS y LEFT JOIN c ON true", "a b c", ""),
        ("WITH recent AS (SELECT * FROM orders) SELECT * FROM recent", "orders", ""),
        ('DELETE FROM shop."orders" WHERE id IN (SELECT id FROM old)', "old", "orders"),
        ("INSERT INTO a (x) VALUES (1) ON CONFLICT (x) DO UPDATE SET x = 2", "", "a"),
        ("SELECT EXTRACT(YEAR FROM made) FROM a FOR UPDATE NOWAIT", "a", ""),
        ("SELECT 'from here' FROM generate_series(1, 2) -- from there", "", ""),
        ("CREATE TABLE IF NOT EXISTS {name} (id int)", "", ""),
        ("DROP TABLE IF EXISTS книги", "", "книги"),
        ("SELECT * FROM orders_%s", "", ""),
    ],
)
def test_tables_of_a_statement(statement, read, written):
    expected = [(name, "write") for name in written.split()] + [(n, "read") for n in read.split()]
    assert tables_in(statement) == expected


@settings(max_examples=60)
@given(st.sampled_from(CASES), st.data())
def test_an_edit_invalidates_every_file_whose_facts_it_changes(case, data):
    (texts,) = case.values
    edited = data.draw(st.sampled_from(sorted(texts)))
    lines = texts[edited].split("\n")
    del lines[data.draw(st.integers(0, len(lines) - 1))]
    old, new = Repository(texts), Repository(texts | {edited: "\n".join(lines)})
    keys = changed_keys(edited, old.facts[edited], new.facts[edited])
    for path in texts:
        with old.project.tracking() as used:
            before = state_facts(old.project, path)
        assert state_facts(new.project, path) == before or path == edited or keys & used
