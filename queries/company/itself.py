"""Questions that speak of the very repository that they are put to."""

import re
from dataclasses import replace
from functools import cache
from itertools import groupby

from opora.data import read_toml
from opora.layers.core.words import fold
from opora.queries.answers.markdown import cite, code, quote
from opora.queries.company.case import Case, Subject
from opora.queries.company.decisions import failed, passed
from opora.queries.company.member import Member
from opora.queries.company.names import (
    ABOUT_A_PLACE,
    Naming,
    is_place_noun,
    plain_name,
    stands_alone,
)
from opora.queries.company.wording import blocks
from opora.queries.contracts.evidence import Evidence
from opora.queries.contracts.outcome import Finding
from opora.queries.retrieval.question.variants import dictionaries

# How far into a README its introduction may be, past the logo, the badges and the contents.
MAX_OPENING_LINES = 80
MIN_INTRODUCTION_WORDS = 6
MAX_ASKING_CHARS = 80

_WORD = re.compile(r"\w+")
_README = re.compile(r"(?i)readme(\.\w+)?")
_NO_PROSE = re.compile(r"\s*(?:$|#|[-*+] |\d+\. |[|:=~`]|\.\. |---|\[.*\]:)")
_MARKUP = re.compile(
    r"(?m)<[^>]*>|&\w+;|!\[[^]]*\](?:\([^)]*\)|\[[^]]*\])?|\]\([^)]*\)|\]\[[^]]*\]|[][*]|^[\s>#]+"
)


def without_own_name(case: Case) -> Case:
    """Read "which routes does bookshop have?" as "which routes do we have?".

    As a word to search for, a project's name leads to its README and its settings, whatever was
    asked. It stays where it may be the subject: a word of the language ("orders"), the name of a
    class (`Flask`), or all that the question names.
    """
    request = case.request
    found = _own_name_in(request.question, case.member.repo)
    if not found or request.route.sub_intent in ABOUT_A_PLACE:
        return case
    name, (_, thesaurus) = found["name"], dictionaries()
    if not found["preposition"] and (
        thesaurus.senses(fold(name)) or _is_defined(case.member, name)
    ):
        return case
    route = case.repositories.names.without(Naming(name, (), True), request.route)
    if not stands_alone(route):
        return case
    question = request.question[: found.start()] + request.question[found.end() :]
    return replace(case, request=request.model_copy(update={"question": question, "route": route}))


def asks_what_it_is(case: Case) -> bool:
    """As in "what is bookshop?" and "о чём этот проект?"."""
    route, member = case.request.route, case.member
    if route.sub_intent not in ("GENERAL_QA", "EXPLAIN", "FIND_DOCS"):
        return False
    question = case.request.question
    if len(question) > MAX_ASKING_CHARS:
        return False
    if (found := _own_name_in(question, member.repo)) and not found["preposition"]:
        if _is_defined(member, found["name"]):
            return False
        question = question.replace(found["name"], "")
    elif not _cue("the_whole").search(fold(question)):
        return False
    words = _WORD.findall(fold(question))
    return all(word in _words("what_is_it") or is_place_noun(word) for word in words)


def asks_to_describe(question: str) -> bool:
    """As "what is billing?" does, and "what about billing?" does not."""
    return not _words("describe").isdisjoint(_WORD.findall(fold(question)))


def introduce(case: Case) -> Finding:
    """Say what the repository is, in the words of its README."""
    whole, name = Subject(case.member.repo, ("",)), code(case.member.repo)
    if not (items := _introduction(case.member)):
        gate = failed("readme_found", "insufficient", "docs_not_found", "no README introduces it")
        return case.finding(whole, gate, case.say("no_introduction", name=name))
    heading = case.say("introduction", name=name, where=cite(items[0]))
    text, gate = _plain(items[0].text), passed("readme_found")
    if not _cue("a_description").search(text.partition(". ")[0]):
        gate = failed("readme_found", "partial", "unlikely_to_answer", "it opens with other things")
    return case.finding(whole, gate, blocks(heading, quote(text)), items)


def _introduction(member: Member) -> list[Evidence]:
    index = member.index
    for path in sorted(filter(_README.fullmatch, member.paths)):
        file = member.paths.index(path)
        opening = index.text(file, 1, min(index.file(file).line_count, MAX_OPENING_LINES))
        if lines := first_prose(opening):
            return member.cite("D0", "doc", path, *lines, title=index.file(file).title)
    return []


def first_prose(readme: str) -> tuple[int, int] | None:
    """The first and the last line of the first paragraph that is sentences, and no notice."""
    outside_fences = re.sub(r"(?ms)^```.*?^```", lambda block: "\n" * block[0].count("\n"), readme)
    lines = enumerate(outside_fences.split("\n"), 1)
    for is_prose, run in groupby(lines, lambda line: not _NO_PROSE.match(line[1])):
        numbers, paragraph = zip(*run, strict=True)
        text = _plain("\n".join(paragraph)) if is_prose else ""
        if len(text.split()) >= MIN_INTRODUCTION_WORDS and not _cue("a_notice").search(text):
            return numbers[0], numbers[-1]
    return None


def _plain(markdown: str) -> str:
    return " ".join(_MARKUP.sub("", markdown).split())


def _is_defined(member: Member, name: str) -> bool:
    symbols = map(member.index.symbol, member.definitions(name))
    return any(symbol.kind in ("class", "struct", "function") for symbol in symbols)


def _own_name_in(question: str, repo: str) -> re.Match[str] | None:
    # Few questions have the name at all, and the bare one is much quicker to look for.
    return _spellings(repo).search(question) and _own_name(repo).search(question)


@cache
def _spellings(repo: str) -> re.Pattern[str]:
    pieces = re.split("[-_]", plain_name(repo) or repo)
    return re.compile("[-_ ]?".join(map(re.escape, pieces)), re.IGNORECASE)


@cache
def _own_name(repo: str) -> re.Pattern[str]:
    """The name as a word, and not as a part of a path, a dotted name or quoted code."""
    name = _spellings(repo).pattern
    prepositions = "|".join(read_toml("answers/company/names")["prepositions"].split())
    return re.compile(
        rf"(?i)(?P<preposition>\b(?:{prepositions}) )?(?<![\w`\"./-])(?P<name>{name})"
        r"(?:['’]s)?(?![\w`\"(/-]|\.\w)"
    )


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(fold(read_toml("answers/company/names")[name]).split())


@cache
def _cue(name: str) -> re.Pattern[str]:
    return re.compile(read_toml("answers/company/names")[name], re.IGNORECASE | re.VERBOSE)
