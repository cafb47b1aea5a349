"""Measures how much of a subject in words a passage has."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from opora.layers.search.store import Floats, Ints
from opora.queries.contracts.evidence import Attestation
from opora.queries.retrieval.rank.concepts import Concept, Matches

# A term elsewhere in the file, beside one in the passage.
NEARBY_CREDIT = 0.5
# A term that is nowhere in the repository, beside a unique word that is.
ABSENT_WEIGHT = 1.5
# An everyday word, beside a distinctive one that is as rare.
EVERYDAY_SHARE = 0.4
# An everyday word that the repository seldom uses is the asker's wording, and tells no more.
_PLAIN_RARITY = 3
# A longer question paraphrases more: so many of its terms settle it, and absent ones say less.
SHORT_QUESTION_TERMS = 5
# Up to so many terms, people name what they mean. Beyond, one unknown word is mere paraphrase.
_PLAIN_QUESTION_TERMS = 7


class Coverage(NamedTuple):
    share: float
    uncovered: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    # Put off, since most searches that rank passages are judged on something else.
    attest: Callable[[], Attestation] | None = None


def credits_of(concepts: Sequence[Concept], passages: Ints, files: Ints) -> Floats:
    """For each concept and passage, from 0 to 1. `files` holds each passage's file."""
    credits = np.zeros((len(concepts), len(passages)), np.float32)
    for row, concept in zip(credits, concepts, strict=True):
        if not concept.is_absent:
            nearby = credit_in(concept.files, files) * NEARBY_CREDIT
            np.maximum(credit_in(concept.passages, passages), nearby, out=row)
    return credits


def credit_in(matches: Matches, owners: Ints) -> Floats:
    """For each of these passages or files. There must be some match."""
    at = matches.owners.searchsorted(owners)
    is_there = matches.owners.take(at, mode="clip") == owners
    return matches.credits.take(at, mode="clip") * is_there  # type: ignore[no-any-return]


def credits_at(concept: Concept, passages: Sequence[int], files: Sequence[int]) -> list[float]:
    """One row of `credits_of`, for so few passages that arrays would only cost time."""
    if concept.is_absent:
        return [0.0] * len(passages)
    credits = []
    for passage, file in zip(passages, files, strict=True):
        own = _credit_at(concept.passages, passage)
        nearby = _credit_at(concept.files, file) * NEARBY_CREDIT if own < NEARBY_CREDIT else 0
        credits.append(max(own, nearby))
    return credits


def _credit_at(matches: Matches, owner: int) -> float:
    owners = matches.owners.data
    at = bisect_left(owners, owner)
    return matches.credits.item(at) if at < len(owners) and owners[at] == owner else 0.0


class Scale:
    """Turns a passage's credits into its share of the concepts, the rare ones weighing more."""

    def __init__(self, concepts: Sequence[Concept]) -> None:
        self._masses = masses = list(map(_mass, concepts))
        absent = sum([mass for mass, c in zip(masses, concepts, strict=True) if c.is_absent])
        self._ceiling = self._unit = 0.0
        if (present := sum(masses) - absent) > 0:
            brevity = min(1, SHORT_QUESTION_TERMS / max(sum([c.distinctive for c in concepts]), 1))
            self._ceiling = present / (present + absent * ABSENT_WEIGHT * brevity**2)
            self._unit = self._ceiling / (present * brevity)

    def share(self, credits: Iterable[float]) -> float:
        # Rounded, so that a passage with every concept in full has exactly 1.
        return round(min(sum(map(mul, credits, self._masses)) * self._unit, self._ceiling), 6)

    def shares(self, credits: Floats) -> Floats:
        covered = (credits * np.array(self._masses, np.float32)[:, None]).sum(axis=0)
        shares: Floats = np.minimum(covered * self._unit, self._ceiling)
        return shares


def coverage_of(concepts: Sequence[Concept], credits: Floats) -> Floats:
    """For each passage, the share of the concepts that it has."""
    return Scale(concepts).shares(credits)


def _mass(concept: Concept) -> float:
    # The root keeps one very rare word from standing for the whole question.
    if concept.distinctive:
        return math.sqrt(concept.rarity)
    return EVERYDAY_SHARE * math.sqrt(min(concept.rarity, _PLAIN_RARITY))


def to_cover(concepts: Sequence[Concept]) -> list[Concept]:
    """The distinctive words; with them the everyday ones, if they are too few to tell alone."""
    distinctive = [concept for concept in concepts if concept.distinctive]
    if len(distinctive) >= SHORT_QUESTION_TERMS:
        return distinctive
    everyday = [c for c in concepts if c.word and not c.distinctive]
    return distinctive + [c for c in everyday if not (distinctive and c.is_absent)]


def uncovered_words(concepts: Sequence[Concept], credits: Sequence[float]) -> tuple[str, ...]:
    """What a passage lacks, given its credits: the distinctive words, the least covered first."""
    lacking = [(credit, c) for c, credit in zip(concepts, credits, strict=True) if credit < 1]
    telling = [pair for pair in lacking if pair[1].distinctive] or lacking
    missing = [pair for pair in telling if pair[0] <= NEARBY_CREDIT] or telling
    return tuple(concept.word for _, concept in sorted(missing, key=lambda pair: pair[0]))


def unknown_words(concepts: Sequence[Concept]) -> tuple[str, ...]:
    """What a plain question asks about that the repository has no word for, anywhere."""
    distinctive = [concept for concept in concepts if concept.distinctive]
    if len(distinctive) > _PLAIN_QUESTION_TERMS:
        return ()
    return tuple(concept.word for concept in distinctive if concept.is_absent)
