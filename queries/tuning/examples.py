"""A labelled question, and what counts as a right answer to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from opora.layers.search.index import SearchIndex
from opora.queries.contracts.evidence import Evidence, RetrievalRequest
from opora.queries.retrieval.rank.signs import LEADING

_LAST_LINE = 2**31 - 1


class Span(NamedTuple):
    """Lines that answer; with none given, a file that does."""

    path: str
    first: int = 1
    last: int = _LAST_LINE

    @property
    def is_whole_file(self) -> bool:
        return self.last == _LAST_LINE

    def overlaps(self, path: str, first: int, last: int) -> bool:
        return self.path == path and self.first <= last and first <= self.last


@dataclass(frozen=True, eq=False)
class Example:
    request: RetrievalRequest
    index: SearchIndex
    # A word gets a weight only if it comes up in several: repositories, or one user's questions.
    group: str
    spans: tuple[Span, ...]  # none if the question should be refused
    kind: str | None = None  # of answer wanted, if that is labelled
    weight: float = 1
    # How many items, or files where whole files are labelled, a reader looks at.
    depth: int = LEADING

    @property
    def has_lines(self) -> bool:
        return not any(span.is_whole_file for span in self.spans)

    def is_answered_by(self, evidence: Sequence[Evidence]) -> bool:
        if not self.has_lines:
            paths = list(dict.fromkeys(item.path for item in evidence))[: self.depth]
            return any(span.path in paths for span in self.spans)
        return any(
            span.overlaps(item.path, item.start_line, item.end_line)
            for item in evidence[: self.depth]
            for span in self.spans
        )

    def right_passages(self) -> list[int]:
        index = self.index
        files = {file for span in self.spans if (file := index.paths.find(span.path)) is not None}
        # A test that is named beside the code which it tests should not be taught to lead.
        files = {file for file in files if index.file(file).role != "test"} or files
        return [
            passage
            for file in sorted(files)
            for passage in index.passages_in_file[file].tolist()
            for record in [index.passage(passage)]
            if any(
                s.overlaps(index.paths[file], record.start_line, record.end_line)
                for s in self.spans
            )
        ]
