"""What each passage is about, as two vectors: of all its terms, and of those in its title."""

from itertools import pairwise

import numpy as np

from opora.layers.search.places import IN_CONTEXT, IN_FILE_NAME, IN_NAME, IN_SUMMARY
from opora.layers.search.term_counts import TermCounts
from opora.layers.search.term_vectors import Vectors, directions, term_vectors

# Neighbouring passages share their words, so a few together make a small, full matrix.
_BLOCK = 64
_PLACES = np.arange(16)
_IS_NAMED = _PLACES & (IN_NAME | IN_FILE_NAME) > 0
_IS_AROUND = _PLACES & (IN_CONTEXT | IN_SUMMARY) > 0
# A term's weight by its count and places, and in a title by its places. Whole numbers: see SCALE.
_IN_TEXT = np.rint(3 * np.log1p(np.arange(256)[:, None] + 3 * _IS_NAMED + _IS_AROUND)).astype("f")
_IN_TITLE = (5 * _IS_NAMED + 2 * _IS_AROUND).astype("f")


def passage_vectors(found: TermCounts) -> Vectors:
    """By passage, text or title, and dimension."""
    table = term_vectors()
    rows = table.find(found.vocabulary.to_list()).take(found.terms)
    known = np.flatnonzero(rows >= 0)
    rows, passages = rows.take(known), found.passages.take(known)
    counts, places = found.counts.take(known), found.places.take(known)
    weights = np.array([_IN_TEXT[counts, places], _IN_TITLE.take(places)]) * table.rarities[rows]

    vectors = np.zeros((found.passage_count, 2, table.vectors.shape[1]), np.int8)
    starts = passages.searchsorted(np.arange(0, len(vectors) + _BLOCK, _BLOCK))
    for number, (start, stop) in enumerate(pairwise(starts)):
        block, own = vectors[number * _BLOCK :][:_BLOCK], slice(start, stop)
        used, columns = np.unique(rows[own], return_inverse=True)
        bags = np.zeros((2, len(block), len(used)), np.float32)
        bags[:, passages[own] % _BLOCK, columns] = weights[:, own]
        block[:] = directions(bags @ table.vectors[used].astype(np.float32)).swapaxes(0, 1)
    return vectors
