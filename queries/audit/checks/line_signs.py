"""How well some lines fit what an answer says around them: the `lines` features of claims.tsv."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import log, log1p

import numpy as np

from opora.layers.core.words import piece_terms
from opora.queries.audit.checks.anchors import Anchor, Span, distance, is_tied
from opora.queries.audit.codebase import Codebase, holds, remembered
from opora.queries.audit.cues import cue
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.statements import Statement

Signs = Iterator[tuple[str, float]]

# How far off a line may be, and how much further one that the answer gives as approximate.
_SLACK_LINES = 2
_ROUGH_SLACK_LINES = 10
# How much a thing counts as being there, by the most lines that it is off.
_CLOSENESS = ((0, 1), (1, 0.7), (3, 0.4), (12, 0.15))
_QUOTED_FORMS = ("name", "code", "command", "route")


def line_signs(
    code: Codebase, file: int, said: Statement, answer: Answer, anchors: dict[str, list[Anchor]]
) -> dict[str, float]:
    """`anchors` are the citation's subject, and those of its own sentence and its neighbours."""
    citation = said.subject
    first, last = citation.term.lines[0]
    signs = [("bias", 1.0), ("one_line", first == last), ("tied", is_tied(said))]
    # Whoever cites many lines has had the file open.
    citations = sum(bool(own.term.lines) for own in answer.mentions)
    signs += [
        ("among_many", log(citations)),
        ("in_a_named_function", _is_in_a_named_function(code, file, first, answer)),
    ]
    for group, own in anchors.items():
        found = _of_anchors(code, file, citation, own) if own else ()
        signs += ((f"{group}_{name}", value) for name, value in found)
    signs += _of_words(code, file, citation)
    return {f"lines_{name}": float(value) for name, value in signs if value}


def _is_in_a_named_function(code: Codebase, file: int, line: int, answer: Answer) -> bool:
    around = code.index.symbol_at(file, line)
    own = code.index.symbol(around) if around is not None else None
    return own is not None and own.kind in ("function", "method") and holds(answer.text, own.name)


def is_as_good_as(citation: Mention, span: Span) -> bool:
    """Whether a single line is given, and is off by no more than people are."""
    (first, last), *_ = citation.term.lines
    return first == last and _lines_off(citation, (span[0], span[0])) <= _SLACK_LINES


def closeness(citation: Mention, spans: list[Span]) -> float:
    off = min(_lines_off(citation, span) for span in spans)
    return next((worth for most, worth in _CLOSENESS if off <= most), 0)


def _lines_off(citation: Mention, span: Span) -> int:
    off = distance(citation.term.lines, span)
    return off - _ROUGH_SLACK_LINES if off and _is_rough(citation.before[-25:]) else off


@lru_cache(maxsize=1 << 14)
def _is_rough(before: str) -> bool:
    return bool(cue(r"(?:<about>|~)[^,;]{0,12}$").search(before))


def _of_anchors(code: Codebase, file: int, citation: Mention, anchors: list[Anchor]) -> Signs:
    first, last = citation.term.lines[0]
    spans = defaultdict(list)
    for name, span in dict.fromkeys(anchors):
        spans[name].append(span)
    there = missed = 0.0
    for own in spans.values():
        # What is all over a file would be in any lines.
        reach = sum(end - start + 1 + last - first for start, end in own)
        rarity = 1 - min(reach / code.index.file(file).line_count, 1)
        there += rarity * (close := closeness(citation, own))
        missed += rarity * (1 - close)
    yield "named", 1
    yield "nearest", closeness(citation, [span for _, span in anchors])
    yield "there", there / (there + missed + 0.1)
    yield "missed", min(missed, 2)
    defined = (own for name in spans for own in code.defined(name.rpartition(".")[2]))
    functions = [own for own in defined if own.file == file and own.kind in ("function", "method")]
    shared = (min(own.end_line, last) - max(own.start_line, first) + 1 for own in functions)
    if functions:
        yield "has_a_function", 1
        yield "in_a_function", max(0, *shared) / (last - first + 1)


def _of_words(code: Codebase, file: int, citation: Mention) -> Signs:
    """How the lines compare with any others of the file in having the answer's rarer words."""
    sentence, count = citation.sentence, code.index.file(file).line_count
    near = list(filter(None, (sentence.previous, sentence, sentence.following)))
    quoted = (own.text for s in near for own in s.mentions if own.term.form in _QUOTED_FORMS)
    text = " ".join([sentence.question[:300], *(own.words for own in near), *quoted])
    first, last = citation.term.lines[0]
    lines_of, scores = _lines_by_term(code, file), np.zeros(count + 2)
    for term in sorted(lines_of.keys() & set(piece_terms(text))):
        # A stretch that starts on any of these has the term, or has it a line off.
        starts = np.zeros(count + 2, bool)
        for line in lines_of[term]:
            starts[max(line - (last - first) - 1, 0) : line + 2] = True
        scores += starts * log(1 + count / len(lines_of[term]) / (last - first + 4))
    own = scores[min(first, count + 1)]
    yield "words_there", log1p(own)
    yield "more_words_elsewhere", log1p(scores.max() - own)
    yield "share_with_more_words", float((scores > own).mean())


@remembered
def _lines_by_term(code: Codebase, file: int) -> dict[str, list[int]]:
    found = defaultdict(list)
    for number, line in enumerate(code.text(file).split("\n"), 1):
        for term in set(piece_terms(line[:300])):
            if len(term) > 2 or term.isdigit():
                found[term].append(number)
    return dict(found)
