"""GENERAL_QA: the passages of code and documents that best cover the question's terms."""

from collections.abc import Sequence

from opora.layers.core.words import WORD, whole_terms
from opora.queries.contracts.evidence import TargetStatus
from opora.queries.retrieval.cite.facts import answer_from_facts
from opora.queries.retrieval.cite.passages import cite_ranking, rank_passages
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.coverage import Coverage
from opora.queries.retrieval.rank.ranking import Corpus, Field
from opora.queries.retrieval.resolve.namesakes import choose_symbol
from opora.queries.retrieval.resolve.places import find_places
from opora.queries.retrieval.resolve.subjects import Subject, find_names_in_prose
from opora.queries.retrieval.search import Search

# So many namesakes are a common word rather than a pointer to one place.
_MAX_POINTED_AT = 5
POINTER_WEIGHT = 0.7
PHRASE_WEIGHT = 2
_WORDS_IN_A_MESSAGE = 3
_CORPORA: dict[str, Corpus] = {"demote": "all", "exclude": "no_tests", "prefer": "with_tests"}


def general_qa(search: Search) -> None:
    find_places(search)
    if search.asked.fact_kinds and answer_from_facts(search):
        return
    search_in_words(search, find_names_in_prose(search))


def search_in_words(search: Search, subjects: list[Subject]) -> None:
    pointers = [_definitions(search, subject) for subject in subjects if subject.exists]
    pointers += _classes_in_prose(search) + phrase_concepts(search) + _frames(search)
    field = Field(_CORPORA[search.asked.tests], search.reads("C0"), search.reads("D0"))
    cite_ranking(search, rank_passages(search, field, pointers))
    search.is_ranked = True
    if search.asked.is_report:
        # What a report names beside the repository's own things is the reporter's.
        search.targets = [target for target in search.targets if target.status == "found"]
    elif any(t.kind == "phrase" and t.status == "found" and t.essential for t in search.targets):
        search.rest_on_lookup(Coverage(1))


def _frames(search: Search) -> list[Concept]:
    """The functions of a pasted traceback that are this repository's."""
    concepts, index = [], search.index
    for frame in search.asked.frames:
        files = search.repository.paths.find(frame.path).files
        named = search.repository.names.find(frame.function) if files and frame.function else ()
        if symbols := [symbol for symbol in named if index.symbol(symbol).file in files]:
            concepts.append(_pointer_to(search, symbols[:_MAX_POINTED_AT]))
    return concepts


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
        if mentions or not _is_translated(search, phrase):
            status: TargetStatus = "found" if mentions else "absent"
            search.record_target(phrase, "phrase", status, essential=is_message)
        concepts.append(
            search.repository.lexicon.pointer([m.passage for m in mentions], PHRASE_WEIGHT)
        )
    return concepts


def _is_translated(search: Search, phrase: str) -> bool:
    """«Запомнить меня» quotes a button that the code calls "Remember me", so it is not missing."""
    words = WORD.findall(phrase)
    concepts = map(search.repository.lexicon.concept, words)
    return not any(word.isascii() for word in words) and any(c.exact_passages for c in concepts)
