"""Text that arrives in chunks, as blocks of numbered lines."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from opora.queries.logs.batch import Unused, reject

CHUNKS_IN_A_BLOCK = 8


class Lines(NamedTuple):
    first: int  # the number of the first line
    texts: list[str]  # without their line ends
    ended: bool = True  # false for a file's last line, if it has no line end

    @property
    def numbers(self) -> range:
        return range(self.first, self.first + len(self.texts))

    def split(self, size: int) -> Iterator["Lines"]:
        for start in range(0, len(self.texts), size):
            yield self._replace(first=self.first + start, texts=self.texts[start : start + size])


def in_larger_chunks(text: Iterable[str]) -> Iterator[str]:
    """For a reader to which each block costs a fixed number of calls into Polars."""
    chunks = filter(None, text)
    while chunk := "".join(islice(chunks, CHUNKS_IN_A_BLOCK)):
        yield chunk


def split_lines(chunks: Iterable[str], max_chars: int) -> Iterator[Lines | Unused]:
    """Blocks of numbered lines. An overlong line is rejected without being held in memory."""
    number, rest, overlong = 1, "", False
    for chunk in chain(filter(None, chunks), [""]):
        if overlong:
            _, newline, chunk = chunk.partition("\n")
            overlong = not newline
            if not chunk:
                continue
        *texts, rest = (rest + chunk).split("\n")
        if not chunk and rest:
            yield Lines(number, [rest], ended=False)
        yield from _within_limit(number, texts, max_chars)
        number += len(texts)
        if len(rest) > max_chars:
            yield too_long(number, rest, max_chars)
            number, rest, overlong = number + 1, "", True


def _within_limit(first: int, texts: list[str], max_chars: int) -> Iterator[Lines | Unused]:
    start = 0
    if max(map(len, texts), default=0) > max_chars:
        for index, text in enumerate(texts):
            if len(text) > max_chars:
                if index > start:
                    yield Lines(first + start, texts[start:index])
                yield too_long(first + index, text, max_chars)
                start = index + 1
    if start < len(texts):
        yield Lines(first + start, texts[start:])


def too_long(line: int, text: str, max_chars: int) -> Unused:
    return reject(line, f"row is over {max_chars:,} characters (max_row_chars)", text)
