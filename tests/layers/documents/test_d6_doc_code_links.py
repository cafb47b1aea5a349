from pathlib import Path

import pytest

from tests.support import write_files

SHOP = Path(__file__).with_name("fixtures") / "shop"
PAGES = ("docs/mentions.md", "docs/api.rst", "CHANGELOG.md", "openapi.yaml", "docs/bank.yaml")
MARKED_LINES = [
    pytest.param(path, number, line.rpartition("=> ")[2], id=line.partition(" =>")[0])
    for path in PAGES
    for number, line in enumerate((SHOP / path).read_text("utf-8").split("\n"), 1)
    if "=> " in line
]


@pytest.fixture(scope="module")
def outcomes(shop):
    rows = shop.rows(
        "SELECT m.path, m.line, coalesce(s.qualified_name, m.target_path, m.status) "
        "FROM d6_doc_code_links AS m LEFT JOIN c1_symbol_catalog AS s USING (symbol_id)"
    )
    return {(path, line): outcome for path, line, outcome in rows}


@pytest.mark.parametrize(("path", "line", "expected"), MARKED_LINES)
def test_mention(outcomes, path, line, expected):
    assert outcomes.get((path, line), "nothing") == expected


def test_autodoc_needs_its_target(outcomes):
    assert outcomes["docs/api.rst", 12] == "shop.billing.rates.add_tax"
    assert outcomes["docs/api.rst", 14] == "stale"


def test_renaming_a_function_makes_an_unchanged_document_stale(opora, tmp_path):
    files = {"pay.py": "def charge_card(): ...", "README.md": "`charge_card()` takes the money."}
    root = write_files(tmp_path / "shop", files)
    opora("index", root)
    assert opora.rows("FROM stale_mentions") == []

    write_files(root, {"pay.py": "def charge_card_twice(): ..."})
    opora("index", root)
    assert opora.rows("FROM stale_mentions") == [
        ("shop", "README.md", 1, "charge_card()", "symbol", 1, 1)
    ]
