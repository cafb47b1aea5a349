"""What an answer denies: things that it names, and features that it speaks of in plain words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from opora.queries.audit.cues import cue
from opora.queries.audit.reading import Mention, Sentence
from opora.queries.audit.stance import stance_of
from opora.queries.audit.wording import CLAUSE_BREAK, kind_of_noun

MIN_CHANCE_OF_A_DENIAL = 0.45
_MAY_DENY = re.compile(
    r"\b(?:(?:can)?no[rt]?\b|nothing|nowhere|neither|never|lack|н[еи]\b|нет)"
    r"|n't |absent|missing|отсутств"
)
_AFTER_A_PLACE = re.compile(r"\b(?:in|on|under|inside|from|в|на|у|из|для|через|внутри|вызова) $")
_AS_AN_OWNER = re.compile(
    r" (?:has|have|defines|contains|only|never|does(?:n't| not)(?! exist| appear)) "
)
_FEATURE = r"(?P<feature>[^\W\d][\w-]*(?: [^\W\d][\w-]*){0,6}?)"
_ASIDES = r"(?: (?:<everywhere>|(?:in|в|у) \w+))*"


@lru_cache(maxsize=1 << 10)
def may_deny(words: str) -> bool:
    return bool(_MAY_DENY.search(words))


def is_denied(mention: Mention) -> bool:
    """Whether the answer says that there is no such thing, anywhere or in some place."""
    if not may_deny(mention.sentence.words):
        return False
    # What is said to lack something is taken for granted: "§ has no", "в § нет".
    if _AFTER_A_PLACE.search(mention.before[-9:]) or _AS_AN_OWNER.match(mention.after):
        return False
    if _is_an_attribute(mention):
        return False
    chances = stance_of(mention)
    return chances["absent"] + chances["absent_there"] >= MIN_CHANCE_OF_A_DENIAL


def _is_an_attribute(mention: Mention) -> bool:
    """In "no `User` role", the name only says which role."""
    word = "".join(mention.after.split()[:1]).rstrip(".,;")
    if not mention.term.value.istitle() or not mention.after.startswith(" "):
        return False
    is_a_link = cue(r"<link>|<everywhere>|<absence>|n?or\b").match(mention.after[1:])
    return word.isascii() and word.isalpha() and not kind_of_noun(word) and not is_a_link


def denied_features(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Where a sentence denies something in plain words, and with no reserve."""
    # Only as the reply itself: later on, such words are of whatever was last spoken of.
    earlier = sentence.previous
    is_the_reply = not earlier or (not earlier.previous and " " not in earlier.words.strip())
    if (
        not is_the_reply
        or not may_deny(sentence.words)
        or cue("<condition>").search(sentence.words)
    ):
        return
    start = 0
    for stop in (*cue(rf"{CLAUSE_BREAK}|\b(?:and|и)\b").finditer(sentence.words), None):
        clause = sentence.words[start : stop.start() if stop else None]
        if may_deny(clause) and (span := _denied_in(clause.rstrip(". "))):
            yield start + span[0], start + span[1]
        start = stop.end() if stop else start


@lru_cache(maxsize=1 << 14)
def _denied_in(clause: str) -> tuple[int, int] | None:
    subject = r"(?:(?:<everywhere>|(?!<part>)\w+) )?"
    patterns = (
        rf" *{subject}(?:<denial>|<reads_not>)(?: an?| any)? {_FEATURE}{_ASIDES}",
        rf" *{_FEATURE}{_ASIDES} (?:<absence>|<is_unread>){_ASIDES}",
    )
    found = next(filter(None, (cue(pattern).fullmatch(clause) for pattern in patterns)), None)
    return found.span("feature") if found else None
