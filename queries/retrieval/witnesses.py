"""Judges the best passages for a subject in words: do they have it, and are they about it?

Common words meet by chance in some passage of any large repository. What the repository really
does also shows in what things are called, in more than one place, and in words that keep company.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from statistics import fmean

import numpy as np

from opora.layers.search.index import SearchIndex
from opora.layers.search.words import piece_terms, whole_terms
from opora.queries.contracts.evidence import Attestation
from opora.queries.retrieval.audiences import Audience
from opora.queries.retrieval.concepts import Concept, Matches
from opora.queries.retrieval.coverage import (
    EVERYDAY_SHARE,
    Coverage,
    coverage_of,
    to_cover,
    uncovered_words,
    unknown_words,
)
from opora.queries.retrieval.ranking import Ranking

# Only the passages that a reader sees first may vouch for the subject.
WITNESSES = 3
# What only a test's data or a changelog speaks of may not be in the product at all.
DOUBTED_ROLES = {"test": 0.75, "changelog": 0.6, "generated": 0.5}
_ROLE_ASKED_FOR: dict[Audience, str] = {"prefer": "test", "tests": "test", "history": "changelog"}
# Added to the meetings of two words, both those seen and those expected: one or two prove little.
_PRIOR_MEETINGS = 1
# A smaller repository has fewer accidents and says things once, so one passage proves more.
_MANY_PASSAGES = 1_000
# A word alone has no company to keep, which speaks neither for it nor against it.
_ALONE = 0.5
_MAX_ASSOCIATED = 5
# A Russian word has several translations, and so several chances of an accident.
_TRANSLATED = 0.5
_WORDS_FOR_HALF = 2


class Witnesses:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._passage_count = len(index.passages.column("file"))
        self._size = min(self._passage_count / _MANY_PASSAGES, 1)
        self._title = lru_cache(1 << 14)(self._title_terms)

    def judge(
        self, concepts: Sequence[Concept], ranking: Ranking, audience: Audience | None
    ) -> Coverage:
        """With no audience, the question chose the files itself, and none is doubted."""
        wanted = to_cover(concepts)
        if not ranking.hits:
            return Coverage(0, uncovered_words(wanted, [0] * len(wanted)))
        shares = [hit.coverage * self._trust(hit.passage, audience) for hit in ranking.hits]
        best = max(shares[:WITNESSES])
        credits = ranking.credits[:, shares.index(best)].tolist()

        def attest() -> Attestation:
            return Attestation(
                titles=self._in_titles(wanted, ranking),
                agreement=self._agreement(shares),
                association=self._association(wanted, credits),
                specificity=_specificity(wanted, credits),
            )

        return Coverage(best, uncovered_words(wanted, credits), unknown_words(wanted), attest)

    def _trust(self, passage: int, audience: Audience | None) -> float:
        role = self._index.file(self._index.passage(passage).file).role
        if audience is None or role == _ROLE_ASKED_FOR.get(audience):
            return 1
        return DOUBTED_ROLES.get(role, 1)

    def _agreement(self, shares: list[float]) -> float:
        leading = sorted(shares, reverse=True)[:2]
        return fmean(leading, (1, self._size)[: len(leading)])

    def _in_titles(self, concepts: list[Concept], ranking: Ranking) -> float:
        titles = [self._title(hit.passage) for hit in ranking.hits[:WITNESSES]]
        credits = [
            in_text[:WITNESSES] if c.is_name else [any(map(t.issuperset, c.forms)) for t in titles]
            for c, in_text in zip(concepts, ranking.credits, strict=True)
        ]
        return fmean(coverage_of(concepts, np.array(credits, np.float32)).tolist())

    def _title_terms(self, passage: int) -> frozenset[str]:
        """Of its path and headings, and of its definition's name and summary."""
        record = self._index.passage(passage)
        title = f"{self._index.file(record.file).path} {record.headings}"
        if record.symbol >= 0:
            symbol = self._index.symbol(record.symbol)
            title += f" {symbol.qualified_name} {symbol.summary}"
        return frozenset(piece_terms(title) + whole_terms(title))

    def _association(self, concepts: list[Concept], credits: list[float]) -> float:
        """The mean, over the distinctive words, of each one's closest tie to another word."""
        # A long question's rarest words are often its own, so those that the witness has lead.
        present = [pair for pair in zip(concepts, credits, strict=True) if not pair[0].is_absent]
        present.sort(key=lambda pair: (not pair[0].distinctive, -pair[0].rarity * pair[1]))
        words = [concept for concept, _ in present[:_MAX_ASSOCIATED]]
        if len(words) < 2:
            return _ALONE
        ties = [0.0 if words[1].distinctive else _ALONE] * len(words)
        for (a, first), (b, second) in combinations(enumerate(words), 2):
            if first.distinctive or not words[0].distinctive:
                tie = self._tie(first.passages, second.passages)
                ties[a], ties[b] = max(ties[a], tie), max(ties[b], tie)
        return fmean(ties[: sum(word.distinctive for word in words) or len(words)])

    def _tie(self, first: Matches, second: Matches) -> float:
        """The share of two words' meetings in a passage that chance does not explain."""
        at = second.owners.searchsorted(first.owners)
        meet = second.owners.take(at, mode="clip") == first.owners
        seen = first.credits[meet] @ second.credits[at[meet]]
        expected = first.credits.sum() * second.credits.sum() / self._passage_count
        prior = _PRIOR_MEETINGS * self._size
        return 1 - float(expected + prior) / float(seen + prior)


def _specificity(concepts: list[Concept], credits: list[float]) -> float:
    """Grows towards 1 with the number of words matched."""
    words = sum(
        credit * (EVERYDAY_SHARE if not c.distinctive else _TRANSLATED if c.is_translated else 1)
        for c, credit in zip(concepts, credits, strict=True)
    )
    return words / (words + _WORDS_FOR_HALF)
