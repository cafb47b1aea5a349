"""Sentences of Russian and English prose."""

import re
from collections.abc import Iterator

from opora.layers.documents.outline import one_line

MAX_STATEMENT_CHARS = 500

_BOUNDARY = re.compile(
    r"""`[^`]*`|(?P<stop>[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)(?<!т\.[едпк]\.)(?<!\bсм\.)[)"»*]*)"""
    r"""\s+(?=[A-ZА-ЯЁ`"«(*])"""
)


def sentences(text: str) -> Iterator[tuple[int, str]]:
    """Each sentence, after its offset in the text. A full stop in code ends nothing."""
    start = 0
    for match in _BOUNDARY.finditer(text):
        if match["stop"]:
            yield start, text[start : match.end("stop")]
            start = match.end()
    yield start, text[start:]


def statement(text: str) -> str:
    """The text on one line, cut at a word if it is too long to quote."""
    text = one_line(text)
    if len(text) <= MAX_STATEMENT_CHARS:
        return text
    return f"{text[:MAX_STATEMENT_CHARS].rsplit(' ', 1)[0]} …"
