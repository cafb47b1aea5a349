"""Plain text: reStructuredText's paragraphs and lists, with the headings that people type."""

import re

from opora.layers.documents.formats.rst import RstReader
from opora.layers.documents.outline import Outline

MAX_HEADING_CHARS = 70

_SECTION_NUMBER = re.compile(r"\d+((?:\.\d+)+)\.? +\w")
_ITEM = re.compile(r"(?:[-*•]|\d{1,3}[.)]) |\$ ")


def read_plain(lines: list[str]) -> Outline:
    return _PlainReader(Outline(), lines).read()


class _PlainReader(RstReader):
    def _read_heading(self, at: int) -> int | None:
        if underlined := super()._read_heading(at):
            return underlined
        text = self.texts[at]
        if self.texts[at - 1] or len(text) > MAX_HEADING_CHARS or text[-1] in ".,;!":
            return None
        stands_alone = not self.texts[at + 1]
        if text.isupper() and not self.indents[at] and not re.search(r"[=/$_]", text):
            self._add_heading(at, text.rstrip(":"), "capitals")
        elif stands_alone and (number := _SECTION_NUMBER.match(text)):
            self._add_heading(at, text, f"numbered {number[1].count('.')}")
        elif stands_alone and not self.outline.blocks and text[0].isalpha():
            self._add_heading(at, text, "title")
        else:
            return None
        return at + 1

    def _interrupts(self, at: int) -> bool:
        return bool(_ITEM.match(self.texts[at]))
