"""What an answer says of the things that it mentions: that they exist, and where."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opora.queries.audit.claims import Kind
from opora.queries.audit.cues import MENTION, cue, known
from opora.queries.audit.reading import SHELLS, Answer, Block, Mention, Term, marked_term
from opora.queries.audit.stance import is_denied, noun_of
from opora.queries.audit.ties import Placing, Tie, placings

_VARIABLE = re.compile(r"[A-Z][A-Z\d]*(?:_+[A-Z\d]+)+")
_ASSIGNED = re.compile(rf"(?<![\w$]){_VARIABLE.pattern}(?==|: )")
_SQL_TABLE = re.compile(
    r"(?i)(?<!\w )\b(?:update) +[\"`]?(\w+)|\b(?:from|join|into) +[\"`]?(\w+)\b(?![.(])"
)
_KEY = re.compile(r"(?m)^([a-z][\w-]+) *=")
_FOREIGN_SECTION = re.compile(r"\[(?:[A-Z]\w+|\w+:\S+|uwsgi|mysqld|supervisord|pytest|flake8)\]")


class Statement(NamedTuple):
    kind: Kind
    text: str
    subject: Mention
    noun: str = ""
    holder: Mention | None = None  # the file or class that is said to have the subject
    tie: Tie = "inside"
    rivals: tuple[Mention, ...] = ()
    block: Block | None = None


def statements_of(answer: Answer) -> list[Statement]:
    """In the order of the answer."""
    found: list[Statement] = []
    placed = list(placings(answer))
    holders = {own.name: own.holder for own in placed if own.tie in ("defined", "inside")}
    last_file = None
    for mention in answer.mentions:
        found += _about(mention, holders.get(mention), last_file)
        if mention.term.form == "path":
            last_file = mention
    named = {said.subject: said for said in found}
    found += filter(None, (_placed(own, named.get(own.name), answer) for own in placed))
    for block in answer.blocks:
        found += _in_block(block)
    return sorted(found, key=lambda statement: statement.subject.start)


def _placed(placing: Placing, named: Statement | None, answer: Answer) -> Statement | None:
    """`named` is what the answer says of the name by itself."""
    name, holder, tie, rivals = placing
    is_file = holder.term.form == "path"
    if named and (named.kind == "denial" or (named.kind in ("table", "column") and not is_file)):
        return None  # that one has the holder
    text, noun = _between(answer, name, holder), named.noun if named else ""
    return Statement("location" if is_file else "member", text, name, noun, holder, tie, rivals)


def _about(
    mention: Mention, holder: Mention | None, last_file: Mention | None
) -> Iterator[Statement]:
    term, text = mention.term, mention.text
    noun = noun_of(mention) if term.form in ("name", "code") else ""
    if term.form in ("name", "path", "route") and is_denied(mention):
        yield Statement("denial", text, mention, noun, holder)
    elif noun == "command" and term.value.islower() and "." not in term.value:
        yield Statement("command", text, mention, noun)
    elif term.form == "name":
        yield Statement(name_kind(term, noun), text, mention, noun, holder)
    elif term.form == "path":
        yield from _about_a_file(mention)
    elif term.form == "lines":
        if file := _file_of_lines(mention) or last_file or _name_before(mention):
            yield Statement("lines", text, mention, holder=file)
    elif term.form in ("route", "command"):
        yield Statement(term.form, text, mention)
    elif term.form == "code":
        for called in re.findall(r"(?<![\w.\"'])[^\W\d][\w.]*\w(?=\()", text):
            yield Statement("symbol", called, _part_of(mention, marked_term(f"{called}()")))


def _about_a_file(mention: Mention) -> Iterator[Statement]:
    yield Statement("path", mention.text, mention)
    if mention.term.name:
        name = _part_of(mention, Term("name", mention.term.name))
        yield Statement("symbol", mention.text, name)
        yield Statement("location", mention.text, name, holder=mention)
    if mention.term.lines:
        yield Statement("lines", mention.text, mention, holder=mention)


def name_kind(term: Term, noun: str) -> Kind:
    if _VARIABLE.fullmatch(term.value) and noun not in ("table", "column"):
        return "variable"
    if "." in term.value or term.is_call:
        return "symbol"
    return "table" if noun == "table" else "column" if noun in ("column", "field") else "symbol"


def _file_of_lines(lines: Mention) -> Mention | None:
    """The file that follows, as in "lines 3-9 of pay.py", or else the nearest in the sentence."""
    files = [m for m in lines.sentence.mentions if m.term.form == "path"]
    later = [file for file in files if file.at > lines.at]
    if later and cue(rf" (?:of|in|в|из|файла)(?: the| file| файл\w*)* {MENTION}").match(
        lines.after
    ):
        return later[0]
    earlier = [file for file in files if file.at < lines.at]
    return earlier[-1] if earlier else later[0] if later else None


def _name_before(lines: Mention) -> Mention | None:
    """Where no file is named, the lines are those of the file that defines this."""
    names = [m for m in lines.sentence.mentions if m.term.form == "name" and m.at < lines.at]
    return names[-1] if names and lines.at - names[-1].at < 15 else None


def _in_block(block: Block) -> Iterator[Statement]:
    def mention(term: Term, text: str) -> Mention:
        # It stands, for the words that qualify it, at the end of the sentence before the block.
        lead = block.lead
        return Mention(term, text, block.start, block.start, lead, len(lead.words), is_marked=True)

    code = block.code
    first_word = code.lstrip("$ \n").partition(" ")[0]
    if block.language in SHELLS or (not block.language and first_word in known("programs")):
        for line in code.replace("\\\n", " ").splitlines():
            if (line := line.strip()) and not line.startswith("#"):
                yield Statement("command", line, mention(Term("command", line), line), block=block)
    elif block.language == "sql" and not block.source:
        for table in dict.fromkeys(a or b for a, b in _SQL_TABLE.findall(code)):
            if not re.search(rf"(?i)\b{table} +as *\(|extract *\(\w+ +from +{table}", code):
                yield Statement("table", table, mention(Term("name", table), table), block=block)
    else:
        if block.source:
            yield Statement("path", block.source.value, mention(block.source, block.source.value))
        yield Statement("quote", code, mention(Term("code", code), code), block=block)
    for key in dict.fromkeys(_settings_in(block)):
        kind: Kind = "variable" if key.isupper() else "symbol"
        yield Statement(kind, key, mention(Term("name", key), key), "variable", block=block)


def _settings_in(block: Block) -> Iterator[str]:
    """What a block sets, but for the variables that it only makes for its own use."""
    code = block.code
    if block.language in ("ini", "cfg") and not _FOREIGN_SECTION.search(code):
        yield from _KEY.findall(code)
    if block.language in SHELLS or block.language in ("", "yaml", "yml", "ini", "properties"):
        used = re.findall(r"\$\{?(\w+)", code)
        yield from (name for name in _ASSIGNED.findall(code) if name not in used)


def _part_of(whole: Mention, term: Term) -> Mention:
    return Mention(term, whole.text, whole.start, whole.end, whole.sentence, whole.at, True)


def _between(answer: Answer, one: Mention, other: Mention) -> str:
    return answer.text[min(one.start, other.start) : max(one.end, other.end)]
