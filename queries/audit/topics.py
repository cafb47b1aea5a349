"""Groups the questions that ask the same thing in other words, or in the other language."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from opora.layers.core.words import piece_terms, stem, whole_terms
from opora.queries.contracts.outcome import Outcome
from opora.queries.contracts.routing import Term

# The cosine of two questions' terms, each weighted by its rarity, at which they are one topic;
# and that which is enough if the same definition or section answers both.
SAME_TOPIC = 0.6
SAME_TOPIC_AND_PLACE = 0.25
# In a small log, "work" is as rare as "refund".
EVERYDAY_WEIGHT = 0.2
# A question is compared with so many topics for each of its rarest terms.
_MAX_RIVALS = 8
_MAX_LEADS = 3
_MAX_TITLE_CHARS = 200


class Subject(NamedTuple):
    question: str
    terms: Sequence[str]  # stems, in English where the glossary has the word
    everyday: Sequence[str]  # those of them that are more phrasing than subject
    anchor: str | None  # the place that answers it, or else a word that the repository lacks


def subject_of(outcome: Outcome) -> Subject:
    finding, route = outcome.finding, outcome.route
    has_answer = finding and finding.gate.verdict != "insufficient" and finding.retrieval.evidence
    top = finding.retrieval.evidence[0] if finding and has_answer else None
    cited = frozenset(piece_terms(f"{top.path} {top.title}")) if top else frozenset()
    asked = route.constraints
    stems = [stem for term in asked.terms for stem in _stems(term, cited)]
    plain = (term for term in asked.terms if not term.distinctive)
    everyday = [stem for term in plain for stem in _stems(term, cited)]
    names = (*asked.symbols, *route.path_scope, asked.url or "")
    # A router of the user's own may give only hints.
    for name in names if stems or any(names) else route.keyword_hints:
        stems += piece_terms(name)
    anchor = min(finding.retrieval.unknown_terms, default=None) if finding else None
    if top:
        anchor = f"{top.repo}:{top.path}:{top.symbol_id or top.title or top.start_line}"
    return Subject(outcome.asked.text, sorted(set(stems)), everyday, anchor)


def _stems(term: Term, cited: frozenset[str]) -> Sequence[str]:
    """A word is taken for the synonym or translation that the evidence uses, if it uses one."""
    translations = term.alternatives or term.spellings
    is_translated = translations and not term.word.isascii()
    forms = list(map(_pieces, translations if is_translated else (term.word, *translations)))
    return next(filter(cited.issuperset, forms), forms[0])


@lru_cache(maxsize=1 << 15)
def _pieces(words: str) -> Sequence[str]:
    return piece_terms(words) or whole_terms(words) or [stem(words)]


def group_by_topic(subjects: Sequence[Subject]) -> list[str]:
    """Each one's topic, named by its first question: so give the most asked first."""
    counts = Counter(term for subject in subjects for term in subject.terms)
    weights = {term: math.log(1 + len(subjects) / count) ** 2 for term, count in counts.items()}
    for term in {term for subject in subjects for term in subject.everyday}:
        weights[term] *= EVERYDAY_WEIGHT
    topics = _Topics(weights)
    return [topics.of(subject) for subject in subjects]


class _Topic(NamedTuple):
    title: str
    terms: frozenset[str]
    length: float
    anchor: str | None


class _Topics:
    """A question joins the likest topic so far, or opens one. Topics cannot drift, or chain."""

    def __init__(self, weights: dict[str, float]) -> None:
        self._weight = weights.__getitem__
        self._by_term: defaultdict[str | None, list[_Topic]] = defaultdict(list)

    def of(self, subject: Subject) -> str:
        terms = frozenset(subject.terms)
        length = math.sqrt(sum(map(self._weight, subject.terms)))
        own = _Topic(subject.question[:_MAX_TITLE_CHARS], terms, length, subject.anchor)
        leads: list[str | None] = [
            *sorted(subject.terms, key=self._weight, reverse=True)[:_MAX_LEADS]
        ]
        leads += [subject.anchor] if subject.anchor and terms else []
        rivals = [topic for lead in leads for topic in self._by_term[lead]]
        best = max(rivals, key=lambda topic: self._margin(own, topic), default=None)
        if best and self._margin(own, best) >= 0:
            return best.title
        for lead in leads:
            if len(self._by_term[lead]) < _MAX_RIVALS:
                self._by_term[lead].append(own)
        return own.title

    def _margin(self, one: _Topic, other: _Topic) -> float:
        cosine = math.fsum(map(self._weight, one.terms & other.terms)) / (one.length * other.length)
        is_same_place = one.anchor and one.anchor == other.anchor
        return cosine - (SAME_TOPIC_AND_PLACE if is_same_place else SAME_TOPIC)
