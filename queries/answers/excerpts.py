"""Chooses which lines of the evidence an answer shows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from opora.queries.contracts.evidence import Evidence

KEPT_DOC_LINES = 8


def joined(pieces: Iterable[Evidence]) -> list[Evidence]:
    """The same items, with each that continues the one before it made part of that one."""
    wholes: list[Evidence] = []
    for piece in pieces:
        if wholes and continues(wholes[-1], piece):
            text = f"{wholes[-1].text}\n{piece.text}"
            wholes[-1] = replace(
                wholes[-1], end_line=piece.end_line, omitted_lines=piece.omitted_lines, text=text
            )
        else:
            wholes.append(piece)
    return wholes


def continues(item: Evidence, piece: Evidence) -> bool:
    is_next = item.path == piece.path and item.end_line + 1 == piece.start_line
    return is_next and item.omitted_lines > 0


def long_docstring(lines: Sequence[str]) -> range:
    """The lines of the first docstring that can go, to make room for the code under it."""
    marks = (number for number, line in enumerate(lines) if '"""' in line)
    opening = next(marks, None)
    if opening is None or lines[opening].count('"""') != 1:
        return range(0)
    if not lines[opening].lstrip().startswith(('"""', 'r"""')):
        return range(0)
    closing = next(marks, 0)
    foldable = range(opening + KEPT_DOC_LINES, closing)
    return foldable if len(foldable) > KEPT_DOC_LINES else range(0)
