"""Coverage and attestation: do the best passages have the subject, and are they about it?

Common words meet by chance in some passage of any large repository. What the repository really
does also shows in what things are called, in more than one place, and in words that keep company.
"""

from collections.abc import Sequence, Set
from functools import lru_cache, partial
from itertools import combinations

from opora.layers.search.index import SearchIndex
from opora.queries.contracts.evidence import Attestation
from opora.queries.retrieval.lookup.titles import title_terms
from opora.queries.retrieval.rank.concepts import Concept
from opora.queries.retrieval.rank.coverage import (
    EVERYDAY_SHARE,
    SHORT_QUESTION_TERMS,
    Coverage,
    Scale,
    credit_in,
    credits_at,
    to_cover,
    uncovered_words,
    unknown_words,
)
from opora.queries.retrieval.rank.signs import LEADING

# What only a test's data or a changelog speaks of may not be in the product at all.
DOUBTED_ROLES = {"test": 0.75, "changelog": 0.6, "generated": 0.5}
# Added to the meetings of two words, both those seen and those expected: one or two prove little.
_PRIOR_MEETINGS = 1
# A smaller repository has fewer accidents and says things once, so one passage proves more.
_MANY_PASSAGES = 1_000
# A word alone has no company to keep, which speaks neither for it nor against it.
_ALONE = 0.5
_MAX_ASSOCIATED = 5
# Two words that each have a tie this close already are not worth comparing.
_CLOSE_TIE = 0.8
# Of a common word's passages, an even sample of this many tells as much as all.
_SAMPLED_PASSAGES = 400
# A Russian word has several translations, and so several chances of an accident.
_TRANSLATED = 0.5
# So many matched words make a subject half specific.
_WORDS_FOR_HALF = 2


class Attester:
    def __init__(self, index: SearchIndex) -> None:
        self._index = index
        self._file_of = index.passages.reader("file")
        self._passage_count = len(index.passages.column("file"))
        self._size = min(self._passage_count / _MANY_PASSAGES, 1)
        self._tie = lru_cache(1 << 14)(self._measure_tie)
        self._path_terms = lru_cache(1 << 13)(title_terms)
        self._title = lru_cache(1 << 14)(self._title_terms)

    def judge(
        self, concepts: Sequence[Concept], passages: list[int], doubted: Set[str]
    ) -> Coverage:
        """`doubted` are the roles of files that the question did not ask for."""
        wanted = to_cover(concepts)
        if not passages:
            return Coverage(0, uncovered_words(wanted, [0] * len(wanted)))
        files = list(map(self._file_of, passages))
        roles = [self._index.file(file).role for file in files]
        scale, every = Scale(wanted), [credits_at(concept, passages, files) for concept in wanted]
        by_passage = [[own[at] for own in every] for at in range(len(passages))]
        shares = [
            scale.share(own) * (DOUBTED_ROLES[role] if role in doubted else 1)
            for own, role in zip(by_passage, roles, strict=True)
        ]
        best = max(shares[:LEADING])
        credits = by_passage[shares.index(best)]

        def attest() -> Attestation:
            in_titles = list(map(partial(self._in_title, wanted), passages[:LEADING], by_passage))
            return Attestation(
                titles=sum(map(scale.share, in_titles)) / len(in_titles),
                agreement=self._agreement(shares),
                association=self._association(wanted, credits),
                specificity=_specificity(wanted, credits),
            )

        return Coverage(best, uncovered_words(wanted, credits), unknown_words(wanted), attest)

    def _agreement(self, shares: list[float]) -> float:
        """The mean of the two best. An only passage has nothing to disagree with."""
        best, second, *_ = *sorted(shares, reverse=True), shares[0]
        return (best + self._size * second) / (1 + self._size)

    def _in_title(self, concepts: list[Concept], passage: int, in_text: list[float]) -> list[float]:
        has = self._title(passage).issuperset
        pairs = zip(concepts, in_text, strict=True)
        return [credit if c.is_name else any(map(has, c.forms)) for c, credit in pairs]

    def _title_terms(self, passage: int) -> frozenset[str]:
        """Of its path and headings, and of its definition's name and summary."""
        record = self._index.passage(passage)
        symbol = self._index.symbol(record.symbol) if record.symbol >= 0 else None
        names = (symbol.qualified_name, symbol.summary) if symbol else ()
        of_path = self._path_terms(self._index.file(record.file).path)
        return of_path | title_terms(record.headings, *names)

    def _association(self, concepts: list[Concept], credits: list[float]) -> float:
        """The mean, over the distinctive words, of each one's closest tie to another word."""
        # A long question's rarest words are often its own, so those that the passage has lead.
        present = [pair for pair in zip(concepts, credits, strict=True) if not pair[0].is_absent]
        present.sort(key=lambda pair: (not pair[0].distinctive, -pair[0].rarity * pair[1]))
        words = [concept for concept, _ in present[:_MAX_ASSOCIATED]]
        if len(words) < 2:
            return _ALONE
        # Everyday words can speak for a lone distinctive one, but not against it.
        ties = [0.0 if words[1].distinctive else _ALONE] * len(words)
        for (a, first), (b, second) in combinations(enumerate(words), 2):
            is_judged = first.distinctive or not words[0].distinctive
            if is_judged and min(ties[a], ties[b]) < _CLOSE_TIE:
                tie = self._tie(first, second)
                ties[a], ties[b] = max(ties[a], tie), max(ties[b], tie)
        judged = sum([word.distinctive for word in words]) or len(words)
        return sum(ties[:judged]) / judged

    def _measure_tie(self, first: Concept, second: Concept) -> float:
        """The share of two words' meetings in a passage that chance does not explain."""
        rare, common = (first, second) if first.rarity >= second.rarity else (second, first)
        step = 1 + len(rare.passages.owners) // _SAMPLED_PASSAGES
        owners, credits = rare.passages.owners[::step], rare.passages.credits[::step]
        seen = step * float((credits * credit_in(common.passages, owners)).sum())
        expected = rare.spread * common.spread / self._passage_count
        prior = _PRIOR_MEETINGS * self._size
        return 1 - (expected + prior) / (seen + prior)


def _specificity(concepts: list[Concept], credits: list[float]) -> float:
    """Grows towards 1 with the number of words matched."""
    words = sum(
        credit * (EVERYDAY_SHARE if not c.distinctive else 1 if c.word.isascii() else _TRANSLATED)
        for c, credit in zip(concepts, credits, strict=True)
    )
    # A long question has more words to pick from, and so needs more of them.
    spare = max(len(concepts) - SHORT_QUESTION_TERMS, 0)
    return words / (words + _WORDS_FOR_HALF + spare / 2)
