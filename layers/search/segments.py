"""Writes a segment: the text, postings and vectors of a run of files: most of a search index.

A segment depends on its own files alone, so snapshots share those in which nothing has changed.
Beside what retrieval reads, it holds three small tables from which `building` joins it to others.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from opora.layers.core.reads import read
from opora.layers.core.rows import RowNumbers
from opora.layers.core.table import Tables
from opora.layers.search.passage_vectors import passage_vectors
from opora.layers.search.postings import write_postings
from opora.layers.search.store import SEGMENT_FILE_NAME
from opora.layers.search.store_writer import StoreWriter
from opora.layers.search.term_counts import TermCounts

_PLACE = ["path", "start_line"]


def write_segment(tables: Tables, terms: pl.DataFrame, folder: Path) -> None:
    """`terms` has the rows of `count_terms`. The same rows give the same bytes, in any order."""
    files = read(tables, "files", "path").sort("path")
    numbers = RowNumbers(files["path"])
    chunks = read(tables, "c0_source_chunks", *_PLACE, "symbol_id", "text").sort(_PLACE)
    passages = _passages(tables, chunks, terms)
    in_order = terms if passages["row"].is_sorted() else terms[passages["row"]]
    counts = TermCounts.of(in_order)
    with (folder / SEGMENT_FILE_NAME).open("wb", buffering=0) as file:
        writer = StoreWriter(file)
        line_counts = np.diff(writer.lines("lines", chunks["text"]))
        owners = numbers.of_runs(passages["path"]).to_numpy()
        vocabulary = write_postings(writer, counts, owners)
        writer.array("vectors", passage_vectors(counts).ravel())
        writer.array("owners", np.array([len(passages), len(files)], np.int32))
        writer.finish()
    extents = chunks.select("path", line_count=pl.Series(line_counts)).group_by("path").sum()
    summaries = {
        "files": files.join(extents, on="path", how="left", maintain_order="left"),
        "passages": passages.drop("row").with_columns(length=in_order["counts"].list.sum()),
        "vocabulary": vocabulary,
    }
    for name, rows in summaries.items():
        rows.write_parquet(folder / f"{name}.parquet", compression="lz4", statistics=False)


def scan_summaries(segments: Sequence[Path], name: str) -> pl.LazyFrame:
    return pl.scan_parquet([segment / f"{name}.parquet" for segment in segments], glob=False)


def _passages(tables: Tables, chunks: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    holders = chunks.select(*_PLACE, "symbol_id", is_document=False)
    sections = read(tables, "d0_doc_chunks", *_PLACE, "headings").with_columns(
        pl.col("headings").list.join(" > ")
    )
    # The lists of terms stay out of the joins, each of which would copy them.
    return (
        terms.select(*_PLACE, "end_line", "is_document")
        .with_row_index("row")
        .join(holders.unique(_PLACE), on=[*_PLACE, "is_document"], how="left")
        .join(sections.sort("headings").unique(_PLACE, keep="first"), on=_PLACE, how="left")
        .sort(*_PLACE, "end_line")
    )
