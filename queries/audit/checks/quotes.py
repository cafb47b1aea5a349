"""Code that is given as the repository's own."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from opora.queries.audit.checks.messages import message_ruling
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import cue
from opora.queries.audit.reading import SHELLS, Answer, Block, Mention, Sentence
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import advises

# Shorter pieces, such as `else:` and `return nil`, are in any file. A number makes one rarer.
MIN_PIECE_CHARS = 10
MIN_PIECE_WITH_NUMBER_CHARS = 7
MAX_PIECES = 60
# How like one of the code's lines a line must be to show that it was meant as that one.
MIN_LIKENESS = 80
_MAX_FILES = 12
_NOT_CODE = frozenset(
    ["text", "txt", "csv", "http", "log", "diff", "mermaid", "plaintext", "output"]
)
# A block in these is more often a sample than a quotation, unless it goes with a file of its kind.
_OWN_FILES = {
    **dict.fromkeys(["yaml", "yml"], r"\.ya?ml"),
    **dict.fromkeys(["ini", "cfg", "conf", "properties"], r"\.(?:ini|cfg|conf|properties)|config$"),
    **dict.fromkeys(SHELLS, r"\.(?:ba)?sh$|\.env|Makefile|Dockerfile"),
    **{name: rf"\.{name}" for name in ("json", "toml", "xml", "sql")},
    "nginx": r"nginx|conf",
    "html": r"html|\.tm?pl|\.vue",
}

_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--\s).*|^\s*/?\*.*|/\*.*?\*/|<!--.*?-->")
_DOCSTRING = re.compile(r'(?s)""".*?"""')
_LINE_NUMBER = re.compile(r"^\s*\d+ *[:|→] ?")
_ELLIPSIS = re.compile(r"\.\.\.|…")
_LITERAL = re.compile(r'(?<![A-Za-z_\d.])\d(?:[\d_.]*\d)?|(?<=[^=!]=)"[^"]*"')
_ATTRIBUTE_SET = re.compile(r"(?!self|this)\w+(?:\.\w+)+ = (?:[\"'\d\[]|True|False)")
_DEFINED = re.compile(r"\b(?:def|class|func|function) (\w+)")
_KEY_AND_VALUE = re.compile(r"[\w.-]+ ?(?:=(?!=)|: ).*")
# What a formatter, or an author who wraps a line anew, may change.
_LAYOUT = str.maketrans({"'": '"', "`": '"', **dict.fromkeys(" \t\r,;")})


def quote(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    block = said.block
    if said.noun == "message":
        return (
            message_ruling(code, said.text)
            if said.text not in said.subject.sentence.question
            else None
        )
    if block is None:
        return _inline(said.subject, code)
    pieces = _pieces(block.code)
    if not pieces or block.language in _NOT_CODE:
        return None
    named = _files_named(code, block)
    # A query may be quoted from the code that runs it.
    is_of_its_kind = _is_of_its_kind(code, block, named) or (
        block.language == "sql" and any(quoted_lines(code, file, block.code)[1:] for file in named)
    )
    if not is_of_its_kind and (block.language in SHELLS or block.language == "sql"):
        return None  # its commands and tables are checked
    files = list(dict.fromkeys([*named, *_files_mentioned(code, answer)]))[:_MAX_FILES]
    places = {line: _find(code, piece, line, files) for line, piece in pieces}
    missing = [(line, piece) for line, piece in pieces if places[line] is None]
    found = [place for place in places.values() if place]
    if not missing:
        return _whole(code, block, named, files, found)
    line, piece = missing[0]
    near = _near_line(code, piece, files or _files_with_most_of(code, line))
    is_attributed = named or near or 2 * len(found) >= len(places)
    if not is_of_its_kind or not (is_attributed or block.language):
        return Ruling("unchecked", "not given as a quotation", found[0] if found else None)
    facts = {
        "has_no_source": not is_attributed,
        "is_mostly_real": 2 * len(found) >= len(places),
        "is_of_settings": block.language in _OWN_FILES,
        "only_sets_attributes": all(_ATTRIBUTE_SET.match(own) for own, _ in pieces),
        "has_no_language": not block.language,
        "defines_something_new": any(not code.defined(o) for o in _DEFINED.findall(block.code)),
    }
    place = near or next(iter([*found, *(Place(code.path(file)) for file in named)]), None)
    return Ruling("invented", f"the code has no line `{line}`", place, facts)


def _whole(
    code: Codebase, block: Block, named: list[int], mentioned: list[int], found: list[Place]
) -> Ruling:
    paths = {code.path(file) for file in (named if block.source else mentioned)}
    if named and not any(place.path in paths for place in found):
        # A file in an earlier clause may be that of something else.
        cited = any(m.term.form == "path" and "), " not in m.after for m in block.lead.mentions)
        if block.source or (cited and block.language not in _OWN_FILES):
            return Ruling("misplaced", f"this code is in {found[0].path}", found[0])
    if block.source and block.source.lines and len(named) == 1:
        (first, last), *_ = block.source.lines
        lines = quoted_lines(code, named[0], block.code)
        if lines and not any(first - 3 <= line <= last + 3 for line in lines):
            return Ruling("misplaced", f"this code is at line {lines[0]}", found[0])
    return Ruling("supported", "quoted from here", found[0])


def _inline(mention: Mention, code: Codebase) -> Ruling | None:
    """Code in a sentence is often put loosely, so only another value in a real line counts."""
    sentence, pieces = mention.sentence, _pieces(mention.text)
    if len(pieces) != 1 or advises(f"{mention.before} {mention.after.partition(' and ')[0]}"):
        return None
    is_a_setting = _KEY_AND_VALUE.fullmatch(mention.text)
    # After "when", a setting or a comparison is a case that is supposed, and no quotation.
    supposed = "<illustration>" if "(" in mention.text else "<illustration>|<circumstance>"
    supposed += r"|(?:<means>|\buse) $" if is_a_setting else ""
    if cue(supposed).search(mention.before[-60:]):
        return None
    piece = pieces[0][1]
    near = [*sentence.mentions, *(sentence.previous.mentions if sentence.previous else ())]
    files = _files_of(code, near)
    if is_a_setting:
        # As likely what the reader may set, unless it is given as a file's own.
        is_credited = any(other.term.form == "path" for other in sentence.mentions)
        files = [
            f for f in files if code.role(f) == "source" or (is_credited and _is_shipped(code, f))
        ]
    elif not files and "(" not in piece:
        words = " ".join(re.findall(r"\b[^\W\d]\w+", mention.text))
        files = [file for file in code.files_with(words)[:_MAX_FILES] if _is_shipped(code, file)]
    if place := _find(code, piece, mention.text, files):
        return Ruling("supported", "quoted from here", place)
    return next(filter(None, (_with_another_value(code, file, piece) for file in files)), None)


def _with_another_value(code: Codebase, file: int, piece: str) -> Ruling | None:
    for literal in _LITERAL.finditer(piece, MIN_PIECE_WITH_NUMBER_CHARS):
        before = piece[: literal.start()]
        bare = _without_layout(code, file).lines
        found = (
            (line, _LITERAL.match(bare[line - 1], bare[line - 1].find(before) + len(before)))
            for line in _lines_of(code, file, before)
            if before in bare[line - 1]
        )
        values = {line: real[0] for line, real in found if real}
        # Version 4.2 is how people write 4.2.7.
        if values and not any(f"{own}.".startswith(f"{literal[0]}.") for own in values.values()):
            text = code.index.text(file, line := min(values), line).strip()
            return Ruling("invented", f"the code has `{text}`", Place(code.path(file), line))
    return None


def _is_shipped(code: Codebase, file: int) -> bool:
    """As against a sample of settings, which is there to be changed."""
    is_a_sample = re.search(r"(?i)example|sample|\.dist|\.env|compose", code.path(file))
    return code.role(file) in ("source", "config") and not is_a_sample


def _is_of_its_kind(code: Codebase, block: Block, named: list[int]) -> bool:
    own = _OWN_FILES.get(block.language)
    return not own or any(re.search(own, code.path(file)) for file in named)


def _attribution(block: Block) -> list[Mention]:
    """What is named just before the block, or after it, as in "that is in pay.py"."""
    lead = block.lead
    mentions = lead.mentions
    if not mentions and lead.previous and not lead.previous.block:
        mentions = lead.previous.mentions
    is_credited = lead.block is block and lead.following and _credits(lead.following)
    return [*mentions, *lead.following.mentions[:2]] if is_credited and lead.following else mentions


def _credits(sentence: Sentence) -> bool:
    return bool(
        cue(r"(?:<filler>|<pointer>|<defined>|<inside>|'s|[^\w§])++§").match(sentence.words)
    )


def _files_named(code: Codebase, block: Block) -> list[int]:
    if block.source:
        return list(code.files_at(block.source.value))
    return _files_of(code, _attribution(block)[::-1])


def _files_of(code: Codebase, mentions: list[Mention]) -> list[int]:
    """Those that are named by their paths, or by something defined in them."""
    files: list[int] = []
    for term in (mention.term for mention in mentions):
        if term.form == "path":
            files += code.files_at(term.value)
        elif term.form == "name":
            files += (own.file for own in code.defined(term.last_name)[:3])
    return list(dict.fromkeys(files))


def _files_mentioned(code: Codebase, answer: Answer) -> list[int]:
    paths = (mention.term.value for mention in answer.mentions if mention.term.form == "path")
    return [file for path in paths for file in code.files_at(path)[:3]]


def _files_with_most_of(code: Codebase, line: str) -> list[int]:
    words = [word for word in re.findall(r"\w{3,}", line) if code.files_with(word)]
    files = code.files_with(" ".join(words)) if len(words) > 1 else ()
    return [file for file in files if code.role(file) == "source"][:_MAX_FILES]


def _find(code: Codebase, piece: str, line: str, likely: list[int]) -> Place | None:
    for file in likely:
        if lines := _lines_of(code, file, piece):
            return Place(code.path(file), lines[0])
    for file in code.files_with(" ".join(re.findall(r"\w+", line)))[:_MAX_FILES]:
        if lines := _lines_of(code, file, piece):
            return Place(code.path(file), lines[0])
    return None


def _near_line(code: Codebase, piece: str, files: list[int]) -> Place | None:
    from rapidfuzz import fuzz, process

    for file in files:
        lines = _without_layout(code, file).lines
        if best := process.extractOne(piece, lines, scorer=fuzz.ratio, score_cutoff=MIN_LIKENESS):
            return Place(code.path(file), best[2] + 1)
    return None


def quoted_lines(code: Codebase, file: int, quotation: str) -> list[int]:
    """The lines of a file that a quotation repeats."""
    return [line for _, piece in _pieces(quotation) for line in _lines_of(code, file, piece)]


@lru_cache(maxsize=1 << 14)
def _pieces(quotation: str) -> tuple[tuple[str, str], ...]:
    """Each stretch of a line between omissions: as written, and without its layout."""
    found = []
    for line in _DOCSTRING.sub("", quotation).splitlines():
        for stretch in _ELLIPSIS.split(_COMMENT.sub("", _LINE_NUMBER.sub("", line))):
            # The brackets that close a line may close more in the original.
            piece = stretch.translate(_LAYOUT).strip("{}").rstrip(":").rstrip(")")
            enough = MIN_PIECE_WITH_NUMBER_CHARS if piece[-1:].isdigit() else MIN_PIECE_CHARS
            if len(piece) >= enough:
                found.append((stretch.strip(), piece))
    return tuple(found[:MAX_PIECES])


@remembered
def _lines_of(code: Codebase, file: int, piece: str) -> list[int]:
    text, _, ends = _without_layout(code, file)
    lines: list[int] = []
    at = text.find(piece)
    while at >= 0 and len(lines) < 20:
        end = at + len(piece)
        # `limit = 10` is no quotation of `limit = 100`.
        is_cut = text[end - 1 : end + 1].isdigit() and ends[bisect_right(ends, end - 1)] != end
        if not (is_cut and end < len(text)):
            lines.append(bisect_right(ends, at) + 1)
        at = text.find(piece, at + 1)
    return lines


class _Bare(NamedTuple):
    """A file without its layout."""

    text: str  # as one line
    lines: list[str]
    ends: list[int]  # of the lines, in the text


@remembered
def _without_layout(code: Codebase, file: int) -> _Bare:
    lines = code.text(file).translate(_LAYOUT).split("\n")
    return _Bare("".join(lines), lines, list(accumulate(map(len, lines))))
