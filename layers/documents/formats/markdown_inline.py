"""Code spans, links and roles in Markdown prose, each with its line."""

import re
from collections.abc import Mapping
from functools import partial
from html import unescape

from opora.layers.documents.formats.sphinx import read_role
from opora.layers.documents.outline import (
    Anchor,
    Block,
    Hyperlink,
    Outline,
    Span,
    rewritten,
)

_INLINE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|<!--.{0,2000}?-->"
    r"|\{(?P<role>[\w:+-]{1,40})\}`(?P<content>[^`]+)`"
    r"|(?<!`)(?P<ticks>`{1,3})(?P<code>[^`].{0,500}?)(?<!`)(?P=ticks)(?!`)"
    r"|<code>(?P<html_code>[^<]+)</code>"
    r"|(?P<image>!)?\[(?P<title>(?:[^\[\]]|\[[^\[\]]*\]){0,500})\]"
    r"(?:\(\s*(?P<address><[^<>]*>|(?:[^\s()]|\([^\s()]*\))*)(?:\s+[\"'][^\n]{0,200}?[\"'])?\s*\)"
    r"|\[(?P<reference>[^\[\]]*)\])"
    r"|</?[a-zA-Z][\w.]*(?P<attributes>\s[^<>]*)?/?>",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""\b(href|src|id|name)=["']([^"']+)["']""")
_DOTTED_NAME = re.compile(r"\w+(?:\.\w+)+")
_WORDY_LABEL = re.compile(r"[^\W\d][\w -]{2,}")


class InlineReader:
    def __init__(self, outline: Outline, references: Mapping[str, object]) -> None:
        self.outline, self.references = outline, references

    def read(self, block: Block, text: str, first_line: int) -> str:
        """Record what the text points to, and return it as a reader sees it."""
        return rewritten(_INLINE, text, first_line, partial(self._read_match, block))

    def _read_match(self, block: Block, match: re.Match[str], line: int) -> str:
        if match["role"]:
            return read_role(self.outline, block, line, match["role"], match["content"])
        if code := match["code"] or unescape(match["html_code"] or ""):
            return self.outline.add_code_span(block, line, code.strip(), match)
        if match["title"] is not None:
            return self._read_link(block, match, line)
        for name, value in _ATTRIBUTE.findall(match["attributes"] or ""):
            if name in ("id", "name"):
                self.outline.anchors.append(Anchor(value, "fragment"))
            else:
                self.outline.links.append(
                    Hyperlink(line, "image" if name == "src" else "link", value)
                )
        return match["escaped"] or ""

    def _read_link(self, block: Block, match: re.Match[str], line: int) -> str:
        title, address = match["title"], match["address"]
        if address is not None:
            kind = "image" if match["image"] else "link"
            self.outline.links.append(Hyperlink(line, kind, address.strip("<>")))
            return self.read(block, title, line)
        label = (match["reference"] or title).strip("`")
        if " ".join((match["reference"] or title).upper().split()) in self.references:
            return self.read(block, title, line)
        if _DOTTED_NAME.fullmatch(label):  # a cross-reference of mkdocstrings
            self.outline.spans.append(Span(block, line, label, "obj"))
            return title
        # "rows[i][name]" and "[1][2]" are not links.
        follows_a_word = match.string[max(match.start() - 1, 0) : match.start()].isalnum()
        if follows_a_word or "`" in title or not _WORDY_LABEL.fullmatch(label):
            return f"[{self.read(block, title, line)}][{match['reference']}]"
        self.outline.links.append(Hyperlink(line, "reference", label))
        return title
