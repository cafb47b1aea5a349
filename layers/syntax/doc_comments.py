"""The comments that document a definition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from opora.layers.syntax.walker import Walker

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_DOC_BYTES = 20_000
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+|//[/!]?|\*(?!/)) ?|[ \t]*\*+/$", re.MULTILINE)


def doc_above(walker: Walker, node: Node) -> str | None:
    """The `/* */` comment, or the run of `//` comments, that ends on the line above a node."""
    # Read from the text, since finding a node's sibling means searching down from the root.
    line_start = node.start_byte - node.start_point[1]
    above = walker.source[max(0, line_start - MAX_DOC_BYTES) : line_start].removesuffix(b"\n")
    if above.rstrip().endswith(b"*/"):
        return _block_comment(above)
    start = len(above)
    while start > 0:
        previous = above.rfind(b"\n", 0, start)
        if not above[previous + 1 : start].lstrip().startswith(b"//"):
            break
        start = max(previous, 0)
    return comment_text(above[start:])


def lines_above(walker: Walker, node: Node) -> Iterator[str]:
    """Stripped, and the nearest first: for languages whose comments are marked another way."""
    end = walker.source.rfind(b"\n", 0, node.start_byte)
    while end > 0:
        start = walker.source.rfind(b"\n", 0, end)
        yield walker.source[start + 1 : end].decode().strip()
        end = start


def _block_comment(above: bytes) -> str | None:
    # A comment may have `/*` in its text, as a glob does: it opens where a line does.
    opening = above.rfind(b"/*")
    while opening > 0 and above[above.rfind(b"\n", 0, opening) + 1 : opening].strip():
        opening = above.rfind(b"/*", 0, opening)
    comment = above[opening:].rstrip()
    if opening < 0 or comment.find(b"*/") != len(comment) - 2:
        return None
    # A blank line may follow a doc comment, but one that opens the file is about the file.
    is_apart = above.rstrip(b" \t").endswith(b"\n")
    is_doc = opening > 0 and comment.startswith(b"/**")
    return comment_text(comment) if is_doc or not is_apart else None


def comment_text(comment: bytes) -> str | None:
    return _COMMENT_MARKS.sub("", comment.decode("utf-8", "ignore")).strip() or None
