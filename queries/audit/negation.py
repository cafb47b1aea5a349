"""Whether an answer denies that a thing exists, or only says something negative about it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from opora.queries.audit.cues import MENTION, cue
from opora.queries.audit.reading import Mention, Sentence
from opora.queries.audit.wording import (
    CLAUSE_BREAK,
    REACH,
    after_list,
    before_list,
    clause_after,
    clause_before,
    kind_of_noun,
    noun_of,
)

_MAY_DENY = re.compile(
    r"\b(?:(?:can)?no[rt]?\b|nothing|neither|never|lack|н[еи]\b|нет)|n't |absent|missing|отсутств"
)
_EARLIER_WITH_NOUNS = re.compile(rf"(?:{MENTION}(?: [a-z]+)?,? (?:or|nor) (?:an? )?)+$")
_TITLE = re.compile(
    r"(?<![\w/-])(?!The |There |No |A |API\b)[A-Z]\w{2,}(?:(?: (?!API\b)(?=[A-Z])|-)[A-Za-z]+)*"
)
_WORDS = r"(?: [^\W\d]+(?:-[a-z]+)?){0,%d}"


@lru_cache(maxsize=1 << 10)
def may_deny(words: str) -> bool:
    return bool(_MAY_DENY.search(words))


def is_denied(mention: Mention) -> bool:
    """Whether the answer says outright that there is no such thing."""
    if not may_deny(mention.sentence.words):
        return False
    before, after = _around(mention)
    if cue("<condition>").search(before) or cue(" <condition>").match(after):
        return False
    if before.strip() == "neither" and not cue(r"$|(?: \w+)? (?:exist|<everywhere>)").match(after):
        return False  # "neither § nor § checks it" denies the checking
    if cue(r"(?:<inside>|\b(?:на|для|к|по|for|to)\b)(?: \w+)? +$").search(mention.before[-30:]):
        return False  # "в § нет тестов" denies the tests
    if cue(r"(?<!нет )(?<!ни )<link> +$").search(before) or _is_an_attribute(mention, after):
        return False
    is_unread = re.fullmatch(r"[A-Z\d_]+|[A-Za-z][a-z\d]*(?:-\w+)*", mention.term.value) and (
        cue(rf"<reads_not>{_WORDS % 3} +$").search(before)
        or cue(rf"{_WORDS % 3}? <is_unread>").match(after)
    )
    return bool(
        is_unread
        or _denial_before(before, mention.term.form != "name" or bool(noun_of(mention)))
        # In "у § нет тестов" and "§ нет в §" the verb has other things to do.
        or cue(rf"{_WORDS % 5}? <absence>(?! §)").match(after)
    )


def _is_an_attribute(mention: Mention, after: str) -> bool:
    """In "no `User` role" and "no `Tag` service", the name only says which."""
    word = "".join(after.split()[:1])
    if not mention.term.value.istitle() or not word.isascii() or not word.isalpha():
        return False
    if word in ("service", "controller", "component"):
        return True
    return not kind_of_noun(word) and not cue(r" (?:<link>|<everywhere>|<absence>|or|nor)").match(
        after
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
    if listed := _EARLIER_WITH_NOUNS.search(before):  # "no § model or § route"
        return cue(CLAUSE_BREAK).split(before[: listed.start()])[-1], clause_after(mention)
    aside = cue(r"(?: \(|, (?:как|like|such as|вроде) )$").search(before)
    if aside and after[:1] in (")", ","):
        opening = cue(CLAUSE_BREAK).split(before[: aside.start()])[-1]
        if any(kind_of_noun(word) in ("function", "type", "route") for word in opening.split()[:2]):
            return f"{opening} ", cue(CLAUSE_BREAK).split(after[1:])[0].rstrip(". ")
    return clause_before(mention), clause_after(mention)


def is_denied_everywhere(mention: Mention, stands_alone: bool) -> bool:
    """As against "no `email` in the form", or "this handler has no `save`".

    What is said after the name of a class or a route only describes it; of a field, it may narrow.
    """
    before, after = (cue("<everywhere>").sub(" ", words) for words in _around(mention))
    subject, *denied = cue(r"<denial>|<reads_not>").split(before)
    owner = r"(?:<part>|<nouns.function>|<nouns.type>|<nouns.table>|<nouns.route>|§)"
    if cue(rf"{owner}|\bit\b" if denied else rf"<inside> (?:\w+ )?{owner}").search(subject):
        return False
    if subject.strip() and re.search(r"\b(?:don't|do not|have no) ", before):
        return False  # "plain lists don't have §" is said of them alone
    after = re.split(r" (?:or|and|nor|и|или) ", after)[0]
    if mention.term.form == "route" and mention.term.method:
        return not cue("<inside>").search(after)
    return not cue("<inside>|<there>" if stands_alone else "<link>|<there>").search(after)


def denied_features(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Where a sentence denies, in plain words and with no reserve, something that has a name."""
    if cue("<condition>").search(sentence.words):
        return
    for found in _TITLE.finditer(sentence.written, 0, 2 * REACH):
        before = cue(CLAUSE_BREAK).split(sentence.words[: found.start()])[-1]
        after = cue(CLAUSE_BREAK).split(sentence.words[found.end() :][:REACH], maxsplit=1)[0]
        before, after = _without_asides(before), _without_asides(after)
        is_denied_before = cue(r"(?:(?!<part>)\w+ )?(?:<denial>|<reads_not>)").fullmatch(before)
        is_whole = cue(r"$|(?:and|or|и|или)\b").match(after)
        if (is_denied_before and is_whole) or (
            not before and cue("<absence>|<is_unread>").fullmatch(after)
        ):
            yield found.span()


def _without_asides(words: str) -> str:
    """What is left beside a feature's name without "support for" or "in this project"."""
    kept = cue(r"(<absence>|<is_unread>|<reads_not>|<denial>)|<everywhere>|<filler>|<support>").sub(
        r"\1", words
    )
    return " ".join(re.findall(r"[\w'§]+", kept))


def is_negated(mention: Mention, is_placed: bool) -> bool:
    """A name that is given a place in the repository is negated only by the words next to it."""
    before, after = clause_before(mention), clause_after(mention)
    # "No tests in §" takes the place for granted.
    if cue(r"<condition>|\b(?:in|в) $|<running> (?:the |<nouns.function> )?$").search(before):
        return False
    before = cue("<not_negation>").sub(" ", before)
    # "Пакета § нет, переменной § тоже", or "пакета нет, как и переменной §".
    is_likened = cue(r" (?:тоже|также|either)$").match(after) or cue(
        r"нет, как и(?: \w+){0,2} +$"
    ).search(mention.before)
    is_echo = is_likened and cue("<negation>").search(mention.before)
    between = rf"(?: \S+){{0,{2 if is_placed else 5}}}"
    return bool(
        is_echo
        # In "what isn't a § goes through §", the first name uses the negation up.
        or cue(rf"<negation>(?!.*§ \w+ \w){between} *$").search(before)
        or cue(r"<exclusion>(?: \S+){0,2} *$").search(before)
        or cue(rf"^{between}? (?:<absence>|<disuse>)").match(after)
        or cue(r" <inside>(?: \w+)? § (?:<absence>|<disuse>)").match(after)
    )
