"""D1: every document."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.documents.outline import Outline
from opora.layers.documents.vocabulary import pattern

# Russian technical prose is full of English names, so a minority of Cyrillic is enough.
RUSSIAN_SHARE = 0.25
SAMPLED_BLOCKS = 60
OBJECTS_IN_A_REFERENCE = 5

_RUSSIAN_WORD = re.compile(r"[а-яё]{2,}", re.IGNORECASE)
_ENGLISH_WORD = re.compile(r"`[^`]*`|([A-Za-z]{2,})")


class CataloguedDocument(NamedTuple):
    path: str
    title: str
    kind: str  # readme, guide, reference, decision or changelog
    language: str  # ru or en
    line_count: int
    format: str  # markdown, mdx, rst, asciidoc, html, docx, text or openapi


D1 = Table("d1_document_catalog", CataloguedDocument)


def catalog_document(source: SourceFile, outline: Outline, format: str) -> CataloguedDocument:
    headings = (block.headings[-1] for block in outline.blocks if block.kind == "heading")
    title = outline.title or next(headings, "") or PurePosixPath(source.path).stem
    kind = "reference" if format == "openapi" else _kind(source.path, title, outline)
    language = _language(outline)
    return CataloguedDocument(source.path, title, kind, language, len(source.lines), format)


def _kind(path: str, title: str, outline: Outline) -> str:
    for kind in ("changelog", "readme", "decision"):
        if pattern(f"kind.{kind}.path").search(path):
            return kind
    for kind in ("changelog", "decision"):
        if pattern(f"kind.{kind}.title").search(title):
            return kind
    if pattern("kind.guide.path").search(path):
        return "guide"
    is_reference = (
        pattern("kind.reference.path").search(path)
        or pattern("kind.reference.title").search(title)
        or sum(block.kind == "object" for block in outline.blocks) >= OBJECTS_IN_A_REFERENCE
    )
    return "reference" if is_reference else "guide"


def _language(outline: Outline) -> str:
    prose = " ".join(b.text for b in outline.blocks[:SAMPLED_BLOCKS] if b.kind != "code")
    russian = 0 if prose.isascii() else len(_RUSSIAN_WORD.findall(prose))
    if not russian:
        return "en"
    english = sum(map(bool, _ENGLISH_WORD.findall(prose)))
    return "ru" if russian >= RUSSIAN_SHARE * (russian + english) else "en"
