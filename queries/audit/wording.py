"""The words beside a mention: its list, its clause, and the noun that says what it is."""

import re
from functools import lru_cache

from opora.queries.audit.cues import MENTION, cue, nouns
from opora.queries.audit.reading import Mention

# The rest of a list after one of its items, and the part of it before one.
_AND = r"(?:,? (?:and|or|nor|и|или|ни)|,| ?/) ?"
_LATER_ITEMS = re.compile(rf"^(?:{_AND}{MENTION})++")
_EARLIER_ITEMS = re.compile(rf"(?:{MENTION}{_AND})+$")
CLAUSE_BREAK = r"[,;:()—–]| - |<clause_break>"
# How far from a name the words that qualify it are looked for.
REACH = 200
_LINKING = frozenset(["are", "is", "called", "named", "окружения", "—"])


def before_list(mention: Mention) -> str:
    """The words before a mention, or before the list that it is an item of."""
    words = mention.before[-REACH:]
    return _EARLIER_ITEMS.sub("", words) if MENTION in words[-8:] else words


def after_list(mention: Mention) -> str:
    words = mention.sentence.words[mention.at + 1 : mention.at + REACH]
    return _LATER_ITEMS.sub("", words) if MENTION in words[:8] else words


def list_span(mention: Mention) -> tuple[int, int]:
    """Where, in the sentence's words, the first and the last item of its list are."""
    words, at = mention.sentence.words, mention.at
    if MENTION not in words[max(at - 8, 0) : at] + words[at + 1 : at + 9]:
        return at, at
    earlier = _EARLIER_ITEMS.search(words, max(at - REACH, 0), at)
    later = _LATER_ITEMS.match(mention.after)
    return earlier.start() if earlier else at, at + (later.end() if later else 0)


def listed_with(mention: Mention) -> list[Mention]:
    """The other items of its list: "§, § and §"."""
    start, stop = list_span(mention)
    return [m for m in mention.sentence.mentions if start <= m.at <= stop and m.at != mention.at]


def advises(words: str) -> bool:
    """Whether some words tell what to do, or what could be done, as against what the code does."""
    order = r"(?:^\W*\d*\W*|[,:;] (?:and |or |so )?|\b(?:then|just|also|and|or) )<instruction> "
    # But not "в лимите".
    russian = r"(?<!лим)(?<!комм)(?<!ауд)(?<!защ)(?<!са)[иьй]те(?:сь)?\b"
    return bool(cue(rf"{order}|{russian}|<purpose>|<advice>|<remedy>").search(words))


def noun_of(mention: Mention) -> str:
    """What the answer calls it: a key of [nouns] in cues.toml, or nothing."""
    if mention.noun is None:
        mention.noun = _noun_beside(mention)
    return mention.noun


def _noun_beside(mention: Mention) -> str:
    before, after = before_list(mention), after_list(mention)
    # Only English puts the noun after the name: in "поле § таблицы §" it is the next name's.
    following = after.split(maxsplit=1)[:1] if after[:1] == " " else []
    if following and following[0].isascii() and (kind := kind_of_noun(following[0])):
        return kind
    if kind := _noun_before(" ".join(before.rsplit(maxsplit=3)[-3:])):
        return kind
    lead = mention.sentence.lead
    if lead and not any(map(str.isalpha, before)):
        return next(filter(None, map(kind_of_noun, reversed(lead.words.split()))), "")
    return ""


@lru_cache(maxsize=1 << 15)
def _noun_before(last_words: str) -> str:
    *earlier, last = last_words.split() or [""]
    if kind := kind_of_noun(last) or (
        kind_of_noun(earlier[-1]) if earlier and last in _LINKING else ""
    ):
        return kind
    if cue(r"<nouns.column> of$").search(last_words):
        return "table"
    return "column" if cue(r"<row_has>(?: an?| the)?:?$").search(last_words) else ""


@lru_cache(maxsize=1 << 15)
def kind_of_noun(word: str) -> str:
    found = nouns().fullmatch(word.strip(".,:;()").rpartition("-")[2])
    return (found.lastgroup or "") if found else ""


def is_a_plain_word(mention: Mention) -> bool:
    """Whether it is more likely a value or a key than the function that happens to be called so."""
    term = mention.term
    is_plain = term.value.isalpha() and term.value.islower()
    return is_plain and not term.is_call and noun_of(mention) != "function"
