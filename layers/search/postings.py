"""Turns term counts into postings, for passages and for files, and into what BM25F weighs them by.

A weight depends on the mean length in the whole repository, so `index` works it out on reading.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.numbering import running_total, stable_order
from opora.layers.search.places import IN_CONTEXT, IN_FILE_NAME, IN_NAME, IN_SUMMARY
from opora.layers.search.splicing import NONE, Splicer, ints
from opora.layers.search.store import SEGMENT_FILE_NAME, Floats, Ints, Store
from opora.layers.search.store_writer import StoreWriter
from opora.layers.search.term_counts import TermCounts

# How many occurrences in the text each place is worth.
PLACE_WEIGHTS = {IN_NAME: 3.0, IN_CONTEXT: 1.0, IN_SUMMARY: 1.0, IN_FILE_NAME: 2.0}
# BM25's b, at its customary value.
LENGTH_NORMALISATION = 0.75
# Among a small repository's one-line functions, an ordinary paragraph is not a long text.
MIN_MEAN_TERMS = 100

_KINDS = ("passage_postings", "file_postings")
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


def write_postings(writer: StoreWriter, found: TermCounts, files: Ints) -> pl.DataFrame:
    """A segment's. `files` has each passage's file.

    Returns each `term` in order, with the number of its `passage_postings` and `file_postings`.
    """
    order = stable_order(found.terms)
    starts = running_total(np.bincount(found.terms, minlength=len(found.vocabulary)))
    by_passage = _Postings(
        starts, found.passages.take(order), found.counts.take(order), found.places.take(order)
    )
    totals = {"term": found.vocabulary}
    for name, postings in (("passage", by_passage), ("file", _by_file(by_passage, files))):
        for field in ("owners", "counts", "places"):
            writer.array(f"{name}_postings:{field}", getattr(postings, field))
        totals[f"{name}_postings"] = pl.Series(np.diff(postings.starts), dtype=pl.Int32)
    writer.array("passage_postings:lines", found.lines.take(order))
    return pl.DataFrame(totals)


def write_vocabulary(out: Splicer, segments: Sequence[Path]) -> None:
    """Say where each term is in each segment, and with which owner each segment starts."""
    owners = np.array([Store(each, SEGMENT_FILE_NAME).array("owners") for each in segments])
    for kind, counts in zip(_KINDS, owners.T, strict=True):
        out.writer.array(f"{kind}:firsts", running_total(counts).astype(np.int32))
    numbers = {segment.name: number for number, segment in enumerate(segments)}
    earlier = out.earlier_labels("segments")
    moved = np.array([numbers.get(name, NONE) for name in earlier], np.int32)
    fresh = [_runs(each, numbers[each.name]) for each in segments if each.name not in earlier]
    runs = pl.concat(fresh or [_runs(segments[0], 0).clear()])
    columns = {name: (out.earlier(name), ints(runs[name])) for name in runs.columns[1:]}
    columns["runs:segments"] = moved.take(out.earlier("runs:segments")), ints(runs["runs:segments"])
    out.by_key("vocabulary", "runs:starts", runs["term"], columns)


def _runs(segment: Path, number: int) -> pl.DataFrame:
    """A term has a run of postings of each kind in every segment that has it."""
    columns = {"runs:segments": pl.lit(number)}
    for kind in _KINDS:
        size = pl.col(kind)
        columns |= {f"{kind}:run_starts": size.cum_sum() - size, f"{kind}:run_sizes": size}
    terms = pl.read_parquet(segment / "vocabulary.parquet", glob=False)
    return terms.with_columns(**columns).select("term", *columns)


def write_dilutions(writer: StoreWriter, *lengths: NDArray[np.number]) -> None:
    """`lengths` are those of the passages, and then of the files."""
    writer.array("bonuses", _BONUSES)
    for kind, of_owners in zip(_KINDS, lengths, strict=True):
        writer.array(f"{kind}:dilutions", _dilutions(of_owners.astype(np.float64)))


def _by_file(postings: _Postings, file_of_passage: Ints) -> _Postings:
    files = file_of_passage.take(postings.owners)
    is_first = np.ones(len(files), dtype=bool)  # of its term in its file
    is_first[1:] = files[1:] != files[:-1]
    is_first[postings.starts[:-1]] = True
    firsts = np.flatnonzero(is_first)
    return _Postings(
        firsts.searchsorted(postings.starts),
        files.take(firsts),
        np.add.reduceat(postings.counts, firsts, dtype=np.int32),
        np.bitwise_or.reduceat(postings.places, firsts),
    )


def _dilutions(lengths: NDArray[np.float64]) -> Floats:
    """By how much each owner's length divides the counts of its terms."""
    mean_length = max(lengths.sum() / max(np.count_nonzero(lengths), 1), MIN_MEAN_TERMS)
    dilution = 1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * lengths / mean_length
    return np.asarray(dilution, np.float32)
