"""The signs that a contradicted statement is the answer's fault: features of claims.tsv.

The wording tells most. The code tells the rest: an invented name stands among the repository's own
and is made of the same words, while a library's stands apart from them.
"""

import re
from collections.abc import Iterator
from math import log

from opora.layers.core.words import split_identifier
from opora.queries.audit.claims import ONLY_IN_PROSE, Ruling
from opora.queries.audit.codebase import PROSE_ROLES, Codebase, holds, remembered
from opora.queries.audit.cues import cue, known, library_names
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.stance import Chances, stance_of, stance_of_block
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import CLAUSE_BREAK, advises, after_list, before_list

Signs = Iterator[tuple[str, float]]

# A smaller repository lacks most words.
_MIN_FILES_FOR_A_VOCABULARY = 100
_NEIGHBOURS = 3
_USUAL_REAL_ONES, _MANY_REAL_ONES = 7, 20
_MIN_LIKENESS = 85
_SURE = 0.997
_ORDER = r"^\W*<order> |<making> "
_NEGATION = r"(?:<negation>|<exclusion>)(?: \w+){0,2} $"
_DENIAL_BEFORE = r"(?:<denial>|<reads_not>)(?: (?!<link>)\w+){0,2} $"
_DENIAL_AFTER = r",?(?: [\w§]+){0,5}? (?:<absence>|<is_unread>)(?! §)"
_PLACEHOLDER = re.compile(r"(?i)(?:\b|_)(?:my|your|foo|example|acme|custom)|[а-я]")


def signs_of(said: Statement, ruling: Ruling, answer: Answer, code: Codebase) -> dict[str, float]:
    chances = stance_behind(said, answer)
    if said.kind == "quote":
        prefix, signs = "quote", _of_a_quotation(said, chances)
    elif said.kind == "denial":
        prefix, signs = "denial", _of_a_denial(said.subject, chances)
    else:
        prefix, signs = "name", _of_a_name(said, chances, answer, code)
    found = {
        "bias": 1,
        "only_in_prose": ruling.detail == ONLY_IN_PROSE,
        "among_many_real_ones": _wealth(answer, code),
        **ruling.grounds,
        **dict(signs),
    }
    return {f"{prefix}_{name}": float(value) for name, value in found.items() if value}


def _wealth(answer: Answer, code: Codebase) -> float:
    """An answer with many real names was written with the code open, and has room for examples."""
    if len(answer.mentions) <= _USUAL_REAL_ONES:
        return 0
    real = sum(_is_own(own, code) for own in answer.mentions[: 3 * _MANY_REAL_ONES])
    return log(min(max(real, _USUAL_REAL_ONES), _MANY_REAL_ONES) / _USUAL_REAL_ONES)


def stance_behind(said: Statement, answer: Answer) -> Chances:
    """What has been proposed once stays so, however it is spoken of later."""
    subject = said.subject
    own = stance_of_block(said.block) if said.block else stance_of(subject)
    if said.kind in ("quote", "denial"):
        return own
    first = next((m for m in answer.mentions if _is_about(subject.term.value, m.term.value)), None)
    if first is None or first.start >= subject.start:
        return own
    return min(own, stance_of(first), key=lambda chances: chances["claimed"])


def _is_about(value: str, other: str) -> bool:
    return bool(value and other) and (
        value == other
        or value.startswith((f"{other}.", f"{other}/"))
        or other.endswith(f"/{value}")
        or value.endswith(f".{other}")
    )


def _odds(chances: Chances, *stances: str) -> float:
    """Halved, to be on a scale like that of the other signs."""
    chance = min(max(sum(chances[stance] for stance in stances), 1 - _SURE), _SURE)
    return log(chance / (1 - chance)) / 2


def _of_a_quotation(said: Statement, chances: Chances) -> Signs:
    if said.block:
        yield "claimed", _odds(chances, "claimed")
        yield "after_advice", advises(said.block.lead.words)
        yield "after_an_order", bool(cue(_ORDER).search(said.block.lead.words))
        yield "has_a_placeholder", bool(_PLACEHOLDER.search(said.text))
        yield "length", log(said.text.count("\n") + 1)
    elif said.noun != "message":
        yield "claimed_in_prose", _odds(chances, "claimed")


def _of_a_denial(subject: Mention, chances: Chances) -> Signs:
    sentence = subject.sentence
    if subject.term.form == "feature":
        yield "of_a_feature", 1
        return
    yield "absent", _odds(chances, "absent")
    yield "absent_anywhere", _odds(chances, "absent", "absent_there")
    before, after = cue(CLAUSE_BREAK).split(before_list(subject))[-1], after_list(subject)
    yield "outright", bool(cue(_DENIAL_BEFORE).search(before) or cue(_DENIAL_AFTER).match(after))
    yield "as_the_reply", not (sentence.previous and sentence.previous.previous)
    yield "in_a_condition", bool(cue("<condition>").search(subject.before))
    yield "of_one_word", len(split_identifier(subject.term.value)) < 2


def _of_a_name(said: Statement, chances: Chances, answer: Answer, code: Codebase) -> Signs:
    subject = said.subject
    # The variables and commands of a block that is only a sample have to exist all the same.
    where = "in_a_block" if said.block else "in_prose"
    yield f"of_a_{said.kind}_{where}", 1
    yield f"claimed_{where}", _odds(chances, "claimed")
    yield "after_advice", advises(subject.before)
    yield "after_an_order", bool(cue(rf"(?:{_ORDER})(?:\w+ ){{0,2}}$").search(subject.before))
    yield "after_for_example", bool(cue(r"<example>[^,;]{0,25}$").search(subject.before))
    yield "after_a_negation", bool(cue(_NEGATION).search(subject.before))
    yield "after_a_refusal", bool(cue(r"\W*<refusal>").match(answer.text[:20].lower()))
    yield "in_the_last_sentence", not subject.sentence.following
    yield "in_a_real_place", said.holder is not None and _is_own(said.holder, code)
    yield from _of_its_neighbours(subject, code)
    yield from _of_proposed_code(said, answer)
    yield from _of_its_spelling(said, code)


def _of_its_neighbours(subject: Mention, code: Codebase) -> Signs:
    """Advice names several things in a row, though its wording may show at only one of them."""
    sentence = subject.sentence
    previous = sentence.lead or sentence.previous
    sides = {
        "after": [own for own in sentence.mentions if own.at < subject.at][-_NEIGHBOURS:],
        "before": [own for own in sentence.mentions if own.at > subject.at][:_NEIGHBOURS],
        "a_sentence_after": previous.mentions[-_NEIGHBOURS:] if previous else [],
    }
    for side, near in sides.items():
        missing = [m for m in near if not _is_own(m, code) and not code.in_text(m.term.value)]
        unclaimed = (1 - stance_of(own)["claimed"] for own in missing)
        yield f"{side}_an_unclaimed_one", max(unclaimed, default=0)
        yield f"{side}_a_librarys", any(own.term.last_name in library_names() for own in missing)


def _of_proposed_code(said: Statement, answer: Answer) -> Signs:
    blocks = [own for own in answer.blocks[:_NEIGHBOURS] if stance_of_block(own)["claimed"] < 0.5]
    name = said.subject.term.value.partition(".")[0].rpartition("/")[2]
    is_there = any(own is not said.block and holds(own.code, name) for own in blocks)
    yield "beside_proposed_code", bool(blocks)
    yield "in_proposed_code", is_there and said.kind in ("symbol", "path")


def _is_own(mention: Mention, code: Codebase) -> bool:
    term = mention.term
    if term.form == "path":
        return bool(code.files_at(term.value) or code.folder(term.value))
    return term.form == "name" and bool(code.definitions(term.last_name))


def _of_its_spelling(said: Statement, code: Codebase) -> Signs:
    from rapidfuzz import fuzz

    value = said.subject.term.value
    words = split_identifier(value)[:12]
    yield f"starts_as_an_own_{said.kind}", _starts_as_own(said, code)
    if len(code.paths) >= _MIN_FILES_FOR_A_VOCABULARY:
        yield "has_an_unknown_word", not all(_has_word(code, word) for word in words)
    yield "may_be_a_product", not said.subject.is_marked and value[:1].isupper() and value.isalpha()
    yield "is_dotted", said.kind == "symbol" and "." in value
    near = code.near_name(value)
    yield "is_nearly_own", near is not None and fuzz.ratio(value, near.name) >= _MIN_LIKENESS
    is_listed = not library_names().isdisjoint([value, *value.split(".")[-2:]])
    yield "is_a_librarys", is_listed or value.startswith(tuple(known("tool_keys")))
    yield "is_a_placeholder", bool(_PLACEHOLDER.search(value)) and value.isascii()


def _starts_as_own(said: Statement, code: Codebase) -> bool:
    """Whether it starts with a folder, a class, a prefix or the title of the repository."""
    term = said.subject.term
    if term.form == "path":
        return "/" in term.value and bool(code.folder(term.value.partition("/")[0]))
    if term.form != "name":
        return False
    if "".join(split_identifier(term.value)[:1]).lower() in code.title:
        return True
    if said.kind == "variable":
        first = term.value.partition("_")[0]
        return first.lower() not in known("common_prefixes") and code.variables_with(first) > 0
    owners = term.value.split(".")[:-1]
    if len(owners) > 1 and code.folder("/".join(owners)):
        return True
    return any(code.types(owner[:1].upper() + owner[1:]) for owner in owners)


@remembered
def _has_word(code: Codebase, word: str) -> bool:
    files = code.files_with(word)
    return len(word) < 3 or any(code.role(file) not in PROSE_ROLES for file in files)
