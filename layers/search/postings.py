"""Turns term counts into postings that carry their BM25F weight, for passages and for files."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.store import Floats, Ints, run_starts
from opora.layers.search.store_writer import StoreWriter, numbered, running_total
from opora.layers.search.terms import IN_CONTEXT, IN_FILE_NAME, IN_NAME, IN_SUMMARY

# How many occurrences in the text each place is worth.
PLACE_WEIGHTS = {IN_NAME: 3.0, IN_CONTEXT: 1.0, IN_SUMMARY: 1.0, IN_FILE_NAME: 2.0}
# BM25's k1 and b, at their customary values.
SATURATION = 1.2
LENGTH_NORMALISATION = 0.75
# Among a small repository's one-line functions, an ordinary paragraph is not a long text.
MIN_MEAN_TERMS = 100


def write_postings(writer: StoreWriter, passages: pl.DataFrame, file_count: int) -> None:
    """`passages` holds the lists of `count_terms` and a `file` number, in the order of files."""
    flat = passages.select("terms", "counts", "places").explode("terms", "counts", "places")
    vocabulary, terms = numbered(flat["terms"])
    owners = np.repeat(np.arange(len(passages), dtype=np.int32), passages["terms"].list.len())
    order = _stable_order(terms)
    terms, owners = terms[order], owners[order]
    counts = flat["counts"].to_numpy()[order].astype(np.float32)
    places = flat["places"].to_numpy()[order]
    writer.strings("vocabulary", vocabulary)
    weights = _weights(owners, counts, places, len(passages))
    _write(writer, "passage_postings", terms, owners, weights, len(vocabulary))

    files = passages["file"].cast(pl.Int32).to_numpy()[owners]
    runs = run_starts(terms.astype(np.int64) << 32 | files)
    counts, places = np.add.reduceat(counts, runs), np.bitwise_or.reduceat(places, runs)
    weights = _weights(files[runs], counts, places, file_count)
    _write(writer, "file_postings", terms[runs], files[runs], weights, len(vocabulary))


def _stable_order(keys: NDArray[np.integer]) -> NDArray[np.int64]:
    # Sorting each key with its position packed below it is several times faster than argsort.
    packed = keys.astype(np.int64) << 32 | np.arange(len(keys))
    packed.sort()
    return packed & 0xFFFFFFFF


def _weights(owners: Ints, counts: Floats, places: NDArray[np.uint8], size: int) -> Floats:
    """How strongly each posting's term speaks for its owner, from 0 to 1."""
    lengths = np.bincount(owners, weights=counts, minlength=size)
    mean_length = max(lengths.sum() / max(np.count_nonzero(lengths), 1), MIN_MEAN_TERMS)
    dilution = 1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * lengths / mean_length
    bonuses = [sum(w for bit, w in PLACE_WEIGHTS.items() if bits & bit) for bits in range(16)]
    frequency = counts / dilution.astype(np.float32)[owners] + np.array(bonuses, np.float32)[places]
    return (frequency / (frequency + SATURATION)).astype(np.float32, copy=False)


def _write(
    writer: StoreWriter,
    name: str,
    terms: NDArray[np.integer],
    owners: Ints,
    weights: Floats,
    term_count: int,
) -> None:
    writer.array(f"{name}:starts", running_total(np.bincount(terms, minlength=term_count)))
    writer.array(f"{name}:rows", owners)
    writer.array(f"{name}:weights", weights)
