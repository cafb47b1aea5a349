"""Turns the words of a question into postings: one list for a word and all its forms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.core.words import fold, split_identifier, whole_terms
from opora.layers.search.index import SearchIndex
from opora.layers.search.places import IN_CONTEXT, IN_FILE_NAME, IN_NAME, IN_SUMMARY
from opora.layers.search.store import Floats, Ints, run_starts
from opora.queries.contracts.routing import Term
from opora.queries.retrieval.lookup.occurrences import NOWHERE, Form, LineBits, Occurrences
from opora.queries.retrieval.question.variants import glosses_of
from opora.queries.retrieval.rank.forms import FormFinder, Trust
from opora.queries.weights import Weights

# A form that only keeps the word company, beside one that means the same and is as trusted.
RELATED_SHARE = 0.5
# A term vouches for a passage in full from this BM25F weight. One use in a long text falls short.
FULL_STRENGTH = 0.55
_ANY_STRENGTH = 0.01
# A weak form that is in so many passages tells nothing, and would be most of the work.
_MAX_WEAK_PASSAGES = 2_000
_WEAK_TRUST = 0.6
# A line counts as having the word if its form is nearly the passage's most trusted.
_NEARLY = 0.7

# The columns of `Concept.signs`. All but the first two hold the trust of the best form there.
SIGNS = ("other_forms", "exact", "present", "same_meaning", "in_name", "in_file_name", "in_context")
_PLACES = np.array([IN_NAME, IN_FILE_NAME, IN_CONTEXT | IN_SUMMARY], np.uint8)


class Matches(NamedTuple):
    owners: Ints  # passages or files, in order
    gains: Floats  # towards the rank of each
    credits: Floats  # towards its coverage, 0 to 1


_NO_MATCHES = Matches(NOWHERE.passages, NOWHERE.weights, NOWHERE.weights)
_NO_SIGNS = np.empty((0, len(SIGNS)), np.float16)


# Equal only to itself, so that what is worked out from it can be cached.
@dataclass(frozen=True, eq=False)
class Concept:
    word: str  # empty if it only helps to rank
    forms: tuple[Form, ...]  # that mean the same, the word's own first
    passages: Matches
    files: Matches
    rarity: float  # its inverse document frequency
    distinctive: bool = True
    # Written as code. It is no accident wherever it stands, however long the text around it.
    is_name: bool = False
    # For each of its passages.
    signs: NDArray[np.float16] = field(default_factory=_NO_SIGNS.view)
    lines: LineBits = field(default_factory=NOWHERE.lines.view)
    # Of the best form that the repository has; of the best that means the same.
    trust: float = 0
    same_trust: float = 0
    exact_passages: int = 0

    @property
    def is_absent(self) -> bool:
        return not self.same_trust

    @cached_property
    def spread(self) -> float:
        """How many passages have it, each counted by its credit."""
        return float(self.passages.credits.sum())


class Lexicon:
    def __init__(self, index: SearchIndex, occurrences: Occurrences, weights: Weights) -> None:
        self._occurrences = occurrences
        self.forms = FormFinder(index, occurrences, weights)
        self._files: Ints = index.passages.column("file")
        self.highest_rarity = _rarity(0, len(self._files))
        self._built = lru_cache(1 << 12)(self._build)
        self._everyday = lru_cache(1 << 12)(self._build_everyday)

    def concept(self, word: str, alternatives: tuple[str, ...] = ()) -> Concept:
        return self._built(word, _unless_bundled(word, alternatives))

    def concepts(self, terms: Sequence[Term]) -> list[Concept]:
        distinct: dict[Form, Concept] = {}
        for term in terms:
            build = self.concept if term.distinctive else self._everyday
            if (concept := build(term.word, term.alternatives)).forms:
                distinct.setdefault(concept.forms[0], concept)
        return list(distinct.values())

    def pointer(self, passages: Sequence[int], weight: float) -> Concept:
        """A concept that only these passages have. It helps to rank, and need not be covered."""
        owners = np.array(sorted(set(passages)), np.int32)
        rarity = _rarity(len(owners), len(self._files))
        ones = np.ones(len(owners), np.float32)
        gains = ones * np.float32(rarity * weight)
        files = np.array(sorted(set(self._files.take(owners).tolist())), np.int32)
        in_files = Matches(files, gains[: len(files)], ones[: len(files)])
        in_passages = Matches(owners, gains, ones)
        return Concept("", (), in_passages, in_files, rarity, False, same_trust=bool(passages))

    def _build_everyday(self, word: str, alternatives: tuple[str, ...]) -> Concept:
        return replace(self.concept(word, alternatives), distinctive=False)

    def _build(self, word: str, given: tuple[str, ...]) -> Concept:
        trusts = {
            form: trust._replace(share=trust.share * (1 if trust.means_the_same else RELATED_SHARE))
            for form, trust in self.forms.forms(word, given).items()
        }
        sizes = {form: len(self._occurrences.find(form).passages) for form in trusts}
        trusts = {
            form: trust
            for form, trust in trusts.items()
            if trust.share >= _WEAK_TRUST or sizes[form] <= _MAX_WEAK_PASSAGES
        }
        own = tuple(whole_terms(word))
        same = [form for form, trust in trusts.items() if trust.means_the_same]
        forms = tuple(dict.fromkeys([own, *same] if own else same))
        is_name = word.isupper() or (" " not in word and len(split_identifier(word)) > 1)
        if not trusts:
            return Concept(
                word, forms, _NO_MATCHES, _NO_MATCHES, self.highest_rarity, True, is_name
            )
        best = max(trust.share for trust in trusts.values())
        spread = sum(sizes[form] * (trust.share / best) ** 2 for form, trust in trusts.items())
        rarity = _rarity(min(spread, len(self._files)), len(self._files))
        # No form counts as much rarer than the word with all its forms, or an odd one takes over.
        worths = [
            trust.share * min(_rarity(sizes[form], len(self._files)), rarity + 1)
            for form, trust in trusts.items()
        ]
        # A name or a whole phrase counts in full from one use.
        merger = _Merger(trusts, worths, _ANY_STRENGTH if is_name or " " in word else FULL_STRENGTH)
        passages, signs, lines = merger.passages(self._occurrences)
        return Concept(
            word,
            forms,
            passages,
            merger.files(self._occurrences),
            rarity if same else self.highest_rarity,
            is_name=is_name,
            signs=signs,
            lines=lines,
            trust=best,
            same_trust=max((trusts[form].share for form in same), default=0),
            exact_passages=sum(sizes[form] for form, trust in trusts.items() if trust.is_exact),
        )


class _Merger:
    """Joins the postings of a word's forms. Each owner gets the best that a form does for it."""

    def __init__(
        self, trusts: dict[Form, Trust], worths: list[float], full_strength: float
    ) -> None:
        self._forms, self._full_strength = list(trusts), full_strength
        self._by_form = np.array([*zip(*trusts.values(), strict=True), worths], np.float32)

    def files(self, occurrences: Occurrences) -> Matches:
        joined = _Joined(list(map(occurrences.in_files, self._forms)), self._by_form)
        return self._matches(joined)

    def passages(self, occurrences: Occurrences) -> tuple[Matches, NDArray[np.float16], LineBits]:
        joined = _Joined(list(map(occurrences.find, self._forms)), self._by_form)
        (weights, places, lines), matches = joined.columns, self._matches(joined)
        trust, is_same, is_exact, worth = joined.of_form
        in_places = (places & _PLACES[:, None] > 0) * trust
        others = joined.by_owner(np.add, weights * worth) - matches.gains
        each = weights * is_exact, trust, trust * is_same, *in_places
        best = [joined.by_owner(np.maximum, values) for values in each]
        is_trusted = trust >= _NEARLY * best[1].take(joined.slots)
        signs = np.array([others, *best]).T.astype(np.float16, order="C")
        return matches, signs, joined.by_owner(np.bitwise_or, lines * is_trusted)

    def _matches(self, joined: "_Joined") -> Matches:
        weights, (trust, is_same, _, worth) = joined.columns[0], joined.of_form
        credits = np.minimum(weights / np.float32(self._full_strength), 1) * trust * is_same
        gains = joined.by_owner(np.maximum, weights * worth)
        return Matches(joined.owners, gains, joined.by_owner(np.maximum, credits))


class _Joined:
    """Lists of postings end to end. The first column of each has its owners."""

    def __init__(self, lists: Sequence[Sequence[NDArray[Any]]], by_form: Floats) -> None:
        every, *self.columns = map(np.concatenate, zip(*lists, strict=True))
        self.of_form = by_form.repeat([len(each[0]) for each in lists], axis=1)
        in_order = np.sort(every)
        self.owners: Ints = in_order.take(run_starts(in_order))
        slots = np.empty(in_order[-1] + 1, np.intp)
        slots.put(self.owners, np.arange(len(self.owners)))
        self.slots = slots.take(every)  # of each row's owner

    def by_owner(self, how: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        merged = np.zeros(len(self.owners), values.dtype)
        how.at(merged, self.slots, values)
        return merged


@lru_cache(1 << 15)
def _unless_bundled(word: str, alternatives: tuple[str, ...]) -> tuple[str, ...]:
    """Nothing, if the router knew no more than the bundled glossary: one concept then serves."""
    return () if alternatives == glosses_of(fold(word)) else alternatives


def _rarity(having: float, size: int) -> float:
    return math.log(1 + (size - having + 0.5) / (having + 0.5))
