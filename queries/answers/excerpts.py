"""Chooses which lines of the evidence an answer shows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from opora.queries.contracts.evidence import Evidence
from opora.queries.contracts.routing import RetrievalConstraints

# Cutting a word to this length stands in for stemming it.
STEM_CHARS = 6
LINES_BEFORE_A_HIT = 3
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
    return item.omitted_lines > 0 and (item.path, item.end_line + 1) == (
        piece.path,
        piece.start_line,
    )


def lines_before_the_subject(text: str, asked: RetrievalConstraints, max_lines: int) -> int:
    """How many lines to skip so that the most of the question's words come into view."""
    lowered = text.lower()
    hits = []
    for spellings in _sought(asked):
        for spelling in spellings:
            if (at := lowered.find(spelling)) >= 0:
                hits.append(lowered.count("\n", 0, at))
                break
    if not hits or max(hits) < max_lines:
        return 0
    starts = [0, *sorted(max(0, line - LINES_BEFORE_A_HIT) for line in hits)]
    return max(starts, key=lambda start: sum(start <= line < start + max_lines for line in hits))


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


def _sought(asked: RetrievalConstraints) -> list[list[str]]:
    if asked.phrases:
        return [[phrase.lower()] for phrase in asked.phrases]
    return [
        [word[:STEM_CHARS].lower() for word in (term.word, *term.alternatives[:2])]
        for term in asked.terms
        if term.distinctive
    ]
