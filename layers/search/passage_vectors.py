"""What each passage is about, as two vectors: of all its terms, and of those in its title."""

import numpy as np
import polars as pl

from opora.layers.search.numbering import numbered, running_total
from opora.layers.search.places import IN_CONTEXT, IN_FILE_NAME, IN_NAME, IN_SUMMARY
from opora.layers.search.term_vectors import Vectors, directions, term_vectors

# Neighbouring passages share their words, so a few together make a small, full matrix.
_BLOCK = 64
_PLACES = np.arange(16)
_IS_NAMED = _PLACES & (IN_NAME | IN_FILE_NAME) > 0
_IS_AROUND = _PLACES & (IN_CONTEXT | IN_SUMMARY) > 0
# A term's weight by its count and places, and in a title by its places. Whole numbers: see SCALE.
_IN_TEXT = np.rint(3 * np.log1p(np.arange(256)[:, None] + 3 * _IS_NAMED + _IS_AROUND)).astype("f")
_IN_TITLE = (5 * _IS_NAMED + 2 * _IS_AROUND).astype("f")


def passage_vectors(passages: pl.DataFrame) -> Vectors:
    """By passage, text or title, and dimension. `passages` has the rows of `count_terms`."""
    table = term_vectors()
    vocabulary, terms = numbered(passages["terms"].explode(empty_as_null=False))
    rows = table.find(vocabulary.to_list()).take(terms)
    known = np.flatnonzero(rows >= 0)
    counts, places = (
        passages[name].explode(empty_as_null=False).to_numpy().take(known)
        for name in ("counts", "places")
    )
    rows = rows.take(known)
    weights = np.array([_IN_TEXT[counts, places], _IN_TITLE.take(places)]) * table.rarities[rows]
    starts = known.searchsorted(running_total(passages["counts"].list.len().to_numpy()))
    owners = np.repeat(np.arange(len(passages)) % _BLOCK, np.diff(starts))

    vectors = np.zeros((len(passages), 2, table.vectors.shape[1]), np.int8)
    for first in range(0, len(passages), _BLOCK):
        block = vectors[first : first + _BLOCK]
        own = slice(starts[first], starts[first + len(block)])
        used, columns = np.unique(rows[own], return_inverse=True)
        bags = np.zeros((2, len(block), len(used)), np.float32)
        bags[:, owners[own], columns] = weights[:, own]
        block[:] = directions(bags @ table.vectors[used].astype(np.float32)).swapaxes(0, 1)
    return vectors
