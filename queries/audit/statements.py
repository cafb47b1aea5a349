"""What an answer says of the things that it mentions: that they exist, and where."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opora.queries.audit.claims import Kind
from opora.queries.audit.cues import MENTION, cue, known
from opora.queries.audit.negation import denied_features, is_denied
from opora.queries.audit.reading import (
    MESSAGE,
    SHELLS,
    Answer,
    Block,
    Form,
    Mention,
    Sentence,
    Term,
    marked_term,
)
from opora.queries.audit.ties import Placing, Tie, placings
from opora.queries.audit.wording import before_list, noun_of

_SAYING_CHARS = 60
_VARIABLE = re.compile(r"[A-Z][A-Z\d]*(?:_+[A-Z\d]+)+")
_ASSIGNED = re.compile(rf"(?<![\w$]){_VARIABLE.pattern}(?==|: )")
_CONSTANT = re.compile(rf"(?m)^{_VARIABLE.pattern}(?= ?=)")
_QUERY = re.compile(r"(?i)select .* from |update \w+ set |delete from ")
_SQL_TABLE = re.compile(
    r"(?i)(?<!\w )\b(?:update) +[\"`]?(\w+)|\b(?:from|join|into) +[\"`]?(\w+)\b(?![.(])"
)
_SQL_COLUMN = re.compile(
    r"(?<![Aa][Ss] )(?<![\w'\":@$%-])(?!(?i:current_))"
    r"(?:[A-Za-z]\w*_|[a-z]+[A-Z])\w+\b(?![.(']| *\()"
)
_METHODS = "GET|POST|PUT|PATCH|DELETE"
_METHOD = re.compile(rf"(?<!or )(?<![/и] )\b({_METHODS})(?:[ -]\w+)? (?:to|on|на|в) $")
_REQUEST_LINE = re.compile(rf"(?m)^(?:{_METHODS}) /\S+")
# In a scrap of code a variable may be a placeholder, unlike a constant, a class or an attribute.
_DECLARED = re.compile(
    r"(?:(?<=\w\.)[a-z]+[_A-Z]|(?<![\w/<{$-])[A-Z](?:[A-Z]+_|[a-z]+[A-Z]))\w+(?![\w(/>-])"
)
_CHAINED = re.compile(r"(?<=\)\.)[a-z]+[A-Z_]\w+(?=\()")
_STRING = re.compile(r"\"[^\"]*\"|'[^']*'")
_COMMAND = re.compile(r"(?:\$ )?[a-z./][\w./-]* [a-z-][^(){};\n]*(?:\n|$)")
_READS_FILES = re.compile(r"\b(?:compose|docker build|pip3? install|pytest|psql)\b")
_INPUT_FILE = re.compile(r"(?: -[fr]| --file|pytest) ([\w./-]+\.\w+)")
_IMPORT = re.compile(r"(?m)^from (\w[\w.]*) import ([\w, ]+)")
_HAS_A_LITERAL = re.compile(r"[=<>(,:@^~] ?[\"'v^~]*\d|= ?[\"']")
_OWN_ADDRESS = re.compile(
    r"(?:://(?:localhost|127\.0\.0\.1|(?:your|my|<)[\w.<>-]*|[\w.-]*example\.\w+)|\$\{?\w*(?:URL|HOST)\}?)"
    r"(?::\d+)?(/[\w/{}<>:.$-]+)"
)
_KEY = re.compile(r"(?m)^([a-z][\w.-]+) *=")
_FOREIGN_SECTION = re.compile(r"\[(?:[A-Z]\w+|\w+:\S+|uwsgi|mysqld|supervisord|pytest|flake8)\]")


class Statement(NamedTuple):
    kind: Kind
    text: str
    subject: Mention
    # What the answer calls the subject (see `noun_of`), or where in code it was found: a "key" of
    # sample settings, an "address" to call, an "import", or an "input" file of a command.
    noun: str = ""
    holder: Mention | None = None  # the file or class that is said to have the subject
    tie: Tie = "inside"
    rivals: tuple[Mention, ...] = ()
    block: Block | None = None


def is_given_as_defined(said: Statement) -> bool:
    """Whether the holder is said to define the subject, as "§ in §" is unless it tells of a use."""
    if said.tie != "inside" or said.holder is None:
        return said.tie == "defined"
    subject = said.subject
    is_used = cue("<uses>|<running>").search(subject.sentence.words, *subject.clause)
    is_a_means = cue(r"<means>(?: \w+){0,2} $").search(before_list(subject))
    return subject.start < said.holder.start and not is_used and not is_a_means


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
    named = {said.subject: said for said in reversed(found)}
    found += filter(None, (_placed(own, named.get(own.name), answer) for own in placed))
    for sentence in answer.sentences[:2]:
        found += _denied_features(sentence, answer)
    for block in answer.blocks:
        found += _in_block(block)
    for sentence in answer.sentences if re.search('[«“"]', answer.text) else ():
        found += _messages(sentence, answer)
    return sorted(found, key=lambda statement: statement.subject.start)


def _placed(placing: Placing, named: Statement | None, answer: Answer) -> Statement | None:
    """`named` is what the answer says of the name by itself."""
    name, holder, tie, rivals = placing
    is_file = holder.term.form == "path" or noun_of(holder) == "package"
    if named and (named.kind == "denial" or (named.kind in ("table", "column") and not is_file)):
        return None  # that one has the holder
    text, noun = _between(answer, name, holder), named.noun if named else ""
    return Statement("location" if is_file else "member", text, name, noun, holder, tie, rivals)


def _about(
    mention: Mention, holder: Mention | None, last_file: Mention | None
) -> Iterator[Statement]:
    term, text = mention.term, mention.text
    noun = noun_of(mention) if term.form in ("name", "code") else ""
    if term.form in ("name", "path", "route", "command") and is_denied(mention):
        yield Statement("denial", text, mention, noun, holder)
    elif noun == "command" and term.value.islower() and "." not in term.value:
        yield Statement("command", text, mention, noun)
    elif term.form == "name":
        noun = noun or ("column" if holder and noun_of(holder) == "table" else "")
        yield Statement(name_kind(term, noun), text, mention, noun, holder)
    elif term.form == "path":
        yield from _about_a_file(mention)
    elif term.form == "lines":
        if file := _file_of_lines(mention) or last_file or _name_before(mention):
            yield Statement("lines", text, mention, holder=file)
    elif (
        term.form == "route"
        and not term.method
        and (said := _METHOD.search(mention.sentence.written, 0, mention.at))
    ):
        yield Statement("route", text, _part_of(mention, term._replace(method=said[1])))
    elif term.form in ("route", "command"):
        yield Statement(term.form, text, mention)
    if term.form != "path" and not text.isidentifier():
        yield from _within(mention)


def _within(mention: Mention) -> Iterator[Statement]:
    """What is said by the text between the backticks."""
    form, text = mention.term.form, mention.text
    if form == "code" and not _QUERY.match(text):
        for called in re.findall(r"(?<![\w.\"'])[^\W\d][\w.]*\w(?=\()", text):
            yield Statement("symbol", called, _part_of(mention, marked_term(f"{called}()")))
        for name in _DECLARED.findall(_STRING.sub("", text)):
            term = Term("name", name)
            yield Statement(name_kind(term, ""), name, _part_of(mention, term))
    for called in _CHAINED.findall(text) if form == "name" else ():
        yield Statement("symbol", called, _part_of(mention, marked_term(f"{called}()")))
    if form in ("code", "command") and _QUERY.match(text):
        for kind, name in _named_in_sql(text):
            yield Statement(kind, name, _part_of(mention, Term("name", name)), kind)
    if form in ("code", "command"):
        yield from _imports(text, mention)
    if form in ("address", "command"):
        yield from _requests(text, mention)
        yield from _files_given(text, mention)
    elif form in ("name", "code") and _HAS_A_LITERAL.search(text):
        yield Statement("quote", text, mention)


def _requests(text: str, mention: Mention, block: Block | None = None) -> Iterator[Statement]:
    """The routes in addresses that stand for the reader's own installation."""
    for found in _OWN_ADDRESS.finditer(text):
        method = re.search(r"(?:-X ?|--request )([A-Z]+)", text)
        term = Term("route", found[1].rstrip("."), method=method[1] if method else "")
        yield Statement("route", found[1], _part_of(mention, term), "address", block=block)


def _files_given(line: str, mention: Mention, block: Block | None = None) -> Iterator[Statement]:
    """The files that a command is to read."""
    for path in _INPUT_FILE.findall(line) if _READS_FILES.search(line) else ():
        if (term := marked_term(path)).form == "path":
            yield Statement("path", path, _part_of(mention, term), "input", block=block)


def _imports(code: str, mention: Mention, block: Block | None = None) -> Iterator[Statement]:
    for module, names in _IMPORT.findall(code):
        for name in re.findall(r"(?:^|, ?)(\w+)", names):
            term = Term("name", f"{module}.{name}")
            yield Statement("symbol", name, _part_of(mention, term), "import", block=block)


def _denied_features(sentence: Sentence, answer: Answer) -> Iterator[Statement]:
    for start, stop in denied_features(sentence):
        if mention := _in_prose("feature", sentence, start, stop, answer):
            yield Statement("denial", mention.text, mention)


def _messages(sentence: Sentence, answer: Answer) -> Iterator[Statement]:
    """As in: it raises "Nothing to charge"."""
    for found in MESSAGE.finditer(sentence.written):
        is_said = cue("<says>").search(sentence.words[: found.start(1)][-_SAYING_CHARS:])
        if is_said and (mention := _in_prose("code", sentence, *found.span(1), answer)):
            yield Statement("quote", mention.text, mention, "message")


def _in_prose(
    form: Form, sentence: Sentence, start: int, stop: int, answer: Answer
) -> Mention | None:
    text = sentence.written[start:stop]
    at = answer.text.find(text)
    mention = Mention(Term(form, text), text, at, at + len(text), sentence, start, is_marked=False)
    return mention if at >= 0 else None


def _about_a_file(mention: Mention) -> Iterator[Statement]:
    yield Statement("path", mention.text, mention)
    if mention.term.name:
        name = _part_of(mention, Term("name", mention.term.name))
        yield Statement("symbol", mention.text, name)
        yield Statement("location", mention.text, name, holder=mention)
    if mention.term.lines:
        yield Statement("lines", mention.text, mention, holder=mention)


def name_kind(term: Term, noun: str) -> Kind:
    is_in_capitals = _VARIABLE.fullmatch(term.value) or (
        term.value.isupper() and noun == "variable"
    )
    if is_in_capitals and noun not in ("table", "column"):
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
    # A later file with lines of its own is another citation's.
    is_cited = any(m.term.lines for m in lines.sentence.mentions if m.at > lines.at)
    return earlier[-1] if earlier else later[0] if later and not is_cited else None


def _name_before(lines: Mention) -> Mention | None:
    """Where no file is named, the lines are those of the file that defines this."""
    names = [m for m in lines.sentence.mentions if m.term.form == "name" and m.at < lines.at]
    return names[-1] if names and lines.at - names[-1].at < 15 else None


def _in_block(block: Block) -> Iterator[Statement]:
    def said(kind: Kind, term: Term, text: str, noun: str = "") -> Statement:
        # It stands, for the words that qualify it, at the end of the sentence before the block.
        lead, start = block.lead, block.start
        mention = Mention(term, text, start, start, lead, len(lead.words), is_marked=True)
        return Statement(kind, text, mention, noun, block=block)

    code = block.code
    program = code.lstrip("$ \n").partition(" ")[0]
    is_run = not block.language and (program in known("programs") or program.startswith("./"))
    may_be_run = is_run or (not block.language and _COMMAND.match(code))
    for line in _commands_in(code) if may_be_run or block.language in SHELLS else ():
        yield (command := said("command", Term("command", line), line))
        yield from _requests(line, command.subject, block)
        yield from _files_given(line, command.subject, block)
    for flag in re.findall(r"(?m)^--[a-z][\w-]+", code) if not block.language else ():
        yield said("command", Term("command", flag), flag)
    if block.language == "sql" and not block.source:
        yield from (
            said(kind, Term("name", name), name, kind) for kind, name in _named_in_sql(code)
        )
    elif block.language in ("", "http", "text"):
        yield from (said("route", marked_term(line), line) for line in _REQUEST_LINE.findall(code))
    elif block.language in ("yaml", "yml", "toml", "properties"):
        written = nested_keys(code) if block.language[0] == "y" else _KEY.findall(code)
        keys = (Term("name", key) for key in written)
        yield from (said("symbol", key, key.last_name, "key") for key in keys)
    if block.source:
        yield said("path", block.source, block.source.value)
    if not is_run:
        yield (quotation := said("quote", Term("code", code), code))
        yield from _imports(code, quotation.subject, block)
    for key in dict.fromkeys(_settings_in(block)):
        yield said("variable" if key.isupper() else "symbol", Term("name", key), key, "variable")


def _commands_in(code: str) -> list[str]:
    lines = map(str.strip, code.replace("\\\n", " ").splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def _named_in_sql(code: str) -> Iterator[tuple[Kind, str]]:
    """The tables that a query reads, and the columns that no keyword could be taken for."""
    code = re.sub(r"--.*|'[^']*'", " ", code)
    tables = dict.fromkeys(a or b for a, b in _SQL_TABLE.findall(code))
    for table in tables:
        if not re.search(
            rf"(?i)\b{table} *(?:\([^()]*\))? +as *\(|extract *\(\w+ +from +{table}", code
        ):
            yield "table", table
    if re.search(r"(?i)\b(?:create|alter) |\) +as *\(|pg_|information_schema|sqlite_", code):
        return
    for name in dict.fromkeys(_SQL_COLUMN.findall(code)):
        if name not in tables and not re.search(rf"(?i)(?:\bas|\)) +{name}\b", code):
            yield "column", name


def nested_keys(code: str) -> Iterator[str]:
    """The dotted names of the values in a block of YAML."""
    above: list[tuple[int, str]] = []
    for indent, key, value in re.findall(r"(?m)^([ -]*)([\w-]+):( +[^\s#])?", code):
        above = [*(own for own in above if own[0] < len(indent)), (len(indent), key)]
        if value and key[0].islower():
            yield ".".join(own for _, own in above)


def _settings_in(block: Block) -> Iterator[str]:
    """What a block sets, but for the variables that it only makes for its own use."""
    code = block.code
    if block.language in ("ini", "cfg") and not _FOREIGN_SECTION.search(code):
        yield from _KEY.findall(code)
    if block.language in ("python", "py"):
        yield from _CONSTANT.findall(code)
    if block.language in SHELLS or block.language in ("", "yaml", "yml", "ini", "properties"):
        used = re.findall(r"\$\{?(\w+)", code)
        yield from (name for name in _ASSIGNED.findall(code) if name not in used)


def _part_of(whole: Mention, term: Term) -> Mention:
    return Mention(term, whole.text, whole.start, whole.end, whole.sentence, whole.at, True)


def _between(answer: Answer, one: Mention, other: Mention) -> str:
    return answer.text[min(one.start, other.start) : max(one.end, other.end)]
