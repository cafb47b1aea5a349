"""A document's links as written, and the places in it that a link can name. D5 joins the two."""

import re
from collections import Counter
from typing import NamedTuple

from opora.layers.core.table import Table
from opora.layers.documents.outline import Outline

# A URL, a label in another Sphinx project, or an address that a template fills in.
_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|//|www\.|.*(?:[{}$|]|%7B|%s)")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


class WrittenLink(NamedTuple):
    path: str
    line: int
    kind: str
    target: str


class DocAnchor(NamedTuple):
    path: str
    name: str
    kind: str  # fragment, label or slug


DOC_LINKS = Table("doc_links", WrittenLink)
DOC_ANCHORS = Table("doc_anchors", DocAnchor)


def list_links(path: str, outline: Outline) -> list[WrittenLink]:
    return [
        WrittenLink(path, *link)
        for link in outline.links
        if link.target.strip("#") and (link.kind == "ref" or not _ELSEWHERE.match(link.target))
    ]


def list_anchors(path: str, outline: Outline) -> list[DocAnchor]:
    anchors = [DocAnchor(path, *anchor) for anchor in outline.anchors if anchor.kind != "fragment"]
    fragments = [fragment_key(anchor.name) for anchor in outline.anchors if anchor.kind != "slug"]
    seen: Counter[str] = Counter()
    for block in outline.blocks:
        if block.kind == "heading":
            key = fragment_key(block.text)
            # A repeated heading is numbered: usage, usage-1, usage-2.
            fragments.append(f"{key}{seen[key] or ''}")
            seen[key] += 1
    return anchors + [DocAnchor(path, name, "fragment") for name in dict.fromkeys(fragments)]


def fragment_key(text: str) -> str:
    """Letters and digits alone: every site generator has its own rule for the rest."""
    return _NOT_ALPHANUMERIC.sub("", text.lower())
