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
        ("CREATE UNIQUE INDEX IF NOT EXISTS by_day ON sales(day)", "", "sales"),
        ("ALTER TABLE drafts RENAME TO sales", "", "drafts sales"),
        ("DROP TABLE IF EXISTS книги", "", "книги"),
        ("SELECT * FROM orders_%s", "", ""),
    ],
)
def test_tables_of_a_statement(statement, read, written):
    expected = [(name, "write") for name in written.split()] + [(n, "read") for n in read.split()]
    assert tables_in(statement) == expected


MAPPER = """<?xml version="1.0" encoding="GBK"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "mybatis-3-mapper.dtd">
<mapper namespace="shop.OrderDao">
  <sql id="sources">from orders o <if test="x">join buyers b on 1 = 1</if></sql>
  <!-- <select id="old">select * from forgotten</select> -->
  <select id="late">select id <include refid="sources"/><where><![CDATA[ a < 1 ]]></where></select>
  <update id="close">update orders<set>done = #{done}</set></update>
  <delete id="inherited">delete from drafts where id in (select id from log_${year})</delete>
</mapper>"""


@pytest.mark.parametrize("name", ["OrderDao", "OrderMapper", "order-mapper"])
def test_a_mappers_xml_gives_the_tables_of_its_methods(name):
    source, xml = "src/main/java/shop/OrderDao.java", f"src/main/resources/{name}.xml"
    other = MAPPER.replace("shop.", "archive.").replace("orders", "old_orders")
    interface = "interface OrderDao { int late(); void close(); }"
    repository = Repository({source: interface, xml: MAPPER, "archive/OrderDao.xml": other})
    names = {symbol.symbol_id: symbol.name for symbol in repository.symbols()}
    assert [(names[f.symbol_id], *f[2:]) for f in state_facts(repository.project, source)] == [
        ("late", "orders", "read", xml, 6),
        ("late", "buyers", "read", xml, 6),
        ("close", "orders", "write", xml, 7),
        ("OrderDao", "drafts", "write", xml, 8),
    ]


@given(st.integers(0, len(MAPPER)), st.integers(0, 40))
def test_a_damaged_mapper_gives_only_tables_that_it_names(start, length):
    xml = MAPPER[:start] + MAPPER[start + length :]
    repository = Repository({"shop/OrderDao.java": "interface OrderDao {}", "OrderDao.xml": xml})
    assert all(fact.value in xml for fact in state_facts(repository.project, "shop/OrderDao.java"))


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
