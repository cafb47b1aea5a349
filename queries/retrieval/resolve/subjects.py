"""Resolves the names that a question asks about, and records a target for each."""

from typing import NamedTuple

import numpy as np

from opora.queries.contracts.evidence import TargetStatus
from opora.queries.retrieval.lookup.graph import VALUE_KINDS
from opora.queries.retrieval.lookup.names import name_parts
from opora.queries.retrieval.rank.coverage import coverage_of
from opora.queries.retrieval.resolve.namesakes import choose_symbol
from opora.queries.retrieval.search import MAX_CANDIDATES, Search

# A plain word is taken for a name only if the question's other words belong with that symbol.
_MIN_CONTEXT_COVERAGE = 0.5


class Subject(NamedTuple):
    asked: str
    status: TargetStatus
    # The definition, or the candidates, or the suggestions.
    symbols: tuple[int, ...] = ()
    # Every definition by that name, chosen or not.
    namesakes: tuple[int, ...] = ()

    @property
    def exists(self) -> bool:
        return self.status in ("found", "ambiguous")


def find_subjects(search: Search) -> list[Subject]:
    """The names written as code, the one asked about first; else a plain word that is a name."""
    names = [name for name in search.asked.symbols if name != search.asked.flow_end]
    if names:
        return [find_name(search, name, essential=name == names[0]) for name in names]
    for word in search.asked.possible_symbols:
        if word != search.asked.flow_end and _is_meant_as_name(search, word):
            return [find_name(search, word)]
    return [
        find_name(search, word)
        for word in search.asked.possible_symbols[:1]
        if _must_be_a_name(search, word)
    ]


def find_names_in_prose(search: Search) -> list[Subject]:
    """The names written as code in a general question, where some only look like code."""
    names = search.asked.symbols
    subjects = [find_name(search, name, essential=name == names[0]) for name in names]
    brands = {subject.asked for subject in subjects if _is_a_brand(search, subject)}
    search.targets = [t for t in search.targets if t.kind != "symbol" or t.asked not in brands]
    return subjects


def _is_a_brand(search: Search, subject: Subject) -> bool:
    """ "PostgreSQL" looks like a class, and a repository that says "postgres" does not lack it."""
    name = subject.asked
    is_unknown = subject.status in ("absent", "misspelt") and name.isalnum() and name[0].isupper()
    return is_unknown and not search.repository.lexicon.concept(name).is_absent


def _must_be_a_name(search: Search, word: str) -> bool:
    """Whether a plain word that nothing defines is to be looked up as a name all the same.

    It must be the question's only subject; and be unknown here, or have its uses asked about.
    """
    distinctive = [concept for concept in search.concepts if concept.distinctive]
    if not word.isascii() or [concept.word.lower() for concept in distinctive] != [word.lower()]:
        return False
    is_unknown = not len(search.repository.occurrences.passages_with(word))
    return search.route.sub_intent == "FIND_USAGES" or (
        is_unknown and len(distinctive[0].forms) <= 2
    )


def _is_meant_as_name(search: Search, word: str) -> bool:
    namesakes = search.repository.names.find(word)
    if not namesakes:
        return False
    index, ranker = search.index, search.repository.ranker
    records = [index.symbol(s) for s in choose_symbol(search, namesakes).chosen[:MAX_CANDIDATES]]
    # Some test has a helper or a model named after almost any word.
    if (
        search.asked.tests != "prefer"
        and search.scope is None
        and word.islower()
        and index.file(records[0].file).role == "test"
    ):
        return False
    others = [c for c in search.concepts if c.distinctive and c.word.lower() != word.lower()]
    if search.asked.flow_end or not others:
        return True
    passages = [index.passage_at(record.file, record.line) for record in records]
    credits = ranker.credits(others, np.array([p for p in passages if p is not None], np.int32))
    return bool(coverage_of(others, credits).max(initial=0) >= _MIN_CONTEXT_COVERAGE)


def find_name(search: Search, name: str, *, essential: bool = True) -> Subject:
    search.reads("C1")
    subject, note = _look_up(search, name)
    titles = [search.index.symbol(s).qualified_name for s in subject.symbols[:MAX_CANDIDATES]]
    search.record_target(name, "symbol", subject.status, titles, note=note, essential=essential)
    return subject


def _look_up(search: Search, name: str) -> tuple[Subject, str]:
    repository = search.repository
    namesakes = repository.names.find(name) or _through_variable(search, name)
    in_other_case = namesakes if _differs_in_case(search, name, namesakes) else ()
    if in_other_case or _is_a_tests_copy(search, name, namesakes):
        namesakes = ()
    if namesakes and _is_elsewhere(search, name, namesakes):
        return Subject(name, "misspelt", namesakes[:MAX_CANDIDATES]), "not in the path given"
    if namesakes:
        chosen, note = choose_symbol(search, namesakes)
        return Subject(name, "found" if len(chosen) == 1 else "ambiguous", chosen, namesakes), note
    if repository.mentions.find(written_form(name), limit=1):
        return Subject(name, "mentioned"), ""
    suggestions = in_other_case[:MAX_CANDIDATES] or repository.names.suggest(name)
    return Subject(name, "misspelt" if suggestions else "absent", suggestions), ""


def _differs_in_case(search: Search, name: str, namesakes: tuple[int, ...]) -> bool:
    """SECRET_KEY is not secret_key. All in lower case is only haste, and 1C ignores case."""
    if not namesakes or name_parts(name)[-1].islower() or name not in search.asked.symbols:
        return False
    language = search.index.file(search.index.symbol(namesakes[0]).file).language
    return language != "bsl" and not search.repository.names.defines(name)


def _is_a_tests_copy(search: Search, name: str, namesakes: tuple[int, ...]) -> bool:
    """A test that sets a configuration key does not define it: the code that reads it does."""
    repository, graph = search.repository, search.repository.graph
    if (
        not namesakes
        or search.scope is not None
        or not all(
            graph.kind_of(s) in VALUE_KINDS and graph.role_of(s) == "test" for s in namesakes
        )
    ):
        return False
    return repository.mentions.is_declared(written_form(name), repository.files_with_role("source"))


def _is_elsewhere(search: Search, name: str, namesakes: tuple[int, ...]) -> bool:
    """ "Explain X in this file", where the file neither defines X nor has a word about it."""
    if search.scope is None or search.route.sub_intent != "EXPLAIN" or search.says_more:
        return False
    if search.scope[search.index.symbols.column("file")[list(namesakes)]].any():
        return False
    return not search.repository.mentions.find(name_parts(name)[-1], search.scope, limit=1)


def _through_variable(search: Search, name: str) -> tuple[int, ...]:
    """`app.route` names no owner, but the repository may write it so and resolve it there."""
    parts, index = name_parts(name), search.index
    if len(parts) < 2 or not (namesakes := search.repository.names.find(parts[-1])):
        return ()
    written = {(m.file, m.line) for m in search.repository.mentions.find(written_form(name))}
    files, lines = index.relations.column("file"), index.relations.column("line")

    def is_used_there(symbol: int) -> bool:
        rows = index.relations_to[symbol]
        return not written.isdisjoint(zip(files[rows].tolist(), lines[rows].tolist(), strict=True))

    return tuple(filter(is_used_there, namesakes)) if written else ()


def written_form(name: str) -> str:
    return name.partition("(")[0].lstrip("@") or name


def family_of(search: Search, subject: Subject) -> tuple[int, ...]:
    return search.repository.graph.family(subject.symbols[:MAX_CANDIDATES], subject.namesakes)


def cite_candidates(search: Search, subject: Subject) -> None:
    """Show what an ambiguous or misspelt name may mean."""
    if subject.status in ("ambiguous", "misspelt") and search.reads("C1"):
        why = "has this name" if subject.status == "ambiguous" else "has a similar name"
        search.count("C1", "candidate", len(subject.symbols))
        for symbol in subject.symbols[:MAX_CANDIDATES]:
            search.cite_symbol(symbol, "candidate", 0.5, why, lines=3)


def cite_definition(search: Search, subject: Subject, lines: int | None = None) -> None:
    if subject.status != "found":
        cite_candidates(search, subject)
    elif search.reads("C1"):
        search.count("C1", "definition", 1)
        search.cite_symbol(subject.symbols[0], "definition", 1, "the name asked about", lines)
