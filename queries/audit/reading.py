"""Finds an answer's paths, names, routes, commands and blocks of code, sentence by sentence."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple
from urllib.parse import unquote

from opora.queries.audit.cues import MENTION, cue, known, nouns

Form = Literal["path", "name", "route", "command", "lines", "address", "code", "feature"]
Lines = tuple[tuple[int, int], ...]

SHELLS = frozenset(["bash", "sh", "shell", "console", "zsh", "powershell", "cmd", "env", "dotenv"])
# In quotation marks, in the prose of an answer.
MESSAGE = re.compile(r"[«“\"]([A-Za-z][^«»“”\"§]{7,200}?)[.]?[»”\"]")

# Each mention is weighed against the rest of its sentence, so an endless one is read as several.
_MAX_MENTIONS = 40
_RANGE = r"L?\d{1,9}(?:[ ]?[-–—‑][ ]?L?\d{1,9})?"
_RANGES = rf"{_RANGE}(?:,[ ]?{_RANGE}(?=[,.;)\]`]|$))*"
_METHOD = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_IDENTIFIER = r"(?:[^\W\d]|\$)[\w$]*+"
_DOTTED = rf"{_IDENTIFIER}(?:(?:\.|::|\#|->){_IDENTIFIER})*+"

_FENCE = re.compile(
    r"^[ \t>]*(`{3,}+|~{3,}+)([^\n`]*)\n(.*?)(?:^[ \t>]*\1[`~]*|\Z)", re.DOTALL | re.MULTILINE
)
_TOKEN = re.compile(
    rf"""(?P<ticks>`++)(?P<code>[^`\n]++)(?P=ticks)
      | \[(?P<label>[^\]\n]{{1,300}}+)\]\((?P<target>(?:[^()\s]|\([^()\s]*+\)){{1,500}}+)\)
      | (?P<end>\n|[.!?](?<!\be\.g\.)(?<!\bi\.e\.)(?<!\b[сС]м\.)(?<!\bт\.[едп]\.)[ ]++(?![a-zа-я])
            # A word this long is no abbreviation, and a tool's name may start in lower case.
          | \.(?:(?<=\w{5}\.)|(?<=`\.))(?<!approx\.)[ ]++(?=[a-z]))
      | (?<![\w./\\@+$~=-])(?!(?<=<)/)(?:
            # Most words are plain, and this passes over them at once.
            (?![a-zа-я]++[ ,](?![ ]?L?\d|run[ ]))
            (?:
                (?P<bare>
                    https?://[^\s`)>\]]*[^\s`)>\].,;:]
                  | p?npm[ ]run[ ][a-z][\w:-]*\w
                  | (?:{_METHOD})[ ]/[\w/{{}}<>:.*-]*(?<![.:])
                  | (?=[\w@+-]*+(?:[./\\][\w.]|\(|:\d)|[^\W_]*+_|\w[a-zа-я\d]*+[A-ZА-Я])
                    [\w./\\@+-]*\w(?:(?::|\#(?=L)){_RANGES}|\(\))?
                )
              | (?i:lines?|ll?\.|строк[аеиух]{{0,2}}|стр\.)[ ]?
                (?P<lines>{_RANGE}(?:[ ](?:to|through|по)[ ]\d{{1,9}}
                  | (?:,[ ]?{_RANGE}(?![ ][a-zа-я]{{3}}))*))
                (?!\w)
              | (?P<bare_lines>
                    L\d{{1,9}}[-–]L?\d{{1,9}}
                  | (?<=[a-z`],[ ])\d{{1,9}}[-–]\d{{1,9}}(?=\))
                  | (?<=\bс[ ])\d{{1,9}}[ ]по[ ]\d{{1,9}}(?=[ ]строк)
                  | \d{{1,9}}(?:-[йя])?(?=[ ]строк(?:е|а(?=\))))
                )
                (?!\w)
            )
            # In Russian, a Latin word after "таблица" or "метод" is a name however it is spelt.
          | (?<=[а-я][ ])(?P<latin>[A-Za-z][a-z\d-]++)(?![\w/(:]|\.\w)
        )""",
    re.VERBOSE,
)
_ITEM = re.compile(r"[ \t]*(?:[-*+•|]|\d{1,3}[.)])(?:\s|$)")
_NUMBER = re.compile(r"\d+")
_ADDRESS = re.compile(r"[a-z][\w+]*://")
_NUMBERED = re.compile(r"[ \t#*]*\d{1,3}")
_PLACE = re.compile(rf"(.+?)(?:(?::|#(?=L))({_RANGES})(?::\d+)?|(?:::|:|#)({_DOTTED})(?:\(\))?)?")
_PATH = re.compile(r"[\w./@+~*…$\[\](){}<>-]+|[^a-z\s/][\w .-]*/[\w ./-]+\.\w+")
_ROUTE = re.compile(rf"(?:({_METHOD})(?:[/|, ]+(?:{_METHOD}))* +)?(/(?!/)[^\s?#]*)(?:[?#]\S*)?")
_NAME = re.compile(
    rf"(?:new |await |class |def |func )?[@.]?({_DOTTED})[!?]?(\(.*\)|<.*>| *[=:].*)?;?"
)
_SETTING = re.compile(r"([A-Za-z]\w*+(?:[.-][A-Za-z\d]\w*+)++)(?: ?(?:=|:(?= |$)).*)?")
_RECEIVER = re.compile(r"(?:func )?\((?:\w+ )?\*?(\w+)\)[. ](\w+)(?:\(.*)?")  # a method in Go
_ELEMENT = re.compile(r"<([A-Z][a-z]\w+)(?: [^<>]*|/)?>")  # a component in JSX
_SLOT = re.compile(r"\{\{ ?\.?([A-Za-z]\w+) ?\}\}")  # in a template
_SCOPED = re.compile(r"[a-z][\w-]*+(?::[a-z][\w-]*+)++")  # a command, an event or a permission
_FLAG = re.compile(r"(?:--[a-z][\w-]+|-[a-z][a-z-]{4,})(?:[= ].+)?")
# Outside backticks a word counts as a name only if prose would not have it.
_SPELT_AS_CODE = re.compile(
    r"""[^\W_]_+[^\W_]                          # snake_case
      | [a-zа-я]{2}[A-ZА-Я][a-zа-я]{2}          # camelCase, but not PostgreSQL
      | ^[a-z]{3,}[A-Z][a-z][A-Z]               # showQrCode
      | [A-Z]{2}[A-Z][a-z]{3}                   # HTTPClient, but not URLs or OAuth
      | [A-Za-z]{2}\.[A-Za-z][a-z]{2}           # stream.New, but not e.g.
      | \(\)$
    """,
    re.VERBOSE,
)


class Term(NamedTuple):
    """What a piece of text is, whatever surrounds it."""

    form: Form
    value: str  # a path with forward slashes, a dotted name, a route without its method
    lines: Lines = ()
    method: str = ""  # of a route
    name: str = ""  # after a path: pay.py::refund
    is_call: bool = False

    @property
    def last_name(self) -> str:
        return self.value.rpartition(".")[2]


@dataclass(slots=True, eq=False)
class Sentence:
    question: str  # that the answer is to
    words: str = ""  # in lower case, with MENTION for each mention
    written: str = ""  # the same, in its own case
    mentions: list["Mention"] = field(default_factory=list)
    previous: "Sentence | None" = None
    following: "Sentence | None" = None
    lead: "Sentence | None" = None  # for an item of a list, the sentence that opens the list
    block: "Block | None" = None  # the code that comes right after it


@dataclass(slots=True, eq=False)
class Mention:
    term: Term
    text: str  # as written, without its backticks
    start: int  # in the answer, with them
    end: int
    sentence: Sentence
    at: int  # in the sentence's words
    is_marked: bool  # by backticks or a link
    noun: str | None = None  # kept here by `noun_of`
    stance: dict[str, float] | None = None  # kept here by `stance_of`

    @property
    def before(self) -> str:
        return self.sentence.words[: self.at]

    @property
    def after(self) -> str:
        return self.sentence.words[self.at + 1 :]

    @property
    def clause(self) -> tuple[int, int]:
        """Where, in the sentence's words, the part that might have stood alone starts and stops."""
        starts = _clause_starts(self.sentence.words)
        number = bisect_right(starts, self.at, hi=len(starts) - 1)
        return starts[number - 1], starts[number]


@lru_cache(maxsize=1 << 10)
def _clause_starts(words: str) -> tuple[int, ...]:
    breaks = cue(r";|, (?=<conjunction>(?! §(?:[,.;]| in | в |$)))").finditer(words)
    return (0, *(found.end() for found in breaks), len(words))


@dataclass(slots=True, eq=False)
class Block:
    language: str
    code: str
    start: int
    lead: Sentence  # the last one before it
    source: Term | None  # the file that its fence or its first comment names
    stance: dict[str, float] | None = None  # kept here by `stance_of_block`


@dataclass(slots=True)
class Answer:
    text: str
    sentences: list[Sentence] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)

    def close(self) -> None:
        """A sentence and its parts refer to each other, and workers run with no cycle collector."""
        for sentence in self.sentences:
            sentence.mentions = []
            sentence.following = sentence.block = None


def read_answer(text: str, question: str = "") -> Answer:
    reader, start = _Reader(Answer(text), question), 0
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        reader.read_prose(start, fence.start())
        reader.add_block(fence)
        start = fence.end()
    reader.read_prose(start, len(text))
    return reader.answer


class _Reader:
    def __init__(self, answer: Answer, question: str) -> None:
        self.answer = answer
        self._sentence = Sentence(question)
        self._list_lead: Sentence | None = None
        self._is_item = False

    def read_prose(self, start: int, stop: int) -> None:
        text = self.answer.text
        for token in _TOKEN.finditer(text, start, stop):
            sentence, group, (at, end) = self._sentence, token.lastgroup, token.span()
            if group == "end":
                is_a_new_line = text[at] == "\n"
                if not is_a_new_line and _NUMBERED.fullmatch(text, start, at):
                    continue
                sentence.written += text[start:at]
                self._end_sentence()
                if is_a_new_line:
                    self._is_item = bool(_ITEM.match(text, end))
            elif found := _term_of(token):
                written = sentence.written + text[start:at]
                is_marked = group in ("code", "target")
                sentence.mentions.append(
                    Mention(*found, at, end, sentence, len(written), is_marked)
                )
                sentence.written = written + MENTION
                if len(sentence.mentions) == _MAX_MENTIONS:
                    self._end_sentence()
            else:
                continue
            start = end
        self._sentence.written += text[start:stop]
        self._end_sentence()

    def add_block(self, fence: re.Match[str]) -> None:
        sentences = self.answer.sentences
        lead = sentences[-1] if sentences else Sentence(self._sentence.question)
        info, code = fence[2].strip(), fence[3].rstrip()
        language = info.split()[0].split(":")[0].lower() if info else ""
        block = Block(language, code, fence.start(3), lead, _block_source(info, code))
        lead.block = lead.block or block
        self.answer.blocks.append(block)

    def _end_sentence(self) -> None:
        sentence, sentences = self._sentence, self.answer.sentences
        self._sentence = Sentence(sentence.question)
        if not sentence.written.strip():
            return
        # Emphasis is blanked, and İ kept from growing, so that mentions keep their places.
        lowered = sentence.written.replace("İ", "i").lower()
        sentence.words = lowered.replace("ё", "е").replace("’", "'").replace("*", " ")
        if sentences:
            sentence.previous, sentences[-1].following = sentences[-1], sentence
        if not self._is_item:
            self._list_lead = sentence
        elif lead := self._list_lead:
            sentence.lead = lead
        sentences.append(sentence)
        self.answer.mentions += sentence.mentions


def _term_of(token: re.Match[str]) -> tuple[Term, str] | None:
    if code := token["code"]:
        code = code.strip()
        return marked_term(code), code
    if bare := token["bare"]:
        term = _bare_term(bare)
        if term is None and bare.count("/") == 1 and _is_called_a_folder(token):
            term = _path_term(bare)
        return term and (term, bare)
    if word := token["latin"]:
        noun = nouns().fullmatch(_word_before(token))
        is_a_name = noun and noun.lastgroup in ("table", "column", "function", "command")
        is_a_tool = word.lower() in known("tools") | known("programs") | known("products")
        return (Term("name", word), word) if is_a_name and not is_a_tool else None
    if lines := token["lines"] or token["bare_lines"]:
        return Term("lines", "", _lines(lines)), token[0]
    label, target = token["label"].replace("\\_", "_").strip("`* "), token["target"]
    labelled, linked = marked_term(label), marked_term(unquote(target).removeprefix("file://"))
    if linked.form != "path":
        return (labelled, label) if labelled.form == "path" else (linked, target)
    is_code = "`" in token["label"] or _bare_term(label)
    name = labelled.value if labelled.form == "name" and is_code else ""
    return linked._replace(lines=linked.lines or labelled.lines, name=name), token[0]


def _word_before(token: re.Match[str]) -> str:
    return "".join(token.string[max(token.start() - 30, 0) : token.start()].lower().split()[-1:])


def _is_called_a_folder(token: re.Match[str]) -> bool:
    folder = cue(" ?<folder>")
    return bool(folder.match(_word_before(token)) or folder.match(token.string, token.end()))


@lru_cache(maxsize=1 << 16)
def marked_term(code: str) -> Term:
    """What text between backticks is."""
    if (
        code.isidentifier()
        and code.isascii()
        and code not in known("plain_files")
        and code[1:2].isalpha()
    ):
        return Term("name", code)  # most are, and this spares them every pattern
    if _ADDRESS.match(code):
        return Term("address", code)
    first, _, rest = code.removeprefix("$ ").partition(" ")
    if rest and (first in known("programs") or first.startswith(("./", "bin/"))):
        return Term("command", code)
    route = _ROUTE.fullmatch(code)
    if not (route and route[1]) and not _ELEMENT.fullmatch(code) and (path := _path_term(code)):
        return path
    if route:
        return Term("route", route[2], method=route[1] or "")
    if re.fullmatch(rf"L(?=\d){_RANGE}|:{_RANGE}", code):
        return Term("lines", "", _lines(code))
    if spelt := _RECEIVER.fullmatch(code) or _ELEMENT.fullmatch(code) or _SLOT.fullmatch(code):
        return Term("name", ".".join(spelt.groups()))
    if _SCOPED.fullmatch(code):
        return Term("name", code)
    if re.fullmatch(r"[A-Z]\w+(?::[A-Z]\w+)+", code):  # a setting in .NET
        return Term("name", code.replace(":", "."))
    if (name := _NAME.fullmatch(code)) or (name := _SETTING.fullmatch(code)):
        value = re.sub(r"::|#|->", ".", name[1])
        if "." in value and value.rpartition(".")[2] in known("domains"):
            return Term("code", code)
        return Term("name", value, is_call=code[name.end(1) :].startswith("("))
    is_command = _FLAG.fullmatch(code) or re.fullmatch(r"[a-z][\w.-]* [a-z-][^(){};]*", code)
    return Term("command" if is_command else "code", code)


@lru_cache(maxsize=1 << 15)
def _bare_term(word: str) -> Term | None:
    word = word.replace("\\_", "_")
    if word.startswith("_") and word.endswith("_") and not word.startswith("__"):
        word = word.strip("_")  # emphasis
    if word.lower() in known("products"):
        return None
    term = marked_term(word)
    if term.form == "name":
        # "TypeError-raising" is an adjective.
        return term if _SPELT_AS_CODE.search(word) and not re.match(r"[A-Z]\w*-", word) else None
    if term.form == "path":
        # "and/or", "CI/CD" and "client/server" are no folders.
        return term if term.lines or suffix_of(term.value) or word.count("/") > 1 else None
    return term if term.form in ("route", "address", "command") else None


def _path_term(code: str) -> Term | None:
    place = _PLACE.fullmatch(code.replace("\\_", "_").replace("\\", "/"))
    if not place or not _PATH.fullmatch(path := place[1]) or path.lower() in known("products"):
        return None
    if "(" in path and "/(" not in path:
        return None
    name = path.rpartition("/")[2]
    is_file = bool(suffix_of(path)) or name in known("plain_files") or name.startswith(".env.")
    if path.startswith("/"):
        is_path = is_file or path.split("/")[1] in known("system_folders")
    else:
        is_path = is_file or ("/" in path and not place[3])
    if not is_path:
        return None
    return Term("path", path.removeprefix("./"), _lines(place[2] or ""), name=place[3] or "")


def is_module_of(name: Term, file: Term) -> bool:
    """As `shop.pay` is of shop/pay.py."""
    return "." in name.value and f".{name.value}." in f".{file.value.replace('/', '.')}"


def suffix_of(path: str) -> str:
    """That of a file; none where the ending is more like an attribute's."""
    stem, dot, suffix = path.rpartition(".")
    if not dot or "/" in suffix:
        return ""
    if "/" not in path and stem in ("console", "self", "this", "process", "response", "request"):
        return ""
    is_known = suffix in known("source_suffixes") or suffix in known("other_suffixes")
    return suffix if is_known else ""


def _lines(written: str) -> Lines:
    stretches = ([*map(int, _NUMBER.findall(part))] for part in written.split(",") if part)
    return tuple((min(numbers), max(numbers)) for numbers in stretches if numbers)


def _block_source(info: str, code: str) -> Term | None:
    # Editors cite code as ```12:30:src/pay.py.
    if cited := re.fullmatch(r"(?:\w+[ :])?(\d{1,9}):(\d{1,9}):(.+)", info):
        return _path_term(f"{cited[3]}:{cited[1]}-{cited[2]}")
    comment = re.match(r"\s*(?:#|//|--|<!--|/\*) *(?:[Ff]ile: *|[Ff]rom )?(\S+)", code)
    return next(filter(None, map(_path_term, _candidates(info, comment))), None)


def _candidates(info: str, comment: re.Match[str] | None) -> Iterator[str]:
    for word in (*re.split(r"[ =\"]|(?<=^\w{2}):", info), comment[1] if comment else ""):
        if suffix_of(word.split(":")[0]) and not word.startswith("!"):
            yield word
