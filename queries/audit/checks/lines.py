"""Line numbers: whether the lines hold what the answer speaks of."""

from collections.abc import Iterator

from opora.queries.audit.checks.anchors import (
    Anchor,
    Span,
    anchors_around,
    distance,
    subjects_of,
)
from opora.queries.audit.checks.line_signs import closeness, is_as_good_as, line_signs
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import cue
from opora.queries.audit.faults import MIN_CHANCE_OF_A_FAULT, chance_of_a_fault
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.statements import Statement

# A stretch that starts inside a file is often rounded up past its end.
_MAX_OVERRUN_LINES = 50
_MAX_FILES = 20
_MAX_NAMESAKES = 3
_BESIDE_CHARS = 25
_LEAD_IN_LINES = 4
_MIN_CLOSENESS = 0.4
_OF_THAT_FILE = r" (?:of|in) (?:that|the same) file| (?:этого|того же) файла"
_BEST_FIRST = ("supported", "unchecked", "misplaced")


def lines(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    assert said.holder
    holder = said.holder.term
    if holder.form == "path":
        files = _with_text(code, holder.value)
    else:
        files = [own.file for own in code.defined(holder.last_name)[:_MAX_FILES]]
    ruling = _best(code, files, said, answer)
    if not ruling or ruling.status == "supported" or said.holder is said.subject:
        return ruling
    # A bare "line 40" may be that of any file which the answer has been speaking of.
    others = [file for file in dict.fromkeys(_files_spoken_of(code, answer)) if file not in files]
    other = _best(code, others[:_MAX_FILES], said, answer)
    if not _is_beside(said.holder, said.subject):
        if other and other.status == "supported":
            return other
        is_its_file = said.holder.sentence is said.subject.sentence or (
            ruling.grounds.get("lines_subject_has_a_function")
        )
        if ruling.is_false and others and not is_its_file:
            return Ruling("unchecked", "it is not plain whose lines these are")
    elif other and not other.grounds and other.status == "supported" and ruling.is_false:
        return Ruling("unchecked", "true of another file", other.place)
    return ruling


def _is_beside(file: Mention, citation: Mention) -> bool:
    is_near = file.sentence is citation.sentence and abs(file.at - citation.at) < _BESIDE_CHARS
    return file.term.form == "path" and (is_near or bool(cue(_OF_THAT_FILE).match(citation.after)))


def _best(code: Codebase, files: list[int], said: Statement, answer: Answer) -> Ruling | None:
    rulings = (_lines_in(code, file, said, answer) for file in files)
    return min(rulings, key=lambda ruling: _BEST_FIRST.index(ruling.status), default=None)


@remembered
def _with_text(code: Codebase, path: str) -> list[int]:
    return [file for file in code.files_at(path)[:_MAX_FILES] if code.index.file(file).line_count]


def _files_spoken_of(code: Codebase, answer: Answer) -> Iterator[int]:
    for term in (mention.term for mention in answer.mentions):
        if term.form == "path":
            yield from _with_text(code, term.value)[:_MAX_NAMESAKES]
        elif term.form == "name":
            for defined in map(code.defined, term.value.split(".")):
                yield from (own.file for own in defined if len(defined) < _MAX_NAMESAKES)


def _lines_in(code: Codebase, file: int, said: Statement, answer: Answer) -> Ruling:
    citation, record = said.subject, code.index.file(file)
    cited, count = citation.term.lines, record.line_count
    if any(first > count + 1 or last > count + _MAX_OVERRUN_LINES for first, last in cited):
        return Ruling("misplaced", f"the file has {count} lines", Place(record.path))
    start, subjects = Place(record.path, cited[0][0]), subjects_of(code, file, said)
    for own in subjects:
        # As is usual, and then nothing need be weighed.
        if any(_is_of(lines, own[1]) for lines in cited):
            return _there(start, own)
    anchors = {"subject": subjects, **anchors_around(code, file, citation, answer)}
    for own in subjects or anchors["sentence"]:
        if is_as_good_as(citation, own[1]):
            return _there(start, own)
    signs = line_signs(code, file, said, answer, anchors)
    named = [own for group in anchors.values() for own in group]
    if chance_of_a_fault(signs) < MIN_CHANCE_OF_A_FAULT:
        near = [own for own in named if closeness(citation, [own[1]]) >= _MIN_CLOSENESS]
        nearest = min(near, key=lambda own: distance(cited, own[1]), default=None)
        if nearest:
            return _there(start, nearest)._replace(grounds=signs)
        return Ruling("unchecked", "nothing that is named is there", start, signs)
    elsewhere = next((own for own in named if distance(cited, own[1])), None)
    if elsewhere is None:
        detail = "other lines have more of what the answer speaks of"
        return Ruling("misplaced", detail, Place(record.path), signs)
    name, (first, last) = elsewhere
    where = f"line {first}" if first == last else f"lines {first}-{last}"
    return Ruling("misplaced", f"{name} is at {where}", Place(record.path, first), signs)


def _is_of(cited: Span, span: Span) -> bool:
    """Whether the lines are inside a definition, or start about where it does."""
    (first, last), (start, end) = cited, span
    return start <= first <= last <= end or first <= start <= min(last, first + _LEAD_IN_LINES)


def _there(start: Place, anchor: Anchor) -> Ruling:
    name, (first, _) = anchor
    return Ruling("supported", f"{name} is there", Place(start.path, max(start.line or 0, first)))
