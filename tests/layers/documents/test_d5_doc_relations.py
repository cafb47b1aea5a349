from tests.support import write_files

LINKS = "SELECT line, target, broken FROM d5_doc_relations WHERE source = ? ORDER BY line, target"


def test_markdown_links_reach_pages_sections_folders_and_code(shop):
    assert shop.rows(LINKS, "README.md") == [
        (1, "docs/mentions.md", False),
        (2, "docs/mentions.md", True),
        (3, "docs/guide/оплата счетов.md", False),
        (4, "docs/mentions.md", False),
        (5, "src/shop", False),
        (6, "src/shop/web.py", False),
        (7, "docs/lost.md", True),
    ]


def test_a_russian_heading_is_an_anchor(shop):
    page = "docs/guide/оплата счетов.md"
    assert shop.rows(LINKS, page) == [(3, page, False), (4, page, True)]


def test_sphinx_links_reach_pages_and_labels(shop):
    assert shop.rows(LINKS, "docs/index.rst") == [
        (9, "docs/api.rst", False),
        (10, "docs/guide/оплата счетов.md", False),
        (11, "docs/missing", True),
        (13, "docs/api.rst", False),
        (13, "docs/index.rst", False),
        (13, "finish", True),
    ]


def test_the_metric_lists_broken_links_with_their_denominator(shop):
    rows = shop.rows(
        "SELECT target, anchor, broken_in_document, links_in_document "
        "FROM broken_links WHERE source = 'README.md'"
    )
    assert rows == [("docs/mentions.md", "refunds", 2, 7), ("docs/lost.md", None, 2, 7)]


def test_with_intersphinx_only_a_misspelt_label_is_broken(opora, tmp_path):
    files = {
        "docs/conf.py": 'extensions = ["sphinx.ext.intersphinx"]',
        "docs/a.rst": ".. _refund-policy:\n\n:ref:`refund-polcy` and :ref:`context-managers`",
    }
    opora("index", write_files(tmp_path / "shop", files))
    assert opora.rows(LINKS, "docs/a.rst") == [(3, "refund-polcy", True)]
