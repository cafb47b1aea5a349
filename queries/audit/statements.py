"""What an answer says of the things that it mentions: that they exist, and where."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from opora.queries.audit.claims import Kind
from opora.queries.audit.cues import MENTION, cue, known, nouns
from opora.queries.audit.reading import SHELLS, Answer, Block, Mention, Sentence, Term, marked_term
from opora.queries.audit.stance import is_denied, noun_of

# How a name is tied to the file or class beside it. A loose tie may also be a call's.
Tie = Literal["defined", "inside", "loose"]

_VARIABLE = re.compile(r"[A-Z][A-Z\d]*(?:_+[A-Z\d]+)+")
_ASSIGNED = re.compile(rf"(?<![\w$]){_VARIABLE.pattern}(?==|: )")
_SQL_TABLE = re.compile(
    r"(?i)(?<!\w )\b(?:update) +[\"`]?(\w+)|\b(?:from|join|into) +[\"`]?(\w+)\b(?![.(])"
)
_KEY = re.compile(r"(?m)^([a-z][\w-]+) *=")
_FOREIGN_SECTION = re.compile(r"\[(?:[A-Z]\w+|\w+:\S+|uwsgi|mysqld|supervisord|pytest|flake8)\]")
_MAX_TIE_CHARS = 70
_IS_IN = (
    r"(?:(?:it|it's|он|она|оно) )?(?:is |can be |you can |you'll |вы )?"
    r"<defined> (?:it )?(?:over )?(?:in|в) "
)


class Statement(NamedTuple):
    kind: Kind
    text: str
    subject: Mention
    noun: str = ""
    holder: Mention | None = None  # the file or class that is said to have the subject
    tie: Tie = "inside"
    block: Block | None = None


def statements_of(answer: Answer) -> list[Statement]:
    """In the order of the answer."""
    found: list[Statement] = []
    last_file = None
    following = dict(pairwise(answer.sentences))
    for sentence in answer.sentences:
        if not sentence.mentions:
            continue
        holders = dict(_holders(sentence))
        for mention in sentence.mentions:
            held = holders.get(mention)
            if last_file and not held and cue(r"[ ,(]+(?:\w+ )?<same_file>").match(mention.after):
                held = last_file, "inside"
            held = held or _holder_in_the_next_sentence(mention, following.get(sentence))
            found += _about(mention, answer, held, last_file)
            if mention.term.form == "path":
                last_file = mention
    for block in answer.blocks:
        found += _in_block(block)
    return sorted(found, key=lambda statement: statement.subject.start)


def _about(
    mention: Mention, answer: Answer, held: tuple[Mention, Tie] | None, last_file: Mention | None
) -> Iterator[Statement]:
    term, text = mention.term, mention.text
    holder, tie = held or (None, "inside")
    noun = noun_of(mention) if term.form in ("name", "code") else ""
    if term.form in ("name", "path", "route") and is_denied(mention):
        yield Statement("denial", text, mention, noun, holder)
    elif noun == "command" and term.value.islower() and "." not in term.value:
        yield Statement("command", text, mention, noun)
    elif term.form == "name":
        kind = name_kind(term, noun)
        yield Statement(kind, text, mention, noun, holder)
        if holder and kind not in ("table", "column"):
            kind = "location" if holder.term.form == "path" else "member"
            yield Statement(kind, _between(answer, mention, holder), mention, noun, holder, tie)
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


def _holders(sentence: Sentence) -> Iterator[tuple[Mention, tuple[Mention, Tie]]]:
    """Each name of a sentence that is said to be in a file or a class, with that one."""
    listed: list[Mention] = []  # "`a`, `b` and `c` in pay.py" places all three
    placed = None
    having = None  # and so does "`Order` has `a`, `b` and `c`"
    for first, second in pairwise(sentence.mentions):
        gap = sentence.words[first.at + 1 : second.at]
        listed = [*listed, first] if first.term.form == "name" else []
        is_next_item = second.term.form == "name" and re.fullmatch(r",? (?:and |и )?", gap)
        having = having if is_next_item else None
        # The last name may start a clause of its own: "and `b` sends it".
        if having and re.match(r"[,.;]| (?:and|и) §|$", second.after):
            yield second, (having, "inside")
        if len(gap) > _MAX_TIE_CHARS:
            listed = []
            continue
        tie = _tie(gap, second.term.form == "path") or _loose_tie(first, gap, second)
        if listed and _can_hold(second) and tie:
            # Without "both" or "are", the place may be that of the last name alone.
            is_shared = cue(r"\b(?:both|all|are|live|оба|обе|все|\w+(?:ны|ят|ут|ат|ятся))\b")
            for name in listed if is_shared.search(gap) else listed[-1:]:
                yield name, (second, tie)
            placed = second
        elif second.term.form == "name" and _can_hold(first):
            is_opening = sentence.words[: first.at].strip(" -") in ("in", "в")
            is_used = first.term.form == "path" and cue(r" <uses> ").fullmatch(gap)
            if (
                is_used or _has(gap, first.term.form == "path", is_opening)
            ) and first is not placed:
                yield second, (first, "inside")
                having = None if is_used else first
            elif first is not placed and _leads_to(first, gap):
                yield second, (first, "loose")
        if not re.fullmatch(r",? ?(?:and |и )?", gap):
            listed = []


def _loose_tie(name: Mention, gap: str, holder: Mention) -> Tie | None:
    """As `_tie`, where other words come between."""
    # "§ rounds it and is defined in §", but not "§ reads the rate, which is defined in §".
    if cue(rf"(?:^,? (?:which )?|\b(?:and|и) |[,;] (?=it|он)){_IS_IN}$").search(gap):
        return "inside"
    is_described = name.before.endswith("the ") or gap.startswith((" is a", " is the", ", a "))
    if is_described and re.fullmatch(r"(?: is \w+|, a)?(?: [\w-]+){1,3} (?:in|of) ", gap):
        return "loose" if holder.term.form == "path" or nouns().search(gap) else None
    if holder.term.form != "path":
        return None
    is_alone = name.sentence.mentions[0] is name and re.fullmatch(r"[\w ]+ \(", gap)
    is_cited = re.fullmatch(r" ?[:|—–-] ", gap) and re.match(r"[ .,;|]*$", holder.after)
    return "loose" if is_alone or is_cited else None


def _leads_to(holder: Mention, gap: str) -> bool:
    """As `_has`, where other words come between: "§ does it in its § method"."""
    is_file = holder.term.form == "path"
    if not is_file and holder is not holder.sentence.mentions[0]:
        return False  # in "§ makes a § in its § method", the method is the first one's
    if is_file and cue(r"(?: ?[:|—–-]|,? (?:and |и )?<pointer>) (?:the )?").fullmatch(gap):
        return True
    noun = r"(?:the |an? )?(?:(?:<nouns.function>|<nouns.type>) )?"
    means = "<means>|in|with|в|есть|отвечает" if is_file else "<means>|in|в методе|есть метод"
    return bool(cue(rf",?(?: (?!and |и )\w+){{0,4}} (?:{means}) {noun}").fullmatch(gap))


def _holder_in_the_next_sentence(
    name: Mention, following: Sentence | None
) -> tuple[Mention, Tie] | None:
    """As in "§ rounds it. It is defined in §"."""
    if not following or not following.mentions or name.sentence.mentions != [name]:
        return None
    file = following.mentions[0]
    is_placed = file.term.form == "path" and cue(rf"(?=it|он|you){_IS_IN}").fullmatch(file.before)
    return (file, "loose") if is_placed and name.term.form == "name" else None


def _can_hold(mention: Mention) -> bool:
    term = mention.term
    if term.form == "name":
        return not term.is_call and (term.value[0].isupper() or noun_of(mention) == "table")
    return term.form == "path"


@lru_cache(maxsize=1 << 14)
def _tie(gap: str, is_file: bool) -> Tie | None:
    """How the words between a name and a file or class tie them, if they do nothing else."""
    is_genitive = re.fullmatch(r" (?:класса|модели|структуры|сущности|таблицы|файла|модуля) ", gap)
    if is_genitive:
        return "defined"
    if not (cue("<inside>").search(gap) or (is_file and gap.strip() == "(")):
        return None
    rest = cue(r"<inside>|<defined>|<filler>|[(,.—–-]").sub(" ", nouns().sub(" ", gap))
    if rest.strip():
        return None
    return (
        "defined" if cue("<defined>").search(gap) or (not is_file and " of " in gap) else "inside"
    )


@lru_cache(maxsize=1 << 14)
def _has(gap: str, is_file: bool, is_opening: bool) -> bool:
    """Whether the words between a file or class and a name say that the one has the other."""
    if cue(r" (?:has no|(?:doesn't|does not) (?:have|define)(?: an?)?|нет) (?:\w+ )?").fullmatch(
        gap
    ):
        return True  # a denial, which is of that file or class alone
    if cue(r"<has>").search(gap) or gap.startswith("'s"):
        return not cue(r"<has>|^'s|<filler>|:").sub(" ", nouns().sub(" ", gap)).strip()
    if is_file and re.fullmatch(r" \(|, (?:in|where|где|в) ", gap):
        return True
    # "In pay.py, the function `refund`".
    is_bare = not cue(r"<filler>|[,:(—–-]").sub(" ", nouns().sub(" ", gap)).strip()
    return is_bare and bool(nouns().search(gap) or is_opening)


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
