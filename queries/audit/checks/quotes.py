"""Blocks of code that are given as the repository's own."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate

from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import cue
from opora.queries.audit.reading import Answer, Block
from opora.queries.audit.stance import is_proposal
from opora.queries.audit.statements import Statement

# Shorter pieces, such as `else:` and `return nil`, are in any file.
MIN_PIECE_CHARS = 10
MAX_PIECES = 60
_MAX_FILES = 12
_NOT_CODE = frozenset(
    ["text", "txt", "csv", "http", "log", "diff", "mermaid", "nginx", "plaintext", "output"]
)
_DATA = frozenset(["", "json", "yaml", "yml", "toml", "ini", "properties", "xml"])

_COMMENT = re.compile(r"(?:^|\s)(?:#|//|--\s).*|^\s*/?\*.*|/\*.*?\*/|<!--.*?-->")
_DOCSTRING = re.compile(r'(?s)""".*?"""')
_LINE_NUMBER = re.compile(r"^\s*\d+ *[:|→] ?")
_ELLIPSIS = re.compile(r"\.\.\.|…")
# What a formatter, or an author who wraps a line anew, may change.
_LAYOUT = str.maketrans({"'": '"', "`": '"', **dict.fromkeys(" \t\r,;")})


def quote(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    block = said.block
    assert block
    pieces = _pieces(block.code)
    if not pieces or block.language in _NOT_CODE:
        return None
    named = _files_named(code, block)
    files = list(dict.fromkeys([*named, *_files_mentioned(code, answer)]))[:_MAX_FILES]
    places = {line: _find(code, piece, line, files) for line, piece in pieces}
    missing = [line for line, place in places.items() if place is None]
    found = [place for place in places.values() if place]
    if not missing:
        return _whole(code, block, named, found)
    if reason := _why_no_quotation(block, bool(named), len(found) / len(places)):
        return Ruling("unchecked", reason, found[0] if found else None)
    place = found[0] if found else Place(code.path(named[0]))
    return Ruling("invented", f"the code has no line `{missing[0]}`", place)


def _whole(code: Codebase, block: Block, named: list[int], found: list[Place]) -> Ruling:
    paths = {code.path(file) for file in named}
    # A file in an earlier clause may be that of something else.
    cited = any(m.term.form == "path" and "), " not in m.after for m in block.lead.mentions)
    is_attributed = block.source or (cited and not _why_no_quotation(block, True, 1))
    if named and is_attributed and not any(place.path in paths for place in found):
        return Ruling("misplaced", f"this code is in {found[0].path}", found[0])
    if block.source and block.source.lines and len(named) == 1:
        (first, last), *_ = block.source.lines
        lines = quoted_lines(code, named[0], block.code)
        if lines and not any(first - 3 <= line <= last + 3 for line in lines):
            return Ruling("misplaced", f"this code is at line {lines[0]}", found[0])
    return Ruling("supported", "quoted from here", found[0])


def _why_no_quotation(block: Block, has_file: bool, share_found: float) -> str | None:
    words = block.lead.words
    if block.source and block.source.lines:
        return None
    if is_proposal(block):
        return "proposed"
    if cue("<paraphrase>").search(f"{words} {block.code[:80].lower()}"):
        return "a paraphrase"
    # Only the end of the sentence says what the block is.
    end = re.split(r"[;—]|, (?:and|so|but|а|и|но) ", words)[-1]
    describes = has_file and re.search(r"(?:^|, )(?:the |in |в |метод |функция )?§|, .*§:$", end)
    if cue("<illustration>" if describes else "<illustration>|<circumstance>").search(end):
        return "an example"
    cites_a_file = block.source or any(m.term.form == "path" for m in block.lead.mentions)
    if block.language in _DATA and not (has_file and cites_a_file and share_found):
        return "an example"
    return None if has_file or share_found >= 0.5 else "not given as a quotation"


def _files_named(code: Codebase, block: Block) -> list[int]:
    """Those that the block or the words before it name, by path or by something defined in them."""
    if block.source:
        return list(code.files_at(block.source.value))
    mentions = block.lead.mentions
    if not mentions and block.lead.previous and not block.lead.previous.block:
        mentions = block.lead.previous.mentions
    files: list[int] = []
    for term in (mention.term for mention in reversed(mentions)):
        if term.form == "path":
            files += code.files_at(term.value)
        elif term.form == "name":
            defined = code.definitions(term.value.rpartition(".")[2])
            files += (code.index.symbol(number).file for number in defined[:3])
    return list(dict.fromkeys(files))


def _files_mentioned(code: Codebase, answer: Answer) -> list[int]:
    paths = (mention.term.value for mention in answer.mentions if mention.term.form == "path")
    return [file for path in paths for file in code.files_at(path)[:3]]


def _find(code: Codebase, piece: str, line: str, likely: list[int]) -> Place | None:
    for file in likely:
        if lines := _lines_of(code, file, piece):
            return Place(code.path(file), lines[0])
    for file in code.files_with(" ".join(re.findall(r"\w+", line)))[:_MAX_FILES]:
        if lines := _lines_of(code, file, piece):
            return Place(code.path(file), lines[0])
    return None


def quoted_lines(code: Codebase, file: int, quotation: str) -> list[int]:
    """The lines of a file that a quotation repeats."""
    return [line for _, piece in _pieces(quotation) for line in _lines_of(code, file, piece)]


@lru_cache(maxsize=1 << 8)
def _pieces(quotation: str) -> tuple[tuple[str, str], ...]:
    """Each stretch of a line between omissions: as written, and without its layout."""
    found = []
    for line in _DOCSTRING.sub("", quotation).splitlines():
        for stretch in _ELLIPSIS.split(_COMMENT.sub("", _LINE_NUMBER.sub("", line))):
            # The brackets that close a line may close more in the original.
            piece = stretch.translate(_LAYOUT).strip("{}").rstrip(":").rstrip(")")
            if len(piece) >= MIN_PIECE_CHARS:
                found.append((stretch.strip(), piece))
    return tuple(found[:MAX_PIECES])


def _lines_of(code: Codebase, file: int, piece: str) -> list[int]:
    text, ends = _without_layout(code, file)
    lines: list[int] = []
    at = text.find(piece)
    while at >= 0 and len(lines) < 20:
        lines.append(bisect_right(ends, at) + 1)
        at = text.find(piece, at + 1)
    return lines


@remembered
def _without_layout(code: Codebase, file: int) -> tuple[str, list[int]]:
    """A file as one line, and where each of its own lines ends in that."""
    lines = code.text(file).translate(_LAYOUT).split("\n")
    return "".join(lines), list(accumulate(map(len, lines)))
