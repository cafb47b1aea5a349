"""Line numbers: whether the lines hold anything that the sentence speaks of."""

import re
from collections.abc import Iterator
from functools import lru_cache

from opora.layers.core.words import piece_terms
from opora.queries.audit.checks.quotes import quoted_lines
from opora.queries.audit.claims import Place, Ruling, Status
from opora.queries.audit.codebase import Codebase, holds, remembered
from opora.queries.audit.cues import MENTION, cue
from opora.queries.audit.reading import Answer, Lines, Mention, Sentence, is_module_of
from opora.queries.audit.statements import Statement

# How far off a line number may be, and one that the answer gives as approximate.
SLACK_LINES = 3
ROUGH_SLACK_LINES = 12
# A stretch that starts inside a file is often rounded up past its end.
_MAX_OVERRUN_LINES = 50
_MAX_FILES = 20
# A word that a file has more often than this says nothing of which lines are meant.
_MAX_COMMONNESS = 12
# In an answer no longer than this, a citation is of something that any sentence names.
_SHORT_ANSWER_SENTENCES = 5
_MESSAGE = re.compile(r"[«“\"]([A-Za-z][^«»“”\"§]{7,200}?)[.]?[»”\"]")

Span = tuple[int, int]
Anchor = tuple[str, Span]  # something that the answer names, and where a file has it


def lines(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    assert said.holder
    citation, holder = said.subject, said.holder
    if holder.term.form == "path":
        files = _with_text(code, holder.term.value)
    else:
        defined = code.definitions(holder.term.value.rpartition(".")[2])[:_MAX_FILES]
        files = [code.index.symbol(number).file for number in defined]
    rulings = [_lines_in(code, file, said, answer) for file in files]
    order = ("supported", "unchecked", "misplaced")
    ruling = min(rulings, key=lambda ruling: order.index(ruling.status), default=None)
    if ruling is None or ruling.status == "supported" or citation is holder:
        return ruling
    # A bare "line 40" may be that of any file which the answer has been speaking of.
    if _start_of(said) is holder and _is_tied(said):
        return ruling
    is_beside = holder.sentence is citation.sentence and abs(holder.at - citation.at) < 25
    for file in dict.fromkeys(_files_spoken_of(code, answer)):
        other = _lines_in(code, file, said, answer)
        is_by_name = "named elsewhere" not in other.detail
        if other.status == "supported" and (is_by_name or not is_beside):
            return Ruling("unchecked", "true of another file", other.place) if is_beside else other
    is_sure = is_beside or _is_tied(said) or len(_paths(answer)) == 1
    if ruling.is_false and not is_sure:
        return Ruling("unchecked", "it is not plain whose lines these are")
    return ruling


@remembered
def _with_text(code: Codebase, path: str) -> list[int]:
    return [file for file in code.files_at(path)[:_MAX_FILES] if code.index.file(file).line_count]


def _paths(answer: Answer) -> set[str]:
    return {mention.term.value for mention in answer.mentions if mention.term.form == "path"}


def _files_spoken_of(code: Codebase, answer: Answer) -> Iterator[int]:
    for path in sorted(_paths(answer)):
        yield from _with_text(code, path)[:3]
    for mention in answer.mentions:
        if mention.term.form == "name":
            defined = code.definitions(mention.term.value.rpartition(".")[2])
            yield from (code.index.symbol(n).file for n in (defined if len(defined) < 3 else ()))


def _lines_in(code: Codebase, file: int, said: Statement, answer: Answer) -> Ruling:
    citation, record = said.subject, code.index.file(file)
    cited, sentence, count = citation.term.lines, citation.sentence, record.line_count
    start = Place(record.path, cited[0][0])
    if any(first > count + 1 or last > count + _MAX_OVERRUN_LINES for first, last in cited):
        return Ruling("misplaced", f"the file has {count} lines", Place(record.path))
    slack = ROUGH_SLACK_LINES if _is_rough(citation.before[-25:]) else SLACK_LINES
    subjects = _subjects(code, file, said)
    anchors = subjects or _narrowest(list(_anchors(code, file, sentence, citation)))
    if met := _met(cited, anchors, slack):
        return Ruling(
            "supported", f"{met[0]} is there", Place(record.path, max(cited[0][0], met[1][0]))
        )
    if any(_is_in_the_same_function(code, file, cited[0][0], span) for _, span in anchors):
        return Ruling("unchecked", "near what is named, in the same function", start)
    if not subjects and not (anchors and _is_tied(said)):
        # The sentence may be about one thing, and its citation about what that one leads to.
        others = _narrowest(
            [own for other in answer.sentences for own in _anchors(code, file, other, citation)]
        )
        if met := _met(cited, others, 0 if anchors else slack):
            status: Status = "unchecked" if anchors else "supported"
            return Ruling(status, f"{met[0]}, which is named elsewhere, is there", start)
        # A plain word such as `data` may have nothing to do with the citation.
        beside = filter(None, (sentence.previous, sentence.following))
        anchors = anchors or [own for s in beside for own in _anchors(code, file, s, citation)]
        anchors = anchors or (others if len(answer.sentences) <= _SHORT_ANSWER_SENTENCES else [])
        anchors = [own for own in anchors if _is_telling(code, file, own[0])]
        if not anchors:
            return Ruling("unchecked", "nothing is named that those lines should hold", start)
        is_near = any(_is_in_the_same_function(code, file, cited[0][0], s) for _, s in others)
        if is_near or _has_its_words(code, file, citation):
            return Ruling("unchecked", "those lines have words of the sentence", start)
    name, (first, last) = anchors[0]
    where = f"line {first}" if first == last else f"lines {first}-{last}"
    return Ruling("misplaced", f"{name} is at {where}", Place(record.path, first))


def _is_telling(code: Codebase, file: int, name: str) -> bool:
    is_plain = name.isalpha() and name.islower()
    return not is_plain or any(o.file == file and o.kind != "variable" for o in code.defined(name))


def _subjects(code: Codebase, file: int, said: Statement) -> list[Anchor]:
    """What the citation is plainly of, if the file has it: a quotation, or a definition."""
    citation, sentence = said.subject, said.subject.sentence
    start = _start_of(said)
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
        named = [own for own in _anchors(code, file, sentence, citation) if own[1][0] == own[1][1]]
        return [("the quoted code", (min(quoted), min(quoted))), *heads, *named]
    if is_declared:
        return heads or _anchors_of(code, file, earlier[-1])
    if all(own.kind == "variable" for own in defined):
        return []
    spans = [(own.name, (own.start_line, own.end_line)) for own in defined]
    if len(earlier) == 1 and _met(citation.term.lines, spans, 0):
        return spans  # as is usual, and then the file need not be read
    # In "`refund` (pay.py:9) calls `charge`", the lines are not those of `charge`.
    others = [own for mention in earlier[-2::-1] for own in _anchors_of(code, file, mention)]
    # One line may be that of a call, but a stretch is that of the definition unless a use is told.
    first, last = citation.term.lines[0]
    is_used = last - first <= SLACK_LINES or cue("<uses>|<running>|<means> §").search(
        sentence.words, citation.clause[0], citation.at
    )
    return _narrowest([*(_anchors_of(code, file, earlier[-1]) if is_used else spans), *others])


def _is_a_member_of(code: Codebase, name: Mention, owner: Mention) -> bool:
    classes = code.types(owner.term.value)
    return any(own.parent in classes for own in code.defined(name.term.value))


def _start_of(said: Statement) -> Mention:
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


@lru_cache(maxsize=1 << 14)
def _is_rough(before: str) -> bool:
    return bool(cue(r"(?:<about>|~)[^,;]{0,12}$").search(before))


def _has_its_words(code: Codebase, file: int, citation: Mention) -> bool:
    """Whether the lines have a number or a rare word of the citation's sentence."""
    sentence, (first, last) = citation.sentence, citation.term.lines[0]
    text = code.index.text(file, first, last)
    near = f"{sentence.previous.words if sentence.previous else ''} {sentence.words}"
    if any(holds(text, number) for number in re.findall(r"\b\d{2,}\b", near)):
        return True
    shared = set(piece_terms(text)) & set(piece_terms(sentence.words))
    whole = code.text(file).lower()
    return any(len(term) > 3 and whole.count(term[:-1]) <= _MAX_COMMONNESS for term in shared)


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


def _is_in_the_same_function(code: Codebase, file: int, line: int, span: Span) -> bool:
    around = code.index.symbol_at(file, line) if abs(line - span[0]) <= ROUGH_SLACK_LINES else None
    if around is None:
        return False
    own = code.index.symbol(around)
    return own.kind in ("function", "method") and own.start_line <= span[0] <= own.end_line


def _is_tied(said: Statement) -> bool:
    """Whether a name or a quotation stands right beside the citation."""
    citation = said.subject
    is_beside = _is_attached(_start_of(said).before[-30:])
    return bool(is_beside or citation.sentence.block or citation.term.name)


def _anchors(code: Codebase, file: int, sentence: Sentence, citation: Mention) -> Iterator[Anchor]:
    """What a sentence names or quotes that the file has; the nearest to the citation first."""
    if sentence.block:
        quoted = quoted_lines(code, file, sentence.block.code)
        yield from (("the quoted code", (line, line)) for line in quoted)
    for mention in sorted(sentence.mentions, key=lambda other: abs(other.start - citation.start)):
        yield from _anchors_of(code, file, mention)
    for message in _MESSAGE.findall(sentence.written):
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


def _met(cited: Lines, anchors: list[Anchor], slack: int) -> Anchor | None:
    for anchor in anchors:
        start, end = anchor[1]
        for first, last in cited:
            # A stretch that has only the tail of a definition is mostly of something else.
            is_tail = start < first - slack and start < end and 3 * (end - first + 1) < last - first
            # One that stops short of a definition has nothing of it.
            is_short = last - first > 2 * SLACK_LINES >= 2 * slack and last < start - 1 < end - 1
            if first - slack <= end and start <= last + slack and not (is_tail or is_short):
                return anchor
    return None
