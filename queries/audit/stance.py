"""Whether an answer states that a thing exists, or proposes it, imagines it or denies it.

Most mentions are true, and for those nobody needs to know, so little here runs for them.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, takewhile
from typing import Literal

from opora.queries.audit.codebase import holds
from opora.queries.audit.cues import MENTION, cue, known, nouns
from opora.queries.audit.reading import SHELLS, Answer, Block, Mention, Sentence, suffix_of

# How firmly an answer gives a thing as the repository's. The firmer, the plainer a proposal must be
# to excuse it. An order does not excuse a setting, which has to exist to be of use, and nothing
# excuses what is taken for granted: "add § from pay.py".
Footing = Literal["loose", "placed", "setting", "granted"]

# The rest of a list after one of its items, and the part of it before one.
_AND = r"(?:,? (?:and|or|nor|и|или|ни)|,| ?/) ?"
_LATER_ITEMS = re.compile(rf"^(?:{_AND}{MENTION})++")
_EARLIER_ITEMS = re.compile(rf"(?:{MENTION}{_AND})+$")
_CLAUSE_BREAK = r"[,;:()—–]| - |<clause_break>"
_EXAMPLE = r"(?:<example>[.,:]?(?: [^\s,;]+){0,3}|\b(?:your|ваш\w*) \w+ §) *$"
_INTO = r"\b(?:to|in|into|of|from|в|из)(?: the| файл\w*| класс\w*)? $"
_A_NEW_ONE = r"\b(?:an?|new|нов\w+|сво\w+|introduce|define|завед\w+|введите)(?: \w+){0,3},? $"
_ORDER = (
    r"(?:^\W*\d*\W*|[,:;] (?:and |or )?|\b(?:then|just|first|simply|please|or) )<order> |<making>"
)
# How far from a name the words that qualify it are looked for.
_REACH = 200
# A name is introduced in one of its first mentions, and a way out in one of the first sentences.
_MAX_LOOKS = 8


def before_list(mention: Mention) -> str:
    """The words before a mention, or before the list that it is an item of."""
    words = mention.before[-_REACH:]
    return _EARLIER_ITEMS.sub("", words) if MENTION in words[-8:] else words


def after_list(mention: Mention) -> str:
    words = mention.sentence.words[mention.at + 1 : mention.at + _REACH]
    return _LATER_ITEMS.sub("", words) if MENTION in words[:8] else words


def noun_of(mention: Mention) -> str:
    """What the answer calls it: a key of [nouns] in cues.toml, or nothing."""
    if mention.noun is None:
        mention.noun = _noun_beside(mention)
    return mention.noun


def _noun_beside(mention: Mention) -> str:
    before, after = before_list(mention), after_list(mention)
    # Only English puts the noun after the name: in "поле § таблицы §" it is the next name's.
    following = after.split(maxsplit=1)[:1] if after[:1] == " " else []
    if following and following[0].isascii() and (kind := _noun(following[0])):
        return kind
    if kind := _noun_before(" ".join(before.rsplit(maxsplit=3)[-3:])):
        return kind
    lead = mention.sentence.lead
    if lead and not any(map(str.isalpha, before)):
        return next(filter(None, map(_noun, reversed(lead.words.split()))), "")
    return ""


def is_a_plain_word(mention: Mention) -> bool:
    """Whether it is more likely a value or a key than the function that happens to be called so."""
    term = mention.term
    is_plain = term.value.isalpha() and term.value.islower()
    return is_plain and not term.is_call and noun_of(mention) != "function"


@lru_cache(maxsize=1 << 15)
def _noun_before(last_words: str) -> str:
    *earlier, last = last_words.split() or [""]
    if kind := _noun(last) or (_noun(earlier[-1]) if earlier and last in _LINKING else ""):
        return kind
    return "column" if cue(r"<row_has>(?: an?| the)?:?$").search(last_words) else ""


_LINKING = frozenset(["are", "is", "called", "named", "окружения", "—"])


@lru_cache(maxsize=1 << 15)
def _noun(word: str) -> str:
    found = nouns().fullmatch(word.strip(".,:;()").rpartition("-")[2])
    return (found.lastgroup or "") if found else ""


def is_denied(mention: Mention) -> bool:
    """Whether the answer says outright that there is no such thing."""
    if not may_deny(mention.sentence.words):
        return False
    before, after = _around(mention)
    if cue("<condition>").search(before):
        return False
    if cue(r"(?:<inside>|\b(?:на|для|к|по|for|to)\b)(?: \w+)? +$").search(mention.before[-30:]):
        return False  # "в § нет тестов" denies the tests
    is_unread = mention.term.value.isupper() and (
        cue(rf"<reads_not>{_WORDS % 3} +$").search(before)
        or cue(rf"{_WORDS % 3}? <is_unread>").match(after)
    )
    return bool(
        is_unread
        or _denial_before(before, mention.term.form != "name" or bool(noun_of(mention)))
        # In "у § нет тестов" and "§ нет в §" the verb has other things to do.
        or cue(rf"{_WORDS % 5}? <absence>(?! §)").match(after)
    )


def _denial_before(words: str, has_a_noun: bool) -> bool:
    """Whether the words end as "no such function as" does, and not as "no call to"."""
    found = cue(rf"<denial>({_WORDS % 5}) +$").search(words)
    # A bare "no §" is as often a condition: "loads the app (no §)".
    if not found or (words.strip() == "no" and not has_a_noun):
        return False
    between = cue(r"<everywhere>|<likeness>|\b(?:an?|is)\b").sub(" ", found[1])
    return len(between.split()) <= 2 and not cue(r"<link>").search(between)


def _around(mention: Mention) -> tuple[str, str]:
    """The words of its clause, which goes on past an aside: "no function for that (§) exists"."""
    before, after = before_list(mention), after_list(mention)
    aside = cue(r"(?: \(|, (?:как|like|such as|вроде) )$").search(before)
    if aside and after[:1] in (")", ","):
        opening = cue(_CLAUSE_BREAK).split(before[: aside.start()])[-1]
        if any(_noun(word) in ("function", "type", "route") for word in opening.split()[:2]):
            return f"{opening} ", cue(_CLAUSE_BREAK).split(after[1:])[0].rstrip(". ")
    return _clause_before(mention), _clause_after(mention)


@lru_cache(maxsize=1 << 10)
def may_deny(words: str) -> bool:
    return bool(_MAY_DENY.search(words))


_MAY_DENY = re.compile(
    r"\b(?:(?:can)?no[rt]?\b|nothing|neither|never|lack|н[еи]\b|нет)|n't |absent|missing|отсутств"
)
_WORDS = r"(?: [^\W\d]+){0,%d}"


def is_denied_everywhere(mention: Mention, stands_alone: bool) -> bool:
    """As against "no `email` in the form", or "this handler has no `save`".

    What is said after the name of a class or a route only describes it; of a field, it may narrow.
    """
    before, after = (cue("<everywhere>").sub(" ", words) for words in _around(mention))
    subject, *denied = cue(r"<denial>|<reads_not>").split(before)
    owner = r"(?:<part>|<nouns.function>|<nouns.type>|<nouns.table>|<nouns.route>|§)"
    if cue(rf"{owner}|\bit\b" if denied else rf"<inside> (?:\w+ )?{owner}").search(subject):
        return False
    after = re.split(r" (?:or|and|nor|и|или) ", after)[0]
    if mention.term.form == "route" and mention.term.method:
        return not cue("<inside>").search(after)
    return not cue("<inside>|<there>" if stands_alone else "<link>|<there>").search(after)


def denied_features(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Where a sentence denies, in plain words and with no reserve, something that has a name."""
    for found in _TITLE.finditer(sentence.written):
        before = cue(_CLAUSE_BREAK).split(sentence.words[: found.start()])[-1]
        after = cue(_CLAUSE_BREAK).split(sentence.words[found.end() :], maxsplit=1)[0]
        if len(before) + len(after) > _REACH / 2:
            continue
        rest = r"(?:<everywhere>|<filler>|<support>|[^\w§]){0,14}?"
        is_denied = (
            cue(rf"{rest}(?:(?!<part>)\w+ )?<denial>{rest}").fullmatch(before)
            and cue(rf"{rest}(?:$|(?:and|or|и|или) )").match(after)
        ) or (cue(rest).fullmatch(before) and cue(rf"{rest}<absence>{rest}").fullmatch(after))
        if is_denied:
            yield found.span()


_TITLE = re.compile(r"(?<![\w/-])(?!The |There |No |A |API\b)[A-Z]\w{2,}(?: (?!API\b)[A-Z]\w+)*")


def instructs(words: str) -> bool:
    """Whether some words tell the reader what to do."""
    order = r"(?:^\W*\d*\W*|[,:;] (?:and |or |so )?|\b(?:then|just|also|and|or) )<instruction> "
    # But not "в лимите".
    russian = r"(?<!лим)(?<!комм)(?<!ауд)(?<!защ)(?<!са)[иьй]те(?:сь)?\b"
    return bool(cue(rf"{order}|{russian}").search(words))


def is_present(mention: Mention) -> bool:
    """As in "the existing check is §"."""
    return bool(
        cue(r"<present>(?: [^\W\d]+){0,3} $").search(before_list(mention))
        or cue(r",?(?: \w+){0,2}? <precedent>").match(mention.after)
        or (mention.term.form == "path" and mention.before.endswith(("§ from ", "§ из ")))
    )


def _points_at(words: str) -> bool:
    """Whether some words send the reader to what is there, and not to write something."""
    rest, count = cue("<seeing>|<altering>").subn(" ", words)
    return bool(count) and not cue(f"<proposal>|{_ORDER}").search(rest)


def why_not_placed(name: Mention, holder: Mention) -> str | None:
    """Why the answer is not at fault if a real name is not in the real place beside it."""
    first, last = sorted((name, holder), key=lambda mention: mention.start)
    start = first.clause[0] if first.sentence is last.sentence else last.clause[0]
    words = last.sentence.words[start : last.at]
    if _points_at(words) or (first is name and cue("<defined>").search(last.before[-25:])):
        return None
    is_advice = instructs(words) or cue("<purpose>|<advice>|<can>").search(words)
    if is_advice or _proposes(last.sentence, last.at):
        is_a_place = first is name and cue(r"\b(?:in|of|at|to|from|в|из) $").search(name.before)
        return None if is_a_place or is_present(name) else "proposed"
    if cue("<past>").search(words):
        return "said of an earlier version"
    is_negated = any(
        cue(r"<negation>(?:(?!§).){0,25}$").search(_clause_before(m)) for m in (name, holder)
    )
    return "said not to be there" if is_negated else None


def excuse(mention: Mention, answer: Answer, question: str, footing: Footing) -> str | None:
    """Why the answer is not at fault if what it mentions is not there."""
    value = mention.term.value
    # To explain a class only because someone asked about it is to invent it all the same.
    if holds(question, value) and (
        "\n" in question or cue("<askers_own>").search(question.lower())
    ):
        return "the asker's own"
    same = (other for other in answer.mentions if value and _is_about(value, other.term.value))
    for other in (mention, *islice(same, _MAX_LOOKS)):
        if reason := _own_excuse(other, answer, footing):
            return reason
    name = value.partition(".")[0]
    for block in answer.blocks if mention.term.form == "name" else ():
        if holds(block.code, name) and is_proposal(block):
            return "proposed"
    return None


def _is_about(value: str, other: str) -> bool:
    return bool(other) and (
        value == other
        or value.startswith((f"{other}.", f"{other}/"))
        or other.endswith(f"/{value}")
    )


def _own_excuse(mention: Mention, answer: Answer, footing: Footing) -> str | None:
    before, after, term = before_list(mention), after_list(mention), mention.term
    if footing != "granted" and _is_proposed(mention, answer, footing):
        return "proposed"
    if term.form == "path":
        made = r"\b(?:generates|creates|produces|создаст|создает|сгенерирует|появится)(?: \w+)? $"
        if cue(made if suffix_of(term.value) else "<filled>").search(before):
            return "made by a program"
    may_be_any = footing == "loose" or term.form != "name" or cue("<condition>").search(before)
    if (
        (footing == "loose" and re.match(r"(?i:my|your)_?[A-Za-z]{3}|foo\b", term.value))
        or (may_be_any and cue(_EXAMPLE).search(f"{before}{MENTION}"))
        or cue(r",? (?:for example|for instance|say|например)(?:[,.)]|$)(?! §)").match(after)
    ):
        return "an example"
    # A variable that goes in "your .env" is still read by the repository.
    is_yours = cue(r" (?:from|in|to|of|из|в) (?:your|ваш\w+|сво\w+)\b").match(after)
    if is_yours and not term.value.isupper():
        return "in the asker's own code"
    if cue(r"<past>").search(mention.sentence.words, *mention.clause):
        return "said of an earlier version"
    return "said not to be there" if _is_negated(mention) else None


def _is_proposed(mention: Mention, answer: Answer, footing: Footing) -> bool:
    before, term = before_list(mention), mention.term
    # "Add the field to §" proposes the field, and takes the file for granted.
    if cue(_INTO).search(before):
        if term.form == "name" and not cue("<change>").search(before):
            return _follows_a_way_out(mention, answer)
        own_clause = before[mention.clause[0] - mention.at :]
        if suffix_of(term.value) and not cue("<creation>|<change>").search(own_clause):
            return False
    if footing == "setting" and not cue(_A_NEW_ONE).search(before):
        words = mention.sentence.words[: mention.at + 1].rpartition(";")[2]
        return bool(cue("<proposal>").search(words)) or _follows_a_way_out(mention, answer)
    is_code = term.form == "name" and not term.value.isupper() and not term.value.islower()
    is_hinted = cue("<purpose>").search(before) or (
        is_code and cue(r"<advice>[^,;:]{0,40}$").search(before)
    )
    return bool(
        _proposes(mention.sentence, mention.at + 1)
        or (is_hinted and footing == "loose")
        or cue(r"(?: \w+)? (?:would|could|is an? \S* ?(?:alternative|option))\b").match(
            mention.after
        )
        or _follows_a_way_out(mention, answer)
    )


def _is_negated(mention: Mention) -> bool:
    before, after = _clause_before(mention), _clause_after(mention)
    # "No tests in §" takes the place for granted.
    if cue(r"<condition>|\b(?:in|в) $").search(before):
        return False
    # "Пакета § нет, переменной § тоже."
    is_echo = cue(r" (?:тоже|также|either)$").match(after) and cue("<negation>").search(
        mention.before
    )
    return bool(
        is_echo
        # In "what isn't a § goes through §", the first name uses the negation up.
        or cue(r"<negation>(?!.*§ \w+ \w)(?: \S+){0,5} *$").search(before)
        or cue(r"^(?: \S+){0,5}? (?:<absence>|<disuse>)").match(after)
    )


def _follows_a_way_out(mention: Mention, answer: Answer) -> bool:
    """Once an answer has said "no, but you could", the rest of it is about what could be."""
    sentences = list(takewhile(lambda s: s is not mention.sentence, answer.sentences[:_MAX_LOOKS]))
    if not sentences or not cue(r"^\W*<refusal>|<absence>").search(sentences[0].words):
        return False
    return any(_proposes(s) or cue("<purpose>").search(s.words) for s in sentences)


def _proposes(sentence: Sentence, stop: int | None = None) -> bool:
    """Whether a sentence, as far as `stop`, speaks of what is yet to be written."""
    words = sentence.words[:stop].rpartition(";")[2] if stop else sentence.words
    if cue(f"<proposal>|{_ORDER}").search(words):
        return True
    if sentence.lead and sentence.lead.words.rstrip().endswith(":") and _proposes(sentence.lead):
        return True
    earlier = sentence.previous
    while earlier and cue(r"\W*<sequel>").match(words):
        if cue(f"<proposal>|{_ORDER}").search(words := earlier.words):
            return True
        earlier = earlier.previous
    return False


def is_proposal(block: Block) -> bool:
    lead = block.lead
    # "It looks like this:" leaves it to the sentence before to say what "it" is.
    is_bare = not lead.mentions and lead.previous is not None
    if cue("<purpose>").search(lead.words) and block.language not in SHELLS:
        return True
    return _proposes(lead) or (is_bare and lead.previous is not None and _proposes(lead.previous))


def is_someone_elses(mention: Mention, is_placed: bool) -> bool:
    """Whether the words beside a name give it to a library or a tool.

    For one that is placed in a file of the repository, "built-in" or "plugin" is not enough.
    """
    if noun_of(mention) in ("library", "package", "header") and not is_placed:
        return True
    before, after = before_list(mention), _clause_after(mention)
    owners = (
        re.match(
            r"\W*(?:in|on|for|with|behind|в|во|на|для|за) (?:самом )?(\w+)", mention.sentence.words
        ),
        re.search(r"(\w+)(?:[ -]\w+)?'s [^,;]*$", before),
        re.search(r"(\w+)(?:-\w+)? $", before),
        re.match(r"(?: \w+)? (?:from|of|in|из|в|от|у) (\w+)", after),
    )
    if any(owner and owner[1] in known("tools") for owner in owners):
        return True
    # "Werkzeug's §", whatever the name; but not "The user's §".
    if re.search(
        r"(?<![Tt]he)(?<=[a-z,]) [A-Z]\w+(?:-\w+)?['’]s (?:own )?$",
        mention.sentence.written[: len(before)],
    ):
        return True
    near = " ".join([*before.split()[-3:], *after.split()[:4]])
    return not is_placed and bool(cue("<library>").search(near))


def _clause_before(mention: Mention) -> str:
    return cue(_CLAUSE_BREAK).split(before_list(mention))[-1]


def _clause_after(mention: Mention) -> str:
    return cue(_CLAUSE_BREAK).split(after_list(mention), maxsplit=1)[0].rstrip(". ")
