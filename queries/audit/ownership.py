"""Whether a name that the code lacks is given as the repository's, or as a library's or a tool's.

No list has every library and no phrase settles it, so several weak signs are counted. Advice names
a product, tells the reader what to do and stands apart from the repository's own names. An invented
name stands among those, and is made of the same words.
"""

import re
from collections.abc import Iterator

from opora.layers.core.words import split_identifier
from opora.queries.audit.codebase import PROSE_ROLES, Codebase, letters, remembered
from opora.queries.audit.cues import cue, known
from opora.queries.audit.reading import Mention, Sentence
from opora.queries.audit.stance import Footing, advises, is_described, is_present, proposes
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import before_list, clause_after, listed_with, noun_of

_BESIDE = "beside a product's name"
_AFTER = "after a product's name"
_ADVICE = "worded as advice"
_SEQUEL = "after advice"
_APART = "apart from the repository's names"
_ALIEN = "has a word that the code lacks"
_RUN = "said to be run"
_WEIGHTS = {_RUN: -2, _BESIDE: 2, _ADVICE: 2, _AFTER: 1, _SEQUEL: 1, _APART: 1, _ALIEN: 1}
_ENOUGH = 4
_MIN_LIKENESS = 85
_LATIN_WORD = re.compile(r"(?<![\w/.-])[A-Za-z][A-Za-z\d]+(?:\.(?:js|io)|(?:-[a-z]+)+)?")
_BREAK = re.compile(r";|, (?:and|а) (?!§)")
# "Werkzeug's §", whatever the name; but not "The user's §".
_POSSESSOR = re.compile(r"(?<![Tt]he)(?<=[a-z,]) [A-Z]\w+(?:-\w+)?['’]s (?:own )?$")
_RUSSIAN = re.compile("[а-я]{3}")


def why_someone_elses(said: Statement, code: Codebase) -> str | None:
    if said.kind not in ("symbol", "variable", "command", "path"):
        return None
    if said.noun in ("import", "input") or _is_named_as_own(said, code):
        return None
    if _is_nearly_own(said.subject.term.value, code):
        return None
    if re.match("@[A-Z]", said.text) and not is_described(said.subject):
        return "an annotation that this code does not use"
    is_in_a_file = said.holder and said.holder.term.form == "path" and _is_held(said, code)
    if said.kind != "path" and _is_given_away(said.subject, code, bool(is_in_a_file)):
        return "the answer gives it as a library's or a tool's"
    if said.kind == "command" or footing_of(said, code) == "granted":
        return None
    if not _is_held(said, code) and said.subject.term.value.startswith(tuple(known("tool_keys"))):
        return "named as a tool names its settings"
    signs = _telling_signs(said, code)
    return f"likely a library's: {', '.join(signs)}" if signs else None


def _is_given_away(mention: Mention, code: Codebase, is_placed: bool) -> bool:
    """Whether the words beside a name give it to a library or a tool.

    For one that is placed in a file of the repository, only a named owner is enough.
    """
    if _has_a_named_owner(mention):
        return True
    return not is_placed and (_is_called_a_librarys(mention, code) or _is_set_in_a_tool(mention))


def _has_a_named_owner(mention: Mention) -> bool:
    """As in "Werkzeug's §" and "§ from Celery"."""
    before = before_list(mention)
    owners = (
        re.search(r"(\w+)(?:[ -]\w+)?'s [^,;]*$", before),
        re.match(r"(?: \w+)? (?:from|of|из|от|у) (\w+)", clause_after(mention)),
    )
    is_a_tool = any(owner and owner[1] in known("tools") for owner in owners)
    return is_a_tool or bool(_POSSESSOR.search(mention.sentence.written, 0, len(before)))


def _is_called_a_librarys(mention: Mention, code: Codebase) -> bool:
    before, after, noun = before_list(mention), clause_after(mention), noun_of(mention)
    if noun in ("library", "package"):
        return not is_described(mention)  # or else it is given as one that the repository uses
    if noun == "header":
        return not mention.term.value.lower().startswith("x-")
    if cue(r" (?:from the § <nouns.package>|из <nouns.package> §)").match(after):
        later = [other for other in mention.sentence.mentions if other.at > mention.at]
        return not any(_is_own(own, code) or code.folder(own.term.value) for own in later[:1])
    near = " ".join([*before.split()[-3:], *after.split()[:4]])
    return bool(
        cue(r"(?<!per )<library>(?: \S+){0,2} $").search(before)
        or cue(r"(?: \w+)? (?:is|comes|from|of|in|из|это)(?: \w+){0,2} <library>").match(after)
        or (cue("<supplied>").search(near) and _names_a_product(mention.sentence, mention.at, code))
    )


def _is_set_in_a_tool(mention: Mention) -> bool:
    """As in "in nginx, §". But "the Celery task §" and "in Postgres, §" are the repository's."""
    if noun_of(mention) in ("function", "type", "table", "column") or _is_run(mention):
        return False
    words = mention.sentence.words
    neighbours = (
        re.match(r"\W*(?:in|on|for|with|under|behind|в|во|на|для|за|у) (?:самом )?(\w+)", words),
        re.search(r"(\w+)(?:-\w+)? $", before_list(mention)),
        re.match(r"(?: \w+)? (?:in|в) (\w+)", clause_after(mention)),
    )
    tools = {found[1] for found in neighbours if found} & known("tools")
    return bool(tools - known("stores") or (tools and advises(words)))


def _is_run(mention: Mention) -> bool:
    return bool(cue(r"<running> (?:the |<nouns.function> )?$").search(mention.before[-30:]))


def _telling_signs(said: Statement, code: Codebase) -> list[str]:
    """The signs that the subject is a library's, or none if they are too few to tell."""
    signs = list(_signs(said.subject, code))
    # A description of the repository names its frameworks as well.
    if _ADVICE not in signs and _SEQUEL not in signs:
        return []
    # Plain advice may say which of the repository's files a library's name goes in.
    is_advised = said.tie == "inside" and {_BESIDE, _ADVICE}.issubset(signs)
    if _is_held(said, code) and not is_advised:
        return []
    if said.kind == "path" and re.search(r"/|^\.", said.text) and _BESIDE not in signs:
        return []
    # The repository's own settings are given as advice too, so advice shows nothing of a setting.
    is_setting = (
        "variable" in (said.kind, said.noun)
        or said.noun == "key"
        or re.match(r"\w+\.[\w.-]+=|\w+-[\w-]+(?:$|[=:])", said.text)
    )
    if is_setting and _BESIDE not in signs and not {_AFTER, _ADVICE}.issubset(signs):
        return []
    return signs if sum(map(_WEIGHTS.__getitem__, signs)) >= _ENOUGH else []


def footing_of(said: Statement, code: Codebase) -> Footing:
    """How firmly the answer gives the subject as the repository's."""
    subject, is_held = said.subject, _is_held(said, code)
    if is_present(subject) or (is_held and re.match(r" (?:from|из) §", subject.after)):
        return "granted"
    # A list of the repository's own names vouches for each of its items.
    fellows = listed_with(subject)
    if said.kind == "variable" and any(code.in_code(other.term.value) for other in fellows):
        return "granted"
    is_told = not advises(subject.before) and not proposes(subject.sentence, subject.at)
    if is_told and any(_is_defined(other, code) for other in fellows):
        return "granted"
    # A class is not enough: advice often says which one a thing would go in.
    is_in_a_file = is_held and said.holder and said.holder.term.form == "path"
    is_a_key = said.kind in ("symbol", "column") and "-" in subject.term.value
    if said.kind in ("command", "variable") or is_a_key:
        return "setting"
    return (
        "placed"
        if is_in_a_file or said.kind == "route" or _is_named_as_own(said, code)
        else "loose"
    )


def _is_held(said: Statement, code: Codebase) -> bool:
    return said.holder is not None and _is_own(said.holder, code)


def _is_named_as_own(said: Statement, code: Codebase) -> bool:
    """Whether it starts with a folder, a class, a prefix or the title of the repository."""
    term = said.subject.term
    if term.form == "path":
        return "/" in term.value and bool(code.folder(term.value.partition("/")[0]))
    if code.in_code(term.value):
        return True
    first = "".join(split_identifier(term.value)[:1])
    if first.lower() in _title(code):
        return True
    if said.kind == "variable":
        first = term.value.partition("_")[0]
        return first.lower() not in known("common_prefixes") and code.starts_variables(first)
    owners = term.value.split(".")[:-1]
    if len(owners) > 1 and code.folder("/".join(owners)):
        return True
    return any(code.types(owner[:1].upper() + owner[1:]) for owner in owners)


def _is_nearly_own(name: str, code: Codebase) -> bool:
    """A library's name is seldom a few letters, or its last word, off one of the repository's."""
    from rapidfuzz import fuzz

    near = code.near_name(name)
    if near is None:
        return False
    opening = split_identifier(name)[:-1]
    is_kin = len(opening) > 1 and opening == split_identifier(near.name)[:-1]
    return is_kin or fuzz.ratio(letters(name), letters(near.name)) >= _MIN_LIKENESS


def _signs(mention: Mention, code: Codebase) -> Iterator[str]:
    sentence, earlier = mention.sentence, mention.sentence.lead or mention.sentence.previous
    # A semicolon or ", and" starts what might have been another sentence.
    breaks = [found.start() for found in _BREAK.finditer(sentence.words)]
    start = max((at for at in breaks if at < mention.at), default=0)
    stop = min((at for at in breaks if at > mention.at), default=len(sentence.words))
    is_apart = not any(start <= m.at < stop and _is_own(m, code) for m in sentence.mentions)
    if is_apart:
        yield _APART
    if _names_a_product(sentence, mention.at, code):
        yield _BESIDE
    elif is_apart and earlier and _names_a_product(earlier, len(earlier.words), code):
        yield _AFTER
    if advises(sentence.words[:stop]):
        yield _ADVICE
    elif is_apart and earlier and (advises(earlier.words) or cue("<lack>").search(earlier.words)):
        yield _SEQUEL
    if not all(_has_word(code, word) for word in split_identifier(mention.term.value)):
        yield _ALIEN
    if _is_run(mention):
        yield _RUN


def _is_own(mention: Mention, code: Codebase) -> bool:
    term = mention.term
    if term.form == "path":
        return bool(code.files_at(term.value) or code.folder(term.value))
    return _is_defined(mention, code)


def _is_defined(mention: Mention, code: Codebase) -> bool:
    return mention.term.form == "name" and bool(code.definitions(mention.term.last_name))


def _names_a_product(sentence: Sentence, stop: int, code: Codebase) -> bool:
    mentions = (mention for mention in sentence.mentions if mention.at < stop)
    words = _LATIN_WORD.finditer(sentence.written, 0, stop)
    return any(_is_a_package(mention, code) for mention in mentions) or any(
        _is_a_product(found[0], found.start(), sentence, code) or _is_a_plugin(found[0], code)
        for found in words
    )


def _is_a_package(mention: Mention, code: Codebase) -> bool:
    root = mention.term.value.partition(".")[0]
    is_known = root in known("tools") and root not in known("also_words")
    return (is_known or noun_of(mention) in ("library", "package")) and not _is_own(mention, code)


def _is_a_plugin(word: str, code: Codebase) -> bool:
    """One that bears its framework's name, such as flask-caching."""
    pieces = word.lower().split("-")
    return len(pieces) > 1 and not known("tools").isdisjoint(pieces) and not code.in_text(word)


def _is_a_product(word: str, at: int, sentence: Sentence, code: Codebase) -> bool:
    """A known one, or a word that is written as a name and is not the repository's."""
    lowered = word.lower()
    if lowered in _title(code) or code.types(word):
        return False
    is_first = not re.search(r"[\w§][ ,(]+$", sentence.written[:at])
    # English has capitals at the start of a sentence, and elsewhere only for names.
    stands_out = bool(_RUSSIAN.search(sentence.words)) or (
        (at == 0 and sentence.previous is not None) if word.islower() else not is_first
    )
    if lowered in known("tools") or lowered in known("products"):
        return stands_out or lowered not in known("also_words")
    if not stands_out or word.isupper() or code.definitions(word):
        return False
    return lowered in code.libraries or not _has_word(code, word)


@remembered
def _title(code: Codebase) -> frozenset[str]:
    """The words by which the repository calls itself."""
    readmes = (file for file in code.named("README.md") if "/" not in code.path(file))
    headings = (re.search(r"(?m)^# (.*)", code.text(file)) for file in readmes)
    words = (word for found in headings if found for word in re.findall(r"\w+", found[1].lower()))
    return frozenset(words) - known("tools") - known("products")


@remembered
def _has_word(code: Codebase, word: str) -> bool:
    files = code.files_with(word)
    return len(word) < 3 or any(code.role(file) not in PROSE_ROLES for file in files)
