"""Reading a JSON document one value at a time, past any that is damaged."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from opora.layers.core.errors import InputError
from opora.queries.logs.batch import Unused, reject
from opora.queries.logs.decoding import CHUNK_BYTES
from opora.queries.logs.files import OpenLog
from opora.queries.logs.lines import too_long
from opora.queries.logs.values import (
    LENIENT,
    TOO_DEEP,
    extent_of_json,
    is_too_deep,
    parse_json,
    without_surrogates,
)

MAX_INDENT = 64
_FILLER = re.compile(r"(?:[\s,:]++|//[^\n]*+|```\w*+)*+")


class Element(NamedTuple):
    line: int
    value: Any
    text: str


class Cursor:
    """A place in a text that arrives in chunks. Only the value being read is held."""

    def __init__(self, chunks: Iterable[str], log: OpenLog) -> None:
        self._chunks, self._log = filter(None, chunks), log
        self._text, self._at = "", 0
        self.line = 1
        self.ended_in_damage = False

    def _fill(self, wanted: int = 0) -> bool:
        chunks = []
        for chunk in self._chunks:
            chunks.append(chunk)
            if (wanted := wanted - len(chunk)) < 0:
                break
        if chunks:
            dropped = max(self._at - MAX_INDENT, 0)
            self._text, self._at = "".join([self._text[dropped:], *chunks]), self._at - dropped
        return bool(chunks)

    def advance(self, count: int = 1) -> str:
        passed = self._text[self._at : self._at + count]
        self._at += count
        self.line += passed.count("\n")
        return passed

    def ahead(self, count: int = 1) -> str:
        """The next characters that matter. Commas do not, so a trailing one is no error."""
        while True:
            filler = _FILLER.match(self._text, self._at)
            end = filler.end() if filler else self._at
            if end + count < len(self._text) or self._is_overlong() or not self._fill():
                self.advance(end - self._at)
                return self._text[end : end + count]

    def _is_overlong(self) -> bool:
        return len(self._text) - self._at > self._log.settings.max_row_chars + CHUNK_BYTES

    def take(self) -> Element | Unused:
        line = self.line
        try:
            value, end = LENIENT.raw_decode(self._text, self._at)
        except (ValueError, RecursionError):
            return self._take_with_care()
        if end == len(self._text):
            return self._take_with_care()  # a number may go on in the next chunk
        text = self.advance(end - self._at)
        if len(text) > (limit := self._log.settings.max_row_chars):
            return too_long(line, text, limit)
        if is_too_deep(text):
            return reject(line, TOO_DEEP, text)
        return Element(line, without_surrogates(value, text), text)

    def _take_with_care(self) -> Element | Unused:
        """Read a value that is damaged, or runs past the chunk, by finding where it ends."""
        line, length = self.line, self._length_of_value()
        text = self._text[self._at : self._at + length]
        try:
            value = parse_json(text)
        except ValueError as error:
            next_row = text.find(self._opening_of_a_row())
            text = self.advance(next_row if next_row > 0 else length)
            self.ended_in_damage = not self.ahead()
            return reject(line, str(error), text)
        return Element(line, value, self.advance(length))

    def _length_of_value(self) -> int:
        limit, opening = self._log.settings.max_row_chars, self._opening_of_a_row()
        while (end := extent_of_json(self._text, self._at, opening)) is None:
            held = len(self._text) - self._at
            if held > limit:
                what = f"a value is over {limit:,} characters, or is never closed"
                next_step = "Repair it, or raise max_row_chars under [log] in the settings."
                raise InputError(what, next_step, f"{self._log.name}:{self.line}")
            # Doubling what is held keeps the repeated scans linear.
            if not self._fill(min(held, limit - held)):
                return held
        return end - self._at

    def _opening_of_a_row(self) -> str:
        """How the next row starts, in a document that gives each its own indented line."""
        before = self._text[max(self._at - MAX_INDENT, 0) : self._at]
        indent = re.search(r"\n[ \t]*\Z", before)
        return (indent[0] if indent else "\n") + "{"
