"""Builds the search index of one repository from its public tables."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from opora.layers.core.reads import batches
from opora.layers.core.table import Tables
from opora.layers.search import records
from opora.layers.search.notes import document_notes
from opora.layers.search.numbering import RowNumbers, coded, numbered, running_total
from opora.layers.search.postings import join_postings
from opora.layers.search.roles import file_role
from opora.layers.search.segments import read_summary
from opora.layers.search.store import FILE_NAME
from opora.layers.search.store_writer import StoreWriter
from opora.layers.search.terms import first_paragraph

MAX_SUMMARY_CHARS = 400


def write_search_index(tables: Tables, segments: Sequence[Path], folder: Path) -> None:
    """`segments` are folders beside this one, in the order of their paths, and cover every file.

    The same rows give the same bytes, in whatever order they come.
    """
    with (folder / FILE_NAME).open("wb", buffering=0) as file:
        writer = StoreWriter(file)
        writer.names("segments", [segment.name for segment in segments])
        _Builder(tables, segments, writer).write()
        writer.finish()


class _Builder:
    def __init__(self, tables: Tables, segments: Sequence[Path], writer: StoreWriter) -> None:
        self.tables, self.segments, self.writer = tables, segments, writer
        # Sorted by path, a folder's files are one run of numbers.
        self.files = tables["files"].sort("path")
        self.file_numbers = RowNumbers(self.files["path"])
        symbols = self.converted("c1_symbol_catalog", self.summarised).sort(
            "file", "start_line", -pl.col("end_line"), pl.col("kind") != "module", "symbol_id"
        )
        self.symbol_numbers = RowNumbers(symbols["symbol_id"])
        self.symbol_files, self.symbol_count = symbols["file"], len(symbols)
        self.write_symbols(symbols)

    def converted(
        self, table: str, convert: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> pl.DataFrame:
        """A large table shrinks as it is converted, so only a batch of it is ever whole."""
        return pl.concat(map(convert, batches(self.tables, table)))

    def summarised(self, symbols: pl.DataFrame) -> pl.DataFrame:
        summary = first_paragraph(pl.col("doc")).str.replace_all(r"\s*\n\s*", " ")
        summarised = self.in_files(symbols).with_columns(
            summary=summary.str.head(MAX_SUMMARY_CHARS)
        )
        return summarised.drop("doc", "path")

    def in_files(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(file=self.file_numbers.of_runs(rows["path"]))

    def in_symbols(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.in_files(rows).with_columns(symbol=self.symbol_numbers.of(rows["symbol_id"]))

    def summaries(self, name: str) -> list[pl.DataFrame]:
        return [read_summary(segment, name) for segment in self.segments]

    def write(self) -> None:
        self.write_files()
        self.write_relations()
        self.write_entrypoints()
        self.write_mappings()
        self.write_facts()
        self.write_notes(self.write_passages())

    def write_files(self) -> None:
        in_segments = self.summaries("files")
        self.write_firsts("file_postings", in_segments)
        lines_before = pl.col("line_count").fill_null(0).cum_sum() - pl.col("line_count")
        extents = pl.concat(in_segments).with_columns(first_line=lines_before)
        documents = self.tables["d1_document_catalog"].select("path", "title", document_kind="kind")
        with_symbols = self.symbol_files.unique().implode()
        files = (
            self.files.select("path", "language", "is_test", "status", "reason")
            .pipe(self.in_files)
            .join(extents, on="path", how="left")
            .join(documents, on="path", how="left")
            .sort("file")
            .with_columns(
                pl.col("line_count").fill_null(0),
                role=file_role(has_symbols=pl.col("file").is_in(with_symbols)),
                is_skipped=pl.col("status") == "skipped",
            )
        )
        self.writer.table("files", files, records.FileRecord, labels=("language", "role"))
        lowered = files["path"].str.to_lowercase()
        self.writer.lookup("files_by_name", lowered.str.extract(r"([^/]*)$"))
        self.writer.lookup("files_by_folder", lowered.str.replace(r"/?[^/]*$", "").str.split("/"))

    def write_firsts(self, postings: str, owners_by_segment: list[pl.DataFrame]) -> None:
        sizes = np.array([len(owners) for owners in owners_by_segment])
        self.writer.array(f"{postings}:firsts", running_total(sizes).astype(np.int32))

    def write_symbols(self, symbols: pl.DataFrame) -> None:
        symbols = symbols.with_columns(parent=self.symbol_numbers.of(symbols["parent_id"]))
        self.writer.table("symbols", symbols, records.SymbolRecord, labels=("kind",))
        self.writer.lookup("symbols_by_name", _last_name(symbols["name"]))
        self.writer.groups("symbols_in_file", symbols["file"], len(self.files))
        self.writer.groups("members", symbols["parent"], len(symbols))

    def numbered_relations(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.select(
            "kind",
            "line",
            "conditions",
            name=pl.when(pl.col("target_id").is_null()).then("target_name"),
            source=self.symbol_numbers.of_runs(rows["source_id"]),
            target=self.symbol_numbers.of(rows["target_id"]),
            file=self.file_numbers.of_runs(rows["path"]),
        )

    def write_relations(self) -> None:
        relations = self.converted("c2_symbol_relations", self.numbered_relations).sort(
            pl.col("file").cast(pl.Int64) * 2**32 + pl.col("line"),
            "target",
            "source",
            "kind",
            "name",
            "conditions",
        )
        self.writer.table("relations", relations, records.RelationRecord, labels=("kind",))
        self.writer.groups("relations_to", relations["target"], self.symbol_count)
        self.writer.groups("relations_from", relations["source"], self.symbol_count)
        # A few names, such as `len` and `append`, make up most of the unresolved.
        unresolved = relations["name"].is_not_null().arg_true()
        names, places = numbered(relations["name"].drop_nulls())
        keys = coded(_last_name(names)).gather(places)
        self.writer.lookup("unresolved_by_name", keys, unresolved)

    def write_entrypoints(self) -> None:
        entrypoints = (
            self.tables["c3_entrypoints"]
            .pipe(self.in_symbols)
            .sort("file", "line", "route", "method", "entrypoint_id")
        )
        labels = ("kind", "method", "framework")
        self.writer.table("entrypoints", entrypoints, records.EntrypointRecord, labels)
        self.writer.groups("entrypoints_of", entrypoints["symbol"], self.symbol_count)
        numbers = entrypoints.select("entrypoint_id").with_row_index("entrypoint")
        steps = (
            self.tables["c4_execution_paths"]
            .join(numbers, on="entrypoint_id")
            .pipe(self.in_symbols)
            .sort("entrypoint", pl.len().over("path_id"), "path_id", "step")
        )
        self.writer.table("steps", steps, records.StepRecord)
        self.writer.groups("steps_of", steps["entrypoint"], len(entrypoints))

    def numbered_mappings(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.select(
            "score",
            "reason",
            symbol=self.symbol_numbers.of_runs(rows["symbol_id"]),
            test=self.symbol_numbers.of(rows["test_id"]),
        )

    def write_mappings(self) -> None:
        mappings = self.converted("c5_test_mappings", self.numbered_mappings)
        mappings = mappings.sort("symbol", -pl.col("score"), "test")
        self.writer.table("mappings", mappings, records.MappingRecord, labels=("reason",))
        self.writer.groups("mappings_of", mappings["symbol"], self.symbol_count)

    def write_facts(self) -> None:
        facts = (
            self.tables["c6_code_facts"]
            .pipe(self.in_symbols)
            .sort("file", "line", "kind", "value", "access", "symbol")
        )
        self.writer.table("facts", facts, records.FactRecord, labels=("kind", "access"))
        self.writer.groups("facts_of", facts["symbol"], self.symbol_count)
        # A value is found whole, and by its last name: `orders` for `shop.orders`.
        value = pl.col("value").str.to_lowercase()
        keys = facts.select(pl.concat_list(value, value.str.extract(r"\.(\w+)$")))
        self.writer.lookup("facts_by_value", keys.to_series())

    def write_passages(self) -> pl.DataFrame:
        in_segments = self.summaries("passages")
        self.write_firsts("passage_postings", in_segments)
        passages = self.in_symbols(pl.concat(in_segments))
        self.writer.table("passages", passages, records.PassageRecord)
        self.writer.groups("passages_in_file", passages["file"], len(self.files))
        lengths = passages["length"].to_numpy()
        of_files = np.bincount(passages["file"].to_numpy(), lengths, minlength=len(self.files))
        by_kind = {"passage_postings": lengths, "file_postings": of_files}
        join_postings(self.writer, self.summaries("vocabulary"), by_kind)
        return passages.select("file", "start_line").with_row_index("passage")

    def write_notes(self, passages: pl.DataFrame) -> None:
        rows = document_notes(self.tables)
        notes = (
            self.in_symbols(rows)
            .with_columns(target_file=self.file_numbers.of(rows["target_path"]))
            .sort("file", "line", "layer", "kind", "title", "detail", "symbol", "target_file")
            .join_asof(
                passages, left_on="line", right_on="start_line", by="file", check_sortedness=False
            )
        )
        self.writer.table("notes", notes, records.NoteRecord, labels=("layer", "kind"))
        self.writer.groups("notes_in_passage", notes["passage"], len(passages))
        self.writer.groups("notes_on_symbol", notes["symbol"], self.symbol_count)
        self.writer.lookup("notes_by_name", notes["name"].str.to_lowercase())


def _last_name(names: pl.Series) -> pl.Series:
    lowered = names.str.split(".").list.last().str.to_lowercase()
    return lowered.str.replace_all("ё", "е", literal=True)
