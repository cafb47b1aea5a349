"""Counts the terms of each passage: a chunk of code or a section of a document."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.code.c0_source_chunks import DECLARATIONS
from opora.layers.core.rows import SortedKeys
from opora.layers.core.table import Tables
from opora.layers.core.words import WORD, word_terms
from opora.layers.search.numbering import numbered, running_total
from opora.layers.search.places import (
    IN_CONTEXT,
    IN_FILE_NAME,
    IN_NAME,
    IN_SUMMARY,
    LINE_BITS,
    LINE_KINDS,
    kind_term,
)
from opora.layers.search.roles import is_generated
from opora.layers.search.store import Mask, run_starts

_WORD_OR_LINE_END = rf"{WORD.pattern}|\n"


def count_terms(tables: Tables) -> pl.DataFrame:
    """One row for each passage: its `terms`, with their `counts`, `places` and `lines` in it.

    A file's rows depend on that file alone, so they are counted again only when it changes.
    """
    passages = (
        pl.concat([_code_passages(tables), _document_passages(tables)])
        .sort("path", "start_line")
        .with_columns(file_name=pl.col("path").str.extract(r"([^/.]*)[^/]*$"))
        .with_row_index("passage")
    )
    texts = pl.concat(
        passages.select("passage", text=column, place=pl.lit(place, pl.UInt8))
        for column, place in {
            "text": 0,
            "name": IN_NAME,
            "context": IN_CONTEXT,
            "summary": IN_SUMMARY,
            "file_name": IN_FILE_NAME,
        }.items()
    ).drop_nulls()
    # What a test declares is not what the product does, and tests can be half of the lines.
    tests = tables["files"].filter("is_test")["path"].implode()
    declaring = passages.filter(~pl.col("path").is_in(tests))
    return (
        passages.select("passage", "path", "start_line", "end_line", "is_document")
        .join(_count_by_passage(texts, declaring), on="passage")
        .sort("passage")
        .drop("passage")
    )


def _searchable_paths(tables: Tables) -> pl.Series:
    return tables["files"].filter(pl.col("status") != "skipped", ~is_generated())["path"].implode()


def _code_passages(tables: Tables) -> pl.DataFrame:
    chunks = (
        tables["c0_source_chunks"]
        .filter(pl.col("path").is_in(_searchable_paths(tables)))
        .join(tables["d0_doc_chunks"].select("path").unique(), on="path", how="anti")
    )
    symbols = tables["c1_symbol_catalog"]
    owners = symbols.filter(pl.col("kind") != "module").select(parent_id="symbol_id", owner="name")
    defined = (
        symbols.join(owners, on="parent_id", how="left", maintain_order="left")
        .sort("line", maintain_order=True)
        .join_asof(
            chunks.select("path", chunk_line="start_line").sort("chunk_line"),
            left_on="line",
            right_on="chunk_line",
            by="path",
            check_sortedness=False,
        )
        .group_by("path", start_line="chunk_line")
        .agg(
            name=pl.col("name").filter(pl.col("kind") != "module").str.join(" "),
            owner=pl.col("owner").first(),
            summary=first_paragraph(pl.col("doc")).str.join(" "),
        )
    )
    holders = owners.select(symbol_id="parent_id", holder="owner")
    unparsed = pl.when(pl.col("symbol_id").is_null()).then("text")
    return (
        chunks.join(defined, on=["path", "start_line"], how="left")
        .join(holders, on="symbol_id", how="left")
        .select(
            "path",
            "start_line",
            "end_line",
            "text",
            pl.coalesce("name", *map(unparsed.str.extract, DECLARATIONS)),
            "summary",
            context=_joined(_folders(), pl.col("owner"), pl.col("holder")),
            is_document=pl.lit(False),
        )
    )


def _document_passages(tables: Tables) -> pl.DataFrame:
    return (
        tables["d0_doc_chunks"]
        .filter(pl.col("path").is_in(_searchable_paths(tables)))
        .select(
            "path",
            "start_line",
            "end_line",
            "text",
            name=pl.col("headings").list.last(),
            summary=pl.lit(None, pl.String),
            context=_joined(_folders(), pl.col("headings").list.join(" ")),
            is_document=pl.lit(True),
        )
    )


def first_paragraph(doc: pl.Expr) -> pl.Expr:
    return doc.str.strip_chars().str.replace(r"(?s)\n[ \t]*\n.*", "")


def _folders() -> pl.Expr:
    return pl.col("path").str.extract(r"^(.*)/")


def _joined(*parts: pl.Expr) -> pl.Expr:
    return pl.concat_str(parts, separator=" ", ignore_nulls=True)


def _count_by_passage(texts: pl.DataFrame, declaring: pl.DataFrame) -> pl.DataFrame:
    words = texts["text"].str.extract_all(_WORD_OR_LINE_END)
    distinct, written = numbered(words.explode(empty_as_null=False))
    meanings = pl.Series(list(map(_terms_of, distinct.to_list())), dtype=pl.String)
    terms_of_word = meanings.str.extract_all(r"[^ ]+")
    vocabulary, terms = numbered(terms_of_word.explode(empty_as_null=False))

    word_of_term = np.repeat(np.arange(len(distinct)), terms_of_word.list.len())
    written_at, term_at = SortedKeys(word_of_term, len(distinct)).join(written)

    # Packed into one number, the occurrences sort and count far faster than they group.
    sizes = words.list.len().to_numpy()
    whereabouts = texts["passage"].to_numpy().astype(np.int64) << 38 | texts["place"].to_numpy()
    is_line_end = (distinct == "\n").to_numpy()[written]
    occurrences = (np.repeat(whereabouts, sizes) | _line_bits(is_line_end, sizes) << 4)[written_at]
    occurrences |= terms[term_at].astype(np.int64) << 10
    occurrences = np.concatenate([occurrences, *_line_kinds(declaring, len(vocabulary))])
    occurrences.sort()
    places = (occurrences & 15).astype(np.uint8)
    firsts = run_starts(occurrences >> 10)
    keys = occurrences[firsts] >> 10
    in_text = places == 0
    numbers = keys & 0xFFFFFFF
    counts = np.add.reduceat(in_text, firsts, dtype=np.int32)
    # A kind of line counts once: it is no word, and should hardly make its passage longer.
    counts[numbers >= len(vocabulary)] = 1
    vocabulary = pl.concat([vocabulary, pl.Series(list(map(kind_term, LINE_KINDS)))])
    lines = in_text.astype(np.uint64) << (occurrences >> 4 & 63).astype(np.uint64)
    return (
        pl.DataFrame(
            {
                "passage": pl.Series(keys >> 28, dtype=pl.UInt32).set_sorted(),
                "terms": vocabulary.cast(pl.Categorical).gather(numbers),
                "counts": np.minimum(counts, 255).astype(np.uint8),
                "places": np.bitwise_or.reduceat(places, firsts),
                "lines": np.bitwise_or.reduceat(lines, firsts),
            }
        )
        .group_by("passage")
        .agg(pl.all())
    )


def _line_kinds(passages: pl.DataFrame, first_term: int) -> Iterator[NDArray[np.int64]]:
    """For each kind of line, its occurrences, packed as those of words are."""
    split = passages["text"].str.split("\n")
    sizes, lines = split.list.len().to_numpy().astype(np.int64), split.explode(empty_as_null=False)
    numbers = np.arange(len(lines)) - np.repeat(running_total(sizes)[:-1], sizes)
    bits = numbers // np.repeat((sizes - 1) // LINE_BITS + 1, sizes)
    whereabouts = (
        np.repeat(passages["passage"].to_numpy().astype(np.int64), sizes) << 38 | bits << 4
    )
    for term, pattern in enumerate(LINE_KINDS.values(), first_term):
        yield whereabouts[lines.str.contains(pattern).to_numpy()] | term << 10


def _line_bits(is_line_end: Mask, sizes: NDArray[np.uint32]) -> NDArray[np.int64]:
    """The bit of each word's line, given how many words each text has."""
    ends_before = running_total(is_line_end)
    bounds = ends_before[running_total(sizes)]
    lines_per_bit = np.diff(bounds) // LINE_BITS + 1
    line = ends_before[:-1] - np.repeat(bounds[:-1], sizes)
    return np.asarray(line // np.repeat(lines_per_bit, sizes), np.int64)


# Most of a shard's words were in the shards before it.
@lru_cache(maxsize=1 << 17)
def _terms_of(word: str) -> str:
    return " ".join(word_terms(word))
