"""What a question is about, as a vector to hold against those of passages.

It matches what no dictionary pairs word for word: "is it still alive" with a health check.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from functools import lru_cache

import numpy as np

from opora.layers.core.words import piece_terms
from opora.layers.search.store import Floats
from opora.layers.search.term_vectors import Vectors, directions, term_vectors
from opora.queries.retrieval.question.variants import AS_WRITTEN, translation_rank, variants_of

# The parts of a word's vector: its own, its likeliest translation's, and a related word's.
_OWN, _TRANSLATED, _RELATED = 1.5, 0.6, 0.15


def meaning_of(words: Iterable[str]) -> Vectors:
    """Words need no weights: the fit has made the vectors of idle ones short."""
    return directions(np.add.reduce(list(map(_vector_of, words))))


@lru_cache(1 << 14)
def direction_of(word: str) -> tuple[Vectors, float]:
    """With the length of the word's vector, which is its say in the question's meaning."""
    vector = _vector_of(word)
    return directions(vector), float(np.linalg.norm(vector))


def term_shares(word: str, known: Container[str]) -> dict[str, float]:
    """The known terms whose vectors make a word's. The shares add up to 1."""
    shares: dict[str, float] = defaultdict(float)
    for text, grounds in variants_of(word).items():
        related = _RELATED * grounds.get("related_senses", 0)
        share = _OWN if AS_WRITTEN in grounds else _TRANSLATED * translation_rank(grounds) + related
        terms = piece_terms(text)
        terms = [phrase] if (phrase := " ".join(terms)) in known else terms
        for term in terms:
            if share and term in known:
                shares[term] += share / len(terms)
    whole = sum(shares.values())
    return {term: share / whole for term, share in shares.items()}


@lru_cache(1 << 14)
def _vector_of(word: str) -> Floats:
    table = term_vectors()
    shares = term_shares(word, table.rows)
    weights = np.array(list(shares.values()), np.float32)[:, None]
    return (table.vectors[table.find(list(shares))] * weights).sum(axis=0)  # type: ignore[no-any-return]
