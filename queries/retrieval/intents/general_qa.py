"""GENERAL_QA: the passages of code and documents that best cover the question's terms."""

from collections.abc import Sequence

from opora.layers.core.words import whole_terms
from opora.queries.retrieval.cite.facts import answer_from_facts
from opora.queries.retrieval.cite.passages import cite_ranking, rank_passages
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.coverage import Coverage
from opora.queries.retrieval.rank.priors import Field, audience_of, is_about_internals
from opora.queries.retrieval.resolve.namesakes import choose_symbol
from opora.queries.retrieval.resolve.places import find_places
from opora.queries.retrieval.resolve.subjects import Subject, find_name
from opora.queries.retrieval.search import Search

# So many namesakes are a common word rather than a pointer to one place.
_MAX_POINTED_AT = 5
POINTER_WEIGHT = 0.7
PHRASE_WEIGHT = 2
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
    audience = audience_of(search.question, search.asked.tests)
    internals = is_about_internals(search.question, audience)
    field = Field(audience, search.reads("C0"), search.reads("D0"), internals)
    cite_ranking(search, rank_passages(search, field, extra))
    if any(t.kind == "phrase" and t.status == "found" and t.essential for t in search.targets):
        search.coverage = Coverage(1)


def _definitions(search: Search, subject: Subject) -> Concept:
    """A name counts once more in the passage that defines it."""
    chosen = subject.symbols if len(subject.symbols) <= _MAX_POINTED_AT else ()
    return _pointer_to(search, chosen)


def _classes_in_prose(search: Search) -> list[Concept]:
    """ "The Migration class" is no code, but its capital letter says that it is a name."""
    concepts = []
    for word in search.asked.possible_symbols:
        names = search.repository.names
        namesakes = names.find(word) if word.istitle() and not names.is_package(word) else ()
        if classes := tuple(s for s in namesakes if search.index.symbol(s).name == word):
            chosen = choose_symbol(search, classes).chosen[:_MAX_POINTED_AT]
            concepts.append(_pointer_to(search, chosen))
    return concepts


def _pointer_to(search: Search, symbols: Sequence[int]) -> Concept:
    passages = [p for symbol in symbols for p in search.index.passages_of(symbol).tolist()]
    return search.repository.lexicon.pointer(passages, POINTER_WEIGHT)


def phrase_concepts(search: Search) -> list[Concept]:
    """Quoted text counts most where it stands word for word."""
    concepts = []
    # The index has no term for a lone digit or sign, so it cannot tell that one is absent.
    for phrase in filter(whole_terms, search.asked.phrases):
        mentions = search.repository.mentions.find(phrase, search.scope)
        # A message found word for word is the subject itself. One that is not may have had
        # values filled in, so its words still get their chance.
        is_message = bool(mentions) and len(phrase.split()) >= _WORDS_IN_A_MESSAGE
        search.record_target(
            phrase, "phrase", "found" if mentions else "absent", essential=is_message
        )
        concepts.append(
            search.repository.lexicon.pointer([m.passage for m in mentions], PHRASE_WEIGHT)
        )
    return concepts
