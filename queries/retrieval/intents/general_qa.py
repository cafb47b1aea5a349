"""GENERAL_QA: the passages of code and documents that best cover the question's terms."""

from collections.abc import Sequence

import numpy as np

from opora.queries.retrieval.concepts import Concept, Weighted
from opora.queries.retrieval.facts import answer_from_facts
from opora.queries.retrieval.namesakes import choose_symbol
from opora.queries.retrieval.passages import cite_ranking, rank_passages
from opora.queries.retrieval.search import Search
from opora.queries.retrieval.subjects import Subject, find_name, find_places, record_target

# So many namesakes are a common word rather than a pointer to one place.
_MAX_POINTED_AT = 5
POINTER_WEIGHT = 0.7
_WORDS_IN_A_MESSAGE = 3


def general_qa(search: Search) -> None:
    find_places(search)
    if search.asked.fact_kinds and answer_from_facts(search):
        return
    names = search.asked.symbols
    search_in_words(search, [find_name(search, name, essential=name == names[0]) for name in names])


def search_in_words(search: Search, subjects: list[Subject]) -> None:
    extra = [_definitions(search, subject) for subject in subjects if subject.exists]
    extra += _classes_in_prose(search) + phrase_concepts(search)
    code, documents = search.reads("C0"), search.reads("D0")
    ranking = rank_passages(search, search.asked.tests, code=code, documents=documents, extra=extra)
    cite_ranking(search, ranking)
    if any(t.kind == "phrase" and t.status == "found" and t.essential for t in search.targets):
        search.coverage, search.uncovered = 1, ()


def _definitions(search: Search, subject: Subject) -> Concept:
    """A name counts once more in the passage that defines it."""
    chosen = subject.symbols if len(subject.symbols) <= _MAX_POINTED_AT else ()
    return _pointer_to(search, subject.asked, chosen)


def _classes_in_prose(search: Search) -> list[Concept]:
    """ "The Migration class" is no code, but its capital letter says that it is a name."""
    concepts = []
    for word in search.asked.possible_symbols:
        names = search.repository.names
        namesakes = names.find(word) if word.istitle() and not names.is_package(word) else ()
        if classes := tuple(s for s in namesakes if search.index.symbol(s).name == word):
            chosen = choose_symbol(search, classes).chosen[:_MAX_POINTED_AT]
            concepts.append(_pointer_to(search, word, chosen))
    return concepts


def _pointer_to(search: Search, word: str, symbols: Sequence[int]) -> Concept:
    passages = [p for symbol in symbols for p in search.index.passages_of(symbol).tolist()]
    return pointer(search, word, passages, POINTER_WEIGHT)


def phrase_concepts(search: Search) -> list[Concept]:
    """Quoted text counts most where it stands word for word."""
    concepts = []
    for phrase in search.asked.phrases:
        mentions = search.repository.mentions.find(phrase, search.scope)
        # A message found word for word is the subject itself. One that is not may have had
        # values filled in, so its words still get their chance.
        is_message = bool(mentions) and len(phrase.split()) >= _WORDS_IN_A_MESSAGE
        record_target(
            search, phrase, "phrase", "found" if mentions else "absent", essential=is_message
        )
        concepts.append(pointer(search, phrase, [m.passage for m in mentions], weight=2))
    return concepts


def pointer(search: Search, word: str, passages: list[int], weight: float = 1) -> Concept:
    """A concept that only these passages have. It helps to rank, and need not be covered."""
    owners = np.unique(np.array(passages, np.int32))
    files = np.unique(search.index.passages.column("file")[owners])
    rarity = search.repository.lexicon.highest_rarity - np.log1p(len(owners))
    return Concept(
        word,
        (),
        Weighted(owners, np.full(len(owners), rarity, np.float32)),
        Weighted(files, np.full(len(files), rarity, np.float32)),
        rarity,
        weight,
        distinctive=False,
    )
