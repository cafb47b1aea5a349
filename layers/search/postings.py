"""Turns term counts into postings that carry their BM25F weight, for passages and for files."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.numbering import numbered, running_total, stable_order
from opora.layers.search.store import Floats, Ints
from opora.layers.search.store_writer import StoreWriter
from opora.layers.search.terms import IN_CONTEXT, IN_FILE_NAME, IN_NAME, IN_SUMMARY

# How many occurrences in the text each place is worth.
PLACE_WEIGHTS = {IN_NAME: 3.0, IN_CONTEXT: 1.0, IN_SUMMARY: 1.0, IN_FILE_NAME: 2.0}
# BM25's k1 and b, at their customary values.
SATURATION = 1.2
LENGTH_NORMALISATION = 0.75
# Among a small repository's one-line functions, an ordinary paragraph is not a long text.
MIN_MEAN_TERMS = 100

_BONUSES = np.array(
    [sum(weight for bit, weight in PLACE_WEIGHTS.items() if bits & bit) for bits in range(16)],
    np.float32,
)


class _Postings(NamedTuple):
    """In the order of terms, and within a term of owners."""

    starts: NDArray[np.intp]  # of each term and, last, where they all end
    owners: Ints
    counts: NDArray[np.integer]
    places: NDArray[np.uint8]


def write_postings(
    writer: StoreWriter, passages: pl.DataFrame, files: Ints, file_count: int
) -> None:
    """`passages` holds the rows of `count_terms` and `files` each one's file, in order."""
    vocabulary, terms = numbered(passages["terms"].explode())
    sizes = passages["counts"].list.len().to_numpy()
    counts, places = (passages[name].explode().to_numpy() for name in ("counts", "places"))
    lengths = passages["counts"].list.sum().to_numpy()

    order = stable_order(terms)
    owners = np.repeat(np.arange(len(passages), dtype=np.int32), sizes)
    starts = running_total(np.bincount(terms, minlength=len(vocabulary)))
    by_passage = _Postings(starts, owners.take(order), counts.take(order), places.take(order))
    writer.strings("vocabulary", vocabulary)
    _write(writer, "passage_postings", by_passage, lengths)
    writer.array("passage_postings:places", by_passage.places)
    writer.array("passage_postings:lines", passages["lines"].explode().to_numpy().take(order))
    file_lengths = np.bincount(files, lengths, minlength=file_count)
    _write(writer, "file_postings", _by_file(by_passage, files), file_lengths)


def _by_file(postings: _Postings, file_of_passage: Ints) -> _Postings:
    files = file_of_passage.take(postings.owners)
    is_first = np.ones(len(files), dtype=bool)
    is_first[1:] = files[1:] != files[:-1]
    is_first[postings.starts[:-1]] = True
    firsts = np.flatnonzero(is_first)
    return _Postings(
        firsts.searchsorted(postings.starts),
        files.take(firsts),
        np.diff(running_total(postings.counts).take(np.append(firsts, len(files)))),
        np.bitwise_or.reduceat(postings.places, firsts),
    )


def _write(
    writer: StoreWriter, name: str, postings: _Postings, lengths: NDArray[np.number]
) -> None:
    writer.array(f"{name}:starts", postings.starts)
    writer.array(f"{name}:rows", postings.owners)
    writer.array(f"{name}:weights", _weights(postings, lengths.astype(np.float64)))


def _weights(postings: _Postings, lengths: NDArray[np.float64]) -> Floats:
    """How strongly each posting's term speaks for its owner, from 0 to 1."""
    mean_length = max(lengths.sum() / max(np.count_nonzero(lengths), 1), MIN_MEAN_TERMS)
    dilution = 1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * lengths / mean_length
    frequency = postings.counts.astype(np.float32)
    frequency /= dilution.astype(np.float32).take(postings.owners)
    frequency += _BONUSES.take(postings.places)
    frequency /= frequency + np.float32(SATURATION)
    return frequency
