"""From one file to its rows in the document layers."""

from typing import Any

from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.documents.d0_doc_chunks import D0, chunk_document
from opora.layers.documents.d1_document_catalog import D1, catalog_document
from opora.layers.documents.d2_doc_facts import D2, state_facts
from opora.layers.documents.d3_doc_entities import D3, list_entities
from opora.layers.documents.d4_doc_workflows import D4, list_steps
from opora.layers.documents.examples import DOC_EXAMPLES, list_example_names
from opora.layers.documents.formats.page_text import read_page_text
from opora.layers.documents.formats.plain import read_plain
from opora.layers.documents.formats.rst import read_rst
from opora.layers.documents.links import DOC_ANCHORS, DOC_LINKS, list_anchors, list_links
from opora.layers.documents.mentions import DOC_MENTIONS, list_mentions
from opora.layers.documents.outline import Outline

# After D4 come the private tables, from which D5 and D6 are worked out.
DOCUMENT_TABLES = (D0, D1, D2, D3, D4, DOC_LINKS, DOC_ANCHORS, DOC_MENTIONS, DOC_EXAMPLES)


def document_rows(source: SourceFile, format: str) -> dict[Table, list[Any]]:
    outline = read_outline(source.lines, format)
    document = catalog_document(source, outline, format)
    rows: dict[Table, list[Any]] = {
        D0: chunk_document(source, outline),
        D1: [document],
        D2: state_facts(document, outline),
        D3: list_entities(document, outline),
        D4: list_steps(document, outline),
        DOC_LINKS: list_links(source.path, outline),
        DOC_ANCHORS: list_anchors(source.path, outline),
        DOC_MENTIONS: list_mentions(document, outline),
        DOC_EXAMPLES: list_example_names(source.path, outline),
    }
    outline.take_apart()
    return rows


def read_outline(lines: list[str], format: str) -> Outline:
    # The libraries are imported on first use: a reindex of one source file needs neither.
    if format in ("markdown", "mdx"):
        from opora.layers.documents.formats.markdown import read_markdown

        return read_markdown(lines, is_mdx=format == "mdx")
    if format == "openapi":
        from opora.layers.documents.formats.openapi import read_openapi

        return read_openapi(lines)
    if format == "asciidoc":
        from opora.layers.documents.formats.asciidoc import read_asciidoc

        return read_asciidoc(lines)
    if format in ("html", "docx"):
        return read_page_text(lines)
    return read_rst(lines) if format == "rst" else read_plain(lines)
