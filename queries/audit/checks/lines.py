"""Line numbers: whether the lines hold anything that the sentence speaks of."""

from collections.abc import Iterator

from opora.queries.audit.checks.quotes import quoted_lines
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, letters, remembered
from opora.queries.audit.cues import cue
from opora.queries.audit.reading import Answer, Lines, Mention, Sentence
from opora.queries.audit.statements import Statement

# How far off a line number may be, and one that the answer gives as approximate.
SLACK_LINES = 3
ROUGH_SLACK_LINES = 12
# A stretch that starts inside a file is often rounded up past its end.
_MAX_OVERRUN_LINES = 50
_MAX_FILES = 20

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
    is_beside = holder.sentence is citation.sentence and abs(holder.at - citation.at) < 25
    for file in dict.fromkeys(_files_spoken_of(code, answer)):
        other = _lines_in(code, file, said, answer)
        if other.status == "supported":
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
    anchors = list(_anchors(code, file, sentence, citation))
    anchors = _narrowest(_of_the_cited_name(code, file, citation, anchors) or anchors)
    # "It is in pay.py:10" leaves it to the sentence before to say what "it" is.
    earlier = _anchors(code, file, sentence.previous, citation) if sentence.previous else ()
    for name, span in anchors or earlier:
        if _meets(cited, span, slack):
            line = max(cited[0][0], span[0])
            return Ruling("supported", f"{name} is there", Place(record.path, line))
    # In a long sentence, a plain word such as `data` may have nothing to do with the citation.
    is_vague = not _is_tied(said) and all(name.isalpha() and name.islower() for name, _ in anchors)
    if not anchors or is_vague:
        return Ruling("unchecked", "nothing is named that those lines should hold", start)
    if any(_is_in_the_same_function(code, file, cited[0][0], span) for _, span in anchors):
        return Ruling("unchecked", "near what is named, in the same function", start)
    if not _is_tied(said):
        # The sentence may be about one thing, and its citation about what that one leads to.
        others = (_anchors(code, file, other, citation) for other in answer.sentences)
        if any(_meets(cited, span, 0) for found in others for _, span in found):
            return Ruling("unchecked", "those lines hold something else that is named", start)
    name, (first, last) = anchors[0]
    where = f"line {first}" if first == last else f"lines {first}-{last}"
    return Ruling("misplaced", f"{name} is at {where}", Place(record.path, first))


def _of_the_cited_name(
    code: Codebase, file: int, citation: Mention, anchors: list[Anchor]
) -> list[Anchor]:
    """In "`refund` (pay.py:9) calls `charge`", the lines are not those of `charge`."""
    earlier = [m for m in citation.sentence.mentions if m.at < citation.at]
    if not earlier or not cue(r"§(?: \w+)? (?:\(|<inside> )$").search(citation.before):
        return []
    symbols = map(code.index.symbol, code.definitions(earlier[-1].term.value.rpartition(".")[2]))
    if not any(own.file == file and own.kind != "variable" for own in symbols):
        return []
    return [anchor for anchor in anchors if any(anchor[0] == m.term.value for m in earlier)]


def _is_rough(before: str) -> bool:
    return bool(cue(r"(?:<about>|~)[^,;]{0,12}$").search(before))


def _narrowest(anchors: list[Anchor]) -> list[Anchor]:
    """Where a class and its method are both named, the class stands only for its first line."""
    definitions = [(name, span) for name, span in anchors if span[0] < span[1]]
    holders = {
        (name, outer)
        for name, outer in definitions
        for other, inner in definitions
        if name[0].isupper() and other != name and outer[0] < inner[0] <= outer[1]
    }
    return [
        (name, (span[0], span[0]) if (name, span) in holders else span) for name, span in anchors
    ]


def _is_in_the_same_function(code: Codebase, file: int, line: int, span: Span) -> bool:
    around = code.index.symbol_at(file, line) if abs(line - span[0]) <= ROUGH_SLACK_LINES else None
    if around is None:
        return False
    own = code.index.symbol(around)
    return own.kind in ("function", "method") and own.start_line <= span[0] <= own.end_line


def _is_tied(said: Statement) -> bool:
    """Whether a name or a quotation stands right beside the citation."""
    citation, file = said.subject, said.holder
    file = file if file and file.term.form == "path" else None
    is_first = file and file.sentence is citation.sentence and 0 < citation.at - file.at < 25
    before = (file if file and is_first else citation).before[-30:]
    beside = cue(r"§(?: \w+)?,? (?:\(|<inside> (?:\w+ )?)$").search(before)
    return bool(beside or citation.sentence.block or citation.term.name)


def _anchors(code: Codebase, file: int, sentence: Sentence, citation: Mention) -> Iterator[Anchor]:
    """What a sentence names or quotes that the file has; the nearest to the citation first."""
    if sentence.block:
        quoted = quoted_lines(code, file, sentence.block.code)
        yield from (("the quoted code", (line, line)) for line in quoted)
    for mention in sorted(sentence.mentions, key=lambda other: abs(other.start - citation.start)):
        term = mention.term
        if term.form == "route":
            for number in code.routes.match(term.value):
                if (route := code.routes.records[number]).file == file:
                    yield term.value, (route.line, max(route.line, route.handler_end_line))
        elif term.form == "code":
            for line in quoted_lines(code, file, term.value):
                yield mention.text, (line, line)
        elif name := term.value if term.form == "name" else term.name:
            yield from ((name, span) for span in _spans(code, file, name.rpartition(".")[2]))


@remembered
def _spans(code: Codebase, file: int, name: str) -> tuple[Span, ...]:
    """A name's definitions in a file, then its other occurrences."""
    symbols = map(code.index.symbol, code.definitions(name))
    defined = [(own.start_line, own.end_line) for own in symbols if own.file == file]
    written = code.lines_with(file, name)
    if not written and (spelling := code.spellings(file).get(letters(name))):
        written = code.lines_with(file, spelling)
    return (*defined, *((line, line) for line in written))


def _meets(cited: Lines, span: Span, slack: int) -> bool:
    return any(first - slack <= span[1] and span[0] <= last + slack for first, last in cited)
