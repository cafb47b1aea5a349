"""A question as the ranker sees it: weighted concepts, and the kind of answer wanted."""

from collections.abc import Collection, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from opora.queries.contracts.routing import Term
from opora.queries.retrieval.models import Models
from opora.queries.retrieval.question.keywords import Keyword, find_keywords
from opora.queries.retrieval.question.wording import expectation_of
from opora.queries.retrieval.rank.concepts import Concept, Lexicon
from opora.queries.weights import chance

MAX_KEYWORDS = 40
# The chance, of being in the answer, at which a keyword weighs 1.
USUAL_CHANCE = 0.4
# Beside the terms that a model wrote with the whole question in mind.
OWN_WORDS_SHARE = 0.5
# One text is searched for several times: by each role for an idea, and in each repository.
_TEXTS_AT_HAND = 512

_keywords_in = lru_cache(_TEXTS_AT_HAND)(find_keywords)


class Query(NamedTuple):
    keywords: list[Keyword]
    concepts: list[Concept]
    needs: list[float]  # how much the answer is expected to have each keyword
    kinds: list[float]


class QueryReader:
    def __init__(self, lexicon: Lexicon, models: Models) -> None:
        self._lexicon, self._models = lexicon, models
        expect = partial(expectation_of, kinds=models.kinds, answerable=models.answerable)
        self.expectation = lru_cache(_TEXTS_AT_HAND)(expect)

    def read(
        self,
        text: str,
        terms: Sequence[Term],
        left_out: Collection[str] = (),
        model_terms: Sequence[str] = (),
    ) -> Query:
        """`terms` are the router's: they bring a user's glossary, and a conversation's subject."""
        keywords = [k for k in keywords_of(text, terms) if k.word.lower() not in left_out]
        needs = {keyword.word: self._need(keyword) for keyword in keywords}
        if model_terms:
            needs = {word: need * OWN_WORDS_SHARE for word, need in needs.items()}
            for keyword in (k for term in model_terms for k in find_keywords(term)):
                keywords += [] if keyword.word in needs else [keyword]
                needs[keyword.word] = needs.get(keyword.word, 0) / 2 + self._need(keyword)
        if len(keywords) > MAX_KEYWORDS:
            keywords = sorted(keywords, key=lambda keyword: -needs[keyword.word])[:MAX_KEYWORDS]
        given = {term.word: term.alternatives for term in terms}
        return Query(
            keywords,
            [self._lexicon.concept(k.word, given.get(k.word, ())) for k in keywords],
            [needs[keyword.word] for keyword in keywords],
            self.expectation(text).kinds,
        )

    def _need(self, keyword: Keyword) -> float:
        return chance(self._models.keywords.score(keyword.marks)) / USUAL_CHANCE


def keywords_of(text: str, terms: Sequence[Term]) -> list[Keyword]:
    keywords, lowered = [*_keywords_in(text)], text.lower()
    said = {keyword.word for keyword in keywords}
    for term in terms:
        # From an earlier turn, or a phrase that only the user's glossary lists.
        if term.word not in said and (" " in term.word or term.word.lower() not in lowered):
            for keyword in _keywords_in(term.word)[:1]:
                marks = keyword.marks | {"everyday": not term.distinctive}
                keywords.append(Keyword(term.word, -MAX_KEYWORDS, marks, keyword.uses))
    return keywords
