import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.core.source_file import SourceFile
from opora.layers.documents.d0_doc_chunks import D0, MAX_LINES
from opora.layers.documents.detection import detect_format
from opora.layers.documents.extraction import DOCUMENT_TABLES, document_rows

FIXTURES = Path(__file__).with_name("fixtures")
CASES = tomllib.loads((FIXTURES / "documents.toml").read_text("utf-8"))["case"]


def read(path, text):
    source = SourceFile("shop", path, text)
    rows = {t.name: own for t, own in document_rows(source, detect_format(source)).items()}
    (document,) = rows["d1_document_catalog"]
    return {
        "catalog": [document.title, document.kind, document.language, document.format],
        "sections": [
            [r.start_line, r.end_line, " > ".join(r.headings)] for r in rows["d0_doc_chunks"]
        ],
        "facts": [[r.line, r.kind, r.subject] for r in rows["d2_doc_facts"]],
        "entities": [[r.line, r.kind, r.name] for r in rows["d3_doc_entities"]],
        "steps": [[r.line, r.workflow, r.step, r.command or ""] for r in rows["d4_doc_workflows"]],
        "links": [[r.line, r.kind, r.target] for r in rows["doc_links"]],
        "mentions": [[r.line, r.name] for r in rows["doc_mentions"]],
    }


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_document(case):
    found = read(case["path"], case["text"])
    expected = {layer: rows for layer, rows in case.items() if layer in found}
    assert {layer: found[layer] for layer in expected} == expected


@pytest.mark.parametrize(
    ("path", "text", "format"),
    [
        ("notes.txt", "Call the bank before noon.\n", "text"),
        ("docs/a.txt", "Title\n=====\n", "rst"),
        ("README", "# Shop\n\nSee [docs](docs/a.md).\n", "markdown"),
        ("requirements.txt", "# pinned by the build\nflask==3.0\n", None),
        ("requirements/dev.txt", "# what the tests need\npytest\n", None),
        ("CMakeLists.txt", "# build the whole project\nproject(shop)\n", None),
        ("LICENSE.txt", "Permission is hereby granted.\n", None),
        ("words.txt", "apple\npear\nplum\n", None),
        ("templates/mail.txt", "Thank you for ordering.\n", None),
        ("compose.yaml", "services:\n  swagger: {image: swagger}\n", None),
        ("package.json", '{"dependencies": {"swagger": "2.0.1"}}', None),
    ],
)
def test_format_is_told_by_name_and_content(path, text, format):
    assert detect_format(SourceFile("shop", path, text)) == format


def test_a_long_section_is_split_under_the_same_headings():
    sections = read("a.md", "# Log\n" + "entry\n" * 500)["sections"]
    assert {headings for _, _, headings in sections} == {"Log"}
    assert max(last - first for first, last, _ in sections) < MAX_LINES


def test_a_broken_specification_is_still_searchable():
    assert read("api.yaml", "openapi: 3.0.0\npaths: [\n")["sections"] == [[1, 2, ""]]


MARKUP = [
    *["\n", "\n\n", "   ", "\t", "\r", "word", "Слово — это ", "must ", ": ", "::", "**", "$ ls"],
    *["# ", "====", "== ==", "+--+", "| a |", "|---|", "---", "- ", "1. ", "#. ", "> ", "```"],
    *["`", "``a_b``", ":ref:`", "[a](b.md)", "[a]: b", "[", "]", "<Note>", "!!! tip", ":::note"],
    *[".. class:: A", ".. note::", ".. toctree::", ".. _a:", ".. list-table::", "* - ", ":a:"],
    *["{eval-rst}", "paths:", "/a:", "get:", "&x", "*x"],
    *["== ", "|===", "|", "----", ". ", "+", "[cols=0]", "[NOTE]", "NOTE: ", "<<a.adoc>>", "////"],
]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(MARKUP), max_size=30).map("".join))
def test_any_text_gives_sections_that_hold_every_line_once(text):
    source = SourceFile("shop", "a.txt", text)
    filled = [number for number, line in enumerate(source.lines, 1) if line.strip()]
    for format in ("markdown", "mdx", "rst", "text", "openapi", "asciidoc", "html"):
        rows = document_rows(source, format)
        held = [n for chunk in rows[D0] for n in range(chunk.start_line, chunk.end_line + 1)]
        assert [n for n in held if n in filled] == filled
        for table in DOCUMENT_TABLES:
            lines = table.frame(rows[table]).get_column("line", default=[])
            assert set(lines) <= set(range(1, len(source.lines) + 1))
