"""What an answer names around a line number, and where a file has those things."""

import re
from collections.abc import Iterator
from functools import lru_cache

from opora.queries.audit.checks.quotes import quoted_lines
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import MENTION, cue
from opora.queries.audit.reading import MESSAGE, Answer, Lines, Mention, Sentence, is_module_of
from opora.queries.audit.statements import Statement

# A citation of so few lines may be that of a call.
_LINES_OF_A_CALL = 3
_NEIGHBOURING_SENTENCES = 2

Span = tuple[int, int]
Anchor = tuple[str, Span]  # something that the answer names, and where a file has it


def distance(cited: Lines, span: Span) -> int:
    return min(max(span[0] - last, first - span[1], 0) for first, last in cited)


def subjects_of(code: Codebase, file: int, said: Statement) -> list[Anchor]:
    """What the citation is plainly of, if the file has it: a quotation, or a definition."""
    citation, sentence = said.subject, said.subject.sentence
    start = start_of(said)
    earlier = [m for m in sentence.mentions if citation.clause[0] <= m.at < start.at]
    if len(earlier) > 1 and _is_a_member_of(code, *earlier[-2:]):
        earlier.pop()  # "the method § of § (pay.py:9)"
    is_declared = bool(earlier) and _is_declared_at(earlier[-1], citation)
    name = (
        earlier[-1].term if earlier and (is_declared or _is_attached(start.before[-30:])) else None
    )
    if name and is_module_of(name, start.term):
        return [(name.value, (1, code.index.file(file).line_count))]
    defined = [own for own in code.defined(name.last_name) if own.file == file] if name else []
    heads = [(own.name, (own.start_line, own.line)) for own in defined]
    is_last = sentence.block and not any(
        m.term.lines for m in sentence.mentions if m.at > citation.at
    )
    if is_last and sentence.block and (quoted := quoted_lines(code, file, sentence.block.code)):
        named = [
            own for own in _anchors_in(code, file, sentence, citation) if own[1][0] == own[1][1]
        ]
        return [("the quoted code", (min(quoted), min(quoted))), *heads, *named]
    if is_declared:
        return heads or _anchors_of(code, file, earlier[-1])
    if all(own.kind == "variable" for own in defined):
        return []
    spans = [(own.name, (own.start_line, own.end_line)) for own in defined]
    if len(earlier) == 1 and any(not distance(citation.term.lines, span) for _, span in spans):
        return spans  # as is usual, and then the file need not be read
    # In "`refund` (pay.py:9) calls `charge`", the lines are not those of `charge`.
    others = [own for mention in earlier[-2::-1] for own in _anchors_of(code, file, mention)]
    # One line may be that of a call, but a stretch is that of the definition unless a use is told.
    first, last = citation.term.lines[0]
    is_used = last - first <= _LINES_OF_A_CALL or cue("<uses>|<running>|<means> §").search(
        sentence.words, citation.clause[0], citation.at
    )
    return _narrowest([*(_anchors_of(code, file, earlier[-1]) if is_used else spans), *others])


def _is_a_member_of(code: Codebase, name: Mention, owner: Mention) -> bool:
    classes = code.types(owner.term.value)
    return any(own.parent in classes for own in code.defined(name.term.value))


def start_of(said: Statement) -> Mention:
    """In "pay.py, lines 3-9", the citation starts with the file."""
    citation, file = said.subject, said.holder
    if file and file.term.form == "path" and file.sentence is citation.sentence:
        gap = citation.sentence.words[file.at + 1 : citation.at]
        return file if 0 < len(gap) < 25 and MENTION not in gap else citation
    return citation


@lru_cache(maxsize=1 << 14)
def _is_attached(before: str) -> bool:
    return bool(
        cue(r"§(?: \w+){0,3},? (?:\(|(?:<inside>|это|—|that's) (?:\w+ )?)$|§, $").search(before)
    )


def _is_declared_at(name: Mention, citation: Mention) -> bool:
    """As in "§ is declared at §". The subject of a clause may be further from its verb."""
    gap, opening = name.after[: citation.at - name.at - 1], name.before[name.clause[0] :]
    return _says_declared(gap, len(opening.split()) < 3 and MENTION not in opening)


@lru_cache(maxsize=1 << 14)
def _says_declared(gap: str, is_subject: bool) -> bool:
    lead = "[^§(]*" if is_subject else r"(?: \w+)?,? (?:is )?"
    return bool(cue(rf"^{lead}<declared> |start\w* (?:at|on) $").search(gap))


def _narrowest(anchors: list[Anchor]) -> list[Anchor]:
    """Where a class and its member are both named, the class stands only for its first line."""
    if len(anchors) < 2:
        return anchors
    return [
        (name, (first, first))
        if first < last
        and name[0].isupper()
        and any(other != name and first < at <= last for other, (at, _) in anchors)
        else (name, (first, last))
        for name, (first, last) in anchors
    ]


def is_tied(said: Statement) -> bool:
    """Whether a name or a quotation stands right beside the citation."""
    citation = said.subject
    is_beside = _is_attached(start_of(said).before[-30:])
    return bool(is_beside or citation.sentence.block or citation.term.name)


def anchors_around(
    code: Codebase, file: int, citation: Mention, answer: Answer
) -> dict[str, list[Anchor]]:
    """What the file has of the citation's own words, and of those before and after them."""
    sentence, at = citation.sentence, answer.sentences.index(citation.sentence)
    cited = [m.at for m in sentence.mentions if m.term.lines and m.at != citation.at]
    # What comes before another citation is that one's, and one in brackets is of what it follows.
    start = max((own for own in cited if own < citation.at), default=-1)
    is_closed = citation.after.startswith(")") and citation.before.endswith(f"{MENTION} (")
    is_last = not is_closed and all(own < citation.at for own in cited)
    stop = len(sentence.words) if is_last else citation.at
    earlier = answer.sentences[max(at - _NEIGHBOURING_SENTENCES, 0) : at][::-1]
    later = answer.sentences[at + 1 : at + 1 + _NEIGHBOURING_SENTENCES]
    groups = {
        "sentence": _anchors_in(code, file, sentence, citation, (start, stop)),
        "earlier": (own for s in earlier for own in _anchors_in(code, file, s, citation)),
        "later": (own for s in later for own in _anchors_in(code, file, s, citation)),
    }
    return {group: _narrowest(list(anchors)) for group, anchors in groups.items()}


def _anchors_in(
    code: Codebase, file: int, sentence: Sentence, citation: Mention, within: Span | None = None
) -> Iterator[Anchor]:
    """What a sentence names or quotes that the file has; the nearest to the citation first."""
    start, stop = within or (-1, len(sentence.words))
    is_quoted = citation.sentence is sentence or (
        sentence.block and citation.start < sentence.block.start
    )
    if sentence.block and is_quoted and stop == len(sentence.words):
        quoted = quoted_lines(code, file, sentence.block.code)
        yield from (("the quoted code", (line, line)) for line in quoted)
    mentions = (own for own in sentence.mentions if start < own.at <= stop)
    for mention in sorted(mentions, key=lambda other: abs(other.start - citation.start)):
        yield from _anchors_of(code, file, mention)
    for message in MESSAGE.findall(sentence.written):
        yield from ((f'"{message}"', (line, line)) for line in code.lines_with(file, message))


def _anchors_of(code: Codebase, file: int, mention: Mention) -> list[Anchor]:
    term = mention.term
    if term.form == "route":
        routes = (code.routes.records[number] for number in code.routes.match(term.value))
        spans = [(o.line, max(o.line, o.handler_end_line)) for o in routes if o.file == file]
        spans += ((line, line) for line in code.lines_with(file, term.value))
        return [(term.value, span) for span in spans]
    if term.form in ("code", "command"):
        lines = quoted_lines(code, file, term.value) or code.lines_with(
            file, term.value.strip("\"'-")
        )
        return [(mention.text, (line, line)) for line in lines]
    has_a_value = term.form == "name" and re.search(r"[=:] ?\S", mention.text)
    if has_a_value and (quoted := quoted_lines(code, file, mention.text)):
        return [(mention.text, (line, line)) for line in quoted]
    name = term.value if term.form == "name" else term.name
    return [(name, span) for span in _spans(code, file, name.rpartition(".")[2])] if name else []


@remembered
def _spans(code: Codebase, file: int, name: str) -> tuple[Span, ...]:
    """A name's definitions in a file, then its other occurrences."""
    symbols = map(code.index.symbol, code.definitions(name))
    defined = [(own.start_line, own.end_line) for own in symbols if own.file == file]
    written = code.lines_with(file, name)
    if not written and (spelling := code.spelling(file, name)):
        written = code.lines_with(file, spelling[0])
    elif not name.islower() and not name.istitle():
        written += code.lines_with(file, name.lower())  # as the key of a setting
    return (*defined, *((line, line) for line in written))
