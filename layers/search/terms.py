"""Counts the terms of each passage: a chunk of code or a section of a document."""

from functools import lru_cache

import numpy as np
import polars as pl

from opora.layers.search.roles import is_generated
from opora.layers.search.store import run_starts
from opora.layers.search.words import word_terms
from opora.layers.table import Tables

# The places, beside its text, where a term may stand in a passage. They are bits of one byte.
IN_NAME = 1  # the name of what it defines, or its own heading
IN_CONTEXT = 2  # its folders, the class around it, or the headings above it
IN_SUMMARY = 4  # the first paragraph of its docstring
IN_FILE_NAME = 8

_WORD = r"\w+"
# Most of a shard's words were in the shards before it.
_terms_of = lru_cache(maxsize=1 << 17)(word_terms)


def count_terms(tables: Tables) -> pl.DataFrame:
    """One row for each passage: its `terms`, with their `counts` in its text and their `places`.

    A file's rows depend on that file alone, so they are counted again only when it changes.
    """
    passages = (
        pl.concat([_code_passages(tables), _document_passages(tables)])
        .sort("path", "start_line")
        .with_columns(file_name=pl.col("path").str.extract(r"([^/.]*)[^/]*$"))
        .with_row_index("passage")
    )
    words = pl.concat(
        _find_words(passages, column, place)
        for column, place in {
            "text": 0,
            "name": IN_NAME,
            "context": IN_CONTEXT,
            "summary": IN_SUMMARY,
            "file_name": IN_FILE_NAME,
        }.items()
    )
    return (
        passages.select("passage", "path", "start_line", "end_line", "is_document")
        .join(_count_by_passage(words), on="passage")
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
    return (
        chunks.join(defined, on=["path", "start_line"], how="left")
        .join(holders, on="symbol_id", how="left")
        .select(
            "path",
            "start_line",
            "end_line",
            "text",
            "name",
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


def _find_words(passages: pl.DataFrame, column: str, place: int) -> pl.DataFrame:
    return (
        passages.select("passage", word=pl.col(column).str.extract_all(_WORD))
        .explode("word")
        .drop_nulls()
        .with_columns(place=pl.lit(place, pl.UInt8))
    )


def _count_by_passage(words: pl.DataFrame) -> pl.DataFrame:
    distinct = words["word"].unique()
    meanings = list(map(_terms_of, distinct.to_list()))
    vocabulary = sorted({term for terms in meanings for term in terms})
    numbers = {term: number for number, term in enumerate(vocabulary)}
    numbered = pl.DataFrame(
        {
            "word": distinct.gather(np.repeat(np.arange(len(distinct)), list(map(len, meanings)))),
            "term": pl.Series(
                [numbers[term] for terms in meanings for term in terms], dtype=pl.UInt32
            ),
        }
    )
    # Packed into one number, the occurrences sort and count far faster than they group.
    packed = (
        pl.col("passage").cast(pl.Int64) * 2**36
        + pl.col("term").cast(pl.Int64) * 2**4
        + pl.col("place")
    )
    occurrences = np.sort(words.join(numbered, on="word").select(packed).to_series().to_numpy())
    places = (occurrences & 15).astype(np.uint8)
    firsts = run_starts(occurrences >> 4)
    keys = occurrences[firsts] >> 4
    counts = np.add.reduceat(places == 0, firsts, dtype=np.int32)
    return (
        pl.DataFrame(
            {
                "passage": pl.Series(keys >> 32, dtype=pl.UInt32).set_sorted(),
                "terms": pl.Series(vocabulary, dtype=pl.Categorical).gather(keys & 0xFFFFFFFF),
                "counts": np.minimum(counts, 255).astype(np.uint8),
                "places": np.bitwise_or.reduceat(places, firsts),
            }
        )
        .group_by("passage")
        .agg(pl.all())
    )
