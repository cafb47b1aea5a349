"""Bytes to text: UTF-8, UTF-16, UTF-32 and the common code pages, told apart by content."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

from opora.layers.sources.code_pages import guess_code_page
from opora.layers.sources.decoding import BYTE_ORDER_MARKS

CHUNK_BYTES = 2**18  # the objects made from one chunk fit in the processor's cache
# Stands in for bytes that could not be decoded. It is a noncharacter, so unlike U+FFFD
# it is never part of a question.
UNDECODABLE = "\uffff"
MARK_ERRORS = "opora.mark"
codecs.register_error(MARK_ERRORS, lambda error: (UNDECODABLE, error.end))

_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def wide_encoding(head: bytes) -> str | None:
    """The UTF-16 or UTF-32 that a file begins in, if it does."""
    for mark, encoding in BYTE_ORDER_MARKS.items():
        if head.startswith(mark):
            return encoding
    # In UTF-16, every other byte of Latin and Cyrillic text is 0 or 4.
    for encoding, high, low in ("utf-16-le", 1, 0), ("utf-16-be", 0, 1):
        highs, lows = head[high::2], head[low::2]
        if highs.count(0) + highs.count(4) > len(highs) * 0.7 and lows.count(0) < len(lows) * 0.1:
            return encoding
    return None


def decode(stream: IO[bytes], encoding: str | None) -> Iterator[str]:
    """A stream's text in chunks, with every kind of line end as a newline."""
    chunks = iter(partial(stream.read, CHUNK_BYTES), b"")
    texts = codecs.iterdecode(chunks, encoding, MARK_ERRORS) if encoding else _guessed(chunks)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in texts:
        # Files joined with `cat` have byte-order marks in the middle too.
        yield newlines.decode(text.replace("\ufeff", ""))
    yield newlines.decode("", final=True)


def _guessed(chunks: Iterator[bytes]) -> Iterator[str]:
    """UTF-8 where it is valid. The first line that is not may come after a million that are."""
    code_page: str | None = None
    for block in _whole_lines(chunks):
        try:
            yield block.decode()
        except UnicodeDecodeError:
            lines = block.splitlines(keepends=True)
            legacy = dict.fromkeys(filter(_is_legacy, lines))
            code_page = code_page or _code_page(b"".join(legacy)[:100_000])
            yield "".join(
                line.decode(code_page if code_page and line in legacy else "utf-8", MARK_ERRORS)
                for line in lines
            )


def _whole_lines(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        block = rest + chunk
        # A line longer than a chunk is cut after any ASCII character instead.
        end = block.rfind(b"\n") + 1 or len(block.rstrip(bytes(range(128, 256))))
        # With none, it is cut before the first byte of its last UTF-8 letter.
        end = end or len(block.rstrip(bytes(range(128, 192)))) - 1
        block, rest = (block[:end], block[end:]) if end > 0 else (block, b"")
        yield block
    yield rest


def _is_legacy(line: bytes) -> bool:
    """Whether a line is in some code page, as opposed to UTF-8, sound or damaged."""
    text = line.decode("utf-8", "surrogateescape")
    stray = len(_STRAY_BYTE.findall(text))
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    # East Asian pages are partly valid UTF-8 by chance.
    return stray > 0 and sound <= 2 * stray


def _code_page(sample: bytes) -> str | None:
    # A UTF-8 line that was cut inside its only letter is in no code page.
    is_torn = sample[:-1].isascii() and sample[-1:] >= b"\xc2"
    return guess_code_page(sample) if sample and not is_torn else None
