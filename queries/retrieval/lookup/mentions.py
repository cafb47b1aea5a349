"""Finds text as it is written: a configuration key, an option, an error message."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.store import Ints, Mask
from opora.queries.retrieval.lookup.occurrences import Occurrences

_ROLE_ORDER = ("source", "example", "config", "document", "test", "changelog", "generated")
# Common words make many candidates, and each costs a read of its text.
_MAX_READ = 60


class TextMatch(NamedTuple):
    passage: int
    file: int
    line: int


class MentionFinder:
    def __init__(self, index: SearchIndex, occurrences: Occurrences) -> None:
        self._index, self._occurrences = index, occurrences
        self._role_ranks = np.array([_ROLE_ORDER.index(r) for r in index.files.labels("role")], int)
        self._end_of = index.passages.reader("end_line")
        self._candidates = lru_cache(1 << 12)(self._find_candidates)

    def _find_candidates(self, text: str) -> Ints:
        passages = self._occurrences.passages_with(text)
        roles = self._index.files.column("role")[self._index.passages.column("file")[passages]]
        return passages[np.argsort(self._role_ranks[roles], kind="stable")]

    def find(self, text: str, files: Mask | None = None, limit: int = _MAX_READ) -> list[TextMatch]:
        """The first line that has the text in each passage; source before documents and tests."""
        passages = self._candidates(text)
        if files is not None:
            passages = passages[files[self._index.passages.column("file")[passages]]]
        found: list[TextMatch] = []
        for passage in passages[:_MAX_READ].tolist():
            record = self._index.passage(passage)
            content = self._index.text(record.file, record.start_line, record.end_line)
            if (at := _position(text, content)) >= 0:
                line = record.start_line + content.count("\n", 0, at)
                found.append(TextMatch(passage, record.file, line))
                if len(found) == limit:
                    break
        return found

    def every_line(self, text: str, files: Mask) -> list[TextMatch]:
        """All the lines that have the text, and not only each passage's first."""
        return [
            first._replace(line=number)
            for first in self.find(text, files)
            for rest in [self._index.text(first.file, first.line, self._end_of(first.passage))]
            for number, line in enumerate(rest.split("\n"), first.line)
            if _position(text, line) >= 0
        ]

    def is_declared(self, text: str, files: Mask) -> bool:
        """Whether code assigns to the name or has it as a string, rather than merely using it."""
        name = re.escape(text)
        declares = re.compile(rf"""["'/]{name}["'/=]|(?<![\w-]){name}\s*(?::\s|=(?!=))""").search
        return any(declares(self._index.passage_text(m.passage)) for m in self.find(text, files))


def _position(text: str, content: str) -> int:
    if " " in text:
        match = _phrase_pattern(text).search(content)
        return match.start() if match else -1
    at = content.find(text)
    while at >= 0 and (
        _joins(content[at - 1 : at], text[0]) or _joins(content[at + len(text) :][:1], text[-1])
    ):
        at = content.find(text, at + 1)
    return at


def _joins(neighbour: str, edge: str) -> bool:
    return (neighbour.isalnum() or neighbour == "_") and (edge.isalnum() or edge == "_")


@lru_cache(1 << 8)
def _phrase_pattern(text: str) -> re.Pattern[str]:
    # Source wraps a long message over lines and quotes, perhaps with an f before the next piece.
    words = [re.escape(word) for word in re.findall(r"\w+", text)]
    return re.compile(r"""\W+(?:f["']\W*)?""".join(words), re.IGNORECASE)
