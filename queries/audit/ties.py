"""Which file or class an answer gives a name to: in so many words, or by putting them together."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from opora.queries.audit.cues import MENTION, cue, nouns
from opora.queries.audit.reading import Answer, Mention, Sentence, is_module_of
from opora.queries.audit.wording import noun_of

# From the firmest to the loosest. There is no end to the ways of wording a place, so the last two
# ask for no wording, and leave it to the code to show that a place has nothing to do with a name.
Tie = Literal[
    "base",  # "§ extends §", of two classes
    "defined",  # "§ is defined in §"
    "inside",  # "§ in §", which is also said of a call
    "pointed",  # "§ rounds it. See §"
    "beside",  # in one clause, with any words between
]

_MAX_TIE_CHARS = 70
# What a name is, as in "§ context manager": a word or two that are no verbs.
_DESCRIPTION = r"(?: (?!the |an? |\w+[^s]s |\w+(?:ет|ит) )[\w-]+){0,2}"
_NEXT_ITEM = re.compile(r"(?: \([^()]*\))?,? ?(?:and |и )?")
_WORD = re.compile(r"\w")
_GOES_ON_ABOUT_IT = re.compile(r" ?[:(—–,-]")
_LIST_GOES_ON = re.compile(r"(?: \([^()]*\))?(?:[,.;)]| (?:and|и) §|$)")


class Placing(NamedTuple):
    name: Mention
    holder: Mention
    tie: Tie
    rivals: tuple[Mention, ...] = ()  # what else a loose tie may be about, the nearest first


def placings(answer: Answer) -> Iterator[Placing]:
    last_file = None
    for sentence in answer.sentences:
        stated = list(_stated(sentence)) if len(sentence.mentions) > 1 else []
        for mention in sentence.mentions:
            form = mention.term.form
            if form == "path":
                last_file = mention
            elif form == "name" and last_file and _is_in_the_same_file(mention):
                stated.append(Placing(mention, last_file, "inside"))
            stated += _recalled(mention)
        stated += _through_a_class(stated)
        yield from (own for own in stated if not is_module_of(own.name.term, own.holder.term))
        settled = {mention for placing in stated for mention in placing[:2]}
        for mention in sentence.mentions:
            if mention not in settled and (implied := _implied(mention)):
                yield implied


def _is_in_the_same_file(name: Mention) -> bool:
    return bool(cue(r"[ ,(]+(?:\w+ )?<same_file>").match(name.sentence.words, name.at + 1))


# In so many words


def _recalled(holder: Mention) -> list[Placing]:
    """As in "Both are defined in §" and "The function is in §", of the sentence before."""
    sentence = holder.sentence
    if holder is not sentence.mentions[0] or not sentence.previous or holder.at > _MAX_TIE_CHARS:
        return []
    count = _recalls(holder.before)
    if not count or not _can_hold(holder):
        return []
    earlier = sentence.previous.mentions[::-1]
    if count == 1 and any(own.term.form in ("route", "command") for own in earlier):
        return []  # "the handler" is then theirs, and has not been named
    names = [own for own in earlier if own.term.form == "name"]
    if count == 1:
        is_a_type = cue("<nouns.type>").search(holder.before)
        names = [own for own in names if not is_a_type or _can_hold(own)]
        further = sentence.previous.previous.mentions if sentence.previous.previous else []
        return [Placing(name, holder, "defined", (*names[1:], *further)) for name in names[:1]]
    return [Placing(name, holder, "defined", tuple(names[2:])) for name in names[:2]]


@lru_cache(maxsize=1 << 14)
def _recalls(opening: str) -> int:
    """How many earlier names these words are about to place."""
    verb = r"(?: is| are| (?:is |are )?<defined>) (?:in|в)(?: файле| классе)? "
    if cue(rf"\W*<both>(?: \w+)?{verb}").fullmatch(opening):
        return 2
    noun = "(?:<nouns.function>|<nouns.type>|<nouns.field>)"
    has_a_noun = cue(rf"\W*(?:<this> (?:\w+ )?)?{noun}{verb}").fullmatch(opening)
    return 1 if has_a_noun and not _is_plural(opening) else 0


def _through_a_class(stated: list[Placing]) -> list[Placing]:
    """In "the method § of §, in pay.py", the file is the method's as much as the class's."""
    files = {own.name: own.holder for own in stated if own.holder.term.form == "path"}
    members = (own for own in stated if own.tie != "base" and own.holder in files)
    members = (own for own in members if not own.holder.text.isupper())
    return [Placing(own.name, files[own.holder], "inside") for own in members]


def _stated(sentence: Sentence) -> Iterator[Placing]:
    listed: list[Mention] = []  # "`a`, `b` and `c` in pay.py" places all three
    placed = None
    having = None  # and so does "`Order` has `a`, `b` and `c`"
    for first, second in pairwise(sentence.mentions):
        gap = sentence.words[first.at + 1 : second.at]
        is_name, is_next_item = second.term.form == "name", _NEXT_ITEM.fullmatch(gap)
        listed = [*listed, first] if first.term.form == "name" else []
        having = having if is_name and is_next_item else None
        # The last name may start a clause of its own: "and `b` sends it".
        if having and _LIST_GOES_ON.match(sentence.words, second.at + 1):
            yield Placing(second, having, "inside")
        if len(gap) > _MAX_TIE_CHARS:
            listed = []
            continue
        if is_name and listed and _is_heir(gap) and _opens_its_clause(first):
            yield Placing(second, first, "base")
        elif listed and _can_hold(second) and (tie := _tie(gap, second.term.form == "path")):
            # What opens a clause, with a file in brackets, is being introduced and not called.
            if gap == " (" and not second.term.lines and _opens_its_clause(first):
                tie = "defined"
            names = listed if _is_plural(gap) else listed[-1:]
            yield from (Placing(name, second, tie) for name in names)
            placed = second
        elif is_name and first is not placed and _can_hold(first):
            is_file = first.term.form == "path"
            is_opening = sentence.words[: first.at].strip(" -") in ("in", "в")
            lists_columns = noun_of(first) == "table" and re.fullmatch(
                r"(?: table)?(?:: | \()", gap
            )
            is_a_new_clause = gap.startswith((", ", " with ")) and _is_placed_later(second)
            if lists_columns or (_has(gap, is_file, is_opening) and not is_a_new_clause):
                yield Placing(second, first, "inside")
                having = first
        if not is_next_item:
            listed = []


def _is_placed_later(name: Mention) -> bool:
    return name.after.startswith((" in §", " from §", " в §", " из §"))


@lru_cache(maxsize=1 << 14)
def _is_heir(gap: str) -> bool:
    return bool(
        cue(r"(?: <nouns.type>)? <inherits>(?: the| от)?(?: <nouns.type>)? ").fullmatch(gap)
    )


def _opens_its_clause(name: Mention) -> bool:
    return _only_describes(name.sentence.words[name.clause[0] : name.at])


@lru_cache(maxsize=1 << 14)
def _only_describes(opening: str) -> bool:
    return MENTION not in opening and not _rest(opening, "<filler>")


def _can_hold(mention: Mention) -> bool:
    term = mention.term
    if term.form == "name":
        is_a_class = term.last_name[0].isupper()
        return not term.is_call and (is_a_class or noun_of(mention) in ("table", "package"))
    return term.form == "path"


@lru_cache(maxsize=1 << 14)
def _is_plural(gap: str) -> bool:
    """Without "both" or "are", the place may be that of a list's last name alone."""
    return bool(re.search(r"\b(?:both|all|are|live|оба|обе|все|\w+(?:ны|ят|ут|ат|ятся))\b", gap))


@lru_cache(maxsize=1 << 14)
def _tie(gap: str, is_file: bool) -> Tie | None:
    """How the words between a name and a file or class tie them, if they do nothing else."""
    if re.fullmatch(r" (?:класса|модели|структуры|сущности|таблицы|файла|модуля) |, файл ", gap):
        return "defined"
    if cue(rf"{_DESCRIPTION},? (?:which is |it's |котор\w+ )?<declared> (?:in|в) ").fullmatch(gap):
        return "defined"
    if cue(r" [a-z]+(?<!ed)(?<!ing)(?<!s)(?: <nouns.type>)? (?:in|of) (?:the )?").fullmatch(gap):
        return "inside"  # "the § bean in §"
    if re.fullmatch(r" в [а-я]+у |: у ", gap):
        return None  # into it, or of what follows
    is_placing = cue("<inside>").search(gap) or (is_file and re.search(r"\(|файл|file", gap))
    if not is_placing or _rest(gap, r"<inside>|<defined>|<filler>"):
        return None
    is_defined = cue("<defined>").search(gap) or (not is_file and " of " in gap)
    return "defined" if is_defined else "inside"


@lru_cache(maxsize=1 << 14)
def _has(gap: str, is_file: bool, is_opening: bool) -> bool:
    """Whether the words between a file or class and a name say that the one has the other."""
    if cue(r"(?!.* (?:and|or|nor|и|ни) )(?: \w+)? <denial>(?: an?)? (?:\w+ )?").fullmatch(gap):
        return True  # a denial, which is of that file or class alone
    if cue(r"<has>").search(gap) or gap.startswith("'s"):
        return not _rest(gap, r"<has>|^'s|<filler>|<count>")
    if is_file and cue(r" \(|, (?:in|where|где|в) | <calls> ").fullmatch(gap):
        return True
    # "In pay.py, the function `refund`".
    is_bare = not _rest(gap, r"<filler>|(?<=, )(?:as|in|в)\b")
    return is_bare and bool(nouns().search(gap) or is_opening)


def _rest(words: str, known: str) -> list[str]:
    """What is left of some words without the known ones, the nouns of code and the punctuation."""
    return re.findall(r"\w+", cue(known).sub(" ", nouns().sub(" ", words)))


# By putting them together


def _implied(mention: Mention) -> Placing | None:
    if mention.term.form == "path":
        return None if mention.term.name else _names_around(mention)
    is_undotted = mention.term.form == "name" and "." not in mention.term.value
    if not is_undotted or len(mention.sentence.mentions) < 2:
        return None
    classes = (other for other in _in_its_clause(mention) if other.term.form == "name")
    holder = next(filter(_can_hold, classes), None)
    if holder is None:
        return None
    first, second = sorted((mention, holder), key=lambda own: own.at)
    gap = mention.sentence.words[first.at + 1 : second.at]
    if (
        re.search(",| and | и ", gap)
        or _NEXT_ITEM.fullmatch(gap)
        or _is_only_related(second.before[-20:])
    ):
        return None
    return Placing(mention, holder, "beside")


@lru_cache(maxsize=1 << 14)
def _is_only_related(before: str) -> bool:
    """As a name is in "the token from §" and "runs before §"."""
    return bool(cue(r"<relating>(?: the| \w+а)? $").search(before))


def _names_around(file: Mention) -> Placing | None:
    sentence = file.sentence
    opening = sentence.words[file.clause[0] : file.at]
    names, others = _placeable(_in_its_clause(file)), _nearest_first(file)
    # In "both are in § and run behind §", the file is where the sentence's subject is.
    if _says_where(opening) and not _GOES_ON_ABOUT_IT.match(file.after):
        names = [name for name in names if name.at < file.at]
        others = [mention for mention in others if mention.at < file.at]
    if names and names[0].at > file.at and " by " in file.after[: names[0].at - file.at]:
        return None  # "built in § and applied by §"
    if names:
        is_tied = _is_a_place(opening) and not _is_only_related(names[0].before[-20:])
        return Placing(names[0], file, "beside", tuple(names[1:])) if is_tied else None
    if sentence.block:
        return None  # the file is that of the quotation
    if not _only_points(opening) or (_WORD.search(file.after) and not _says_where(opening)):
        return None
    names = _placeable(others)
    if file is sentence.mentions[0] and sentence.previous:
        names = [*_placeable(sentence.previous.mentions), *names]
    return Placing(names[0], file, "pointed", tuple(names[1:])) if names else None


@lru_cache(maxsize=1 << 14)
def _says_where(opening: str) -> bool:
    return bool(cue(r"(?:\b(?:is|are|it's|all)|<defined>|—) (?:in|в)(?: файле)? $").search(opening))


@lru_cache(maxsize=1 << 14)
def _is_a_place(opening: str) -> bool:
    """Whether a file after these words is where things are, and not what they go to or through."""
    return not cue(r"<towards>(?: the| файл\w*| file)? $").search(opening)


def _placeable(mentions: Iterable[Mention]) -> list[Mention]:
    return [mention for mention in mentions if mention.term.form in ("name", "route", "code")]


def _in_its_clause(mention: Mention) -> list[Mention]:
    start, stop = mention.clause
    return [m for m in _nearest_first(mention) if start <= m.at < stop]


def _nearest_first(mention: Mention) -> list[Mention]:
    others = [other for other in mention.sentence.mentions if other is not mention]
    return sorted(others, key=lambda other: abs(other.at - mention.at))


@lru_cache(maxsize=1 << 14)
def _only_points(opening: str) -> bool:
    """Whether a clause has no subject of its own: "it is in §", but not "the tests are in §"."""
    is_of_another = cue(r"\b(?:which|котор\w+|also)\b").search(opening)
    return not is_of_another and not _rest(opening, "<inside>|<defined>|<filler>|<pointer>")
