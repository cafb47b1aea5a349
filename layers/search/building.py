"""Builds the search index of one repository from its public tables."""

from pathlib import Path

import polars as pl

from opora.layers.core.table import Tables
from opora.layers.search import records
from opora.layers.search.notes import document_notes
from opora.layers.search.numbering import RowNumbers, coded, numbered
from opora.layers.search.postings import write_postings
from opora.layers.search.roles import file_role
from opora.layers.search.store import FILE_NAME
from opora.layers.search.store_writer import StoreWriter
from opora.layers.search.terms import first_paragraph

MAX_SUMMARY_CHARS = 400


def write_search_index(tables: Tables, terms: pl.DataFrame, folder: Path) -> None:
    """The same rows give the same bytes, in whatever order they come."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / FILE_NAME).open("wb", buffering=0) as file:
        writer = StoreWriter(file)
        _Builder(tables, writer).write(terms)
        writer.finish()


class _Builder:
    def __init__(self, tables: Tables, writer: StoreWriter) -> None:
        self.tables, self.writer = tables, writer
        # Sorted by path, a folder's files are one run of numbers.
        self.files = tables["files"].sort("path")
        self.file_numbers = RowNumbers(self.files["path"])
        self.symbols = self.in_files(tables["c1_symbol_catalog"]).sort(
            "file", "start_line", -pl.col("end_line"), pl.col("kind") != "module", "symbol_id"
        )
        self.symbol_numbers = RowNumbers(self.symbols["symbol_id"])

    def in_files(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(file=self.file_numbers.of_runs(rows["path"]))

    def in_symbols(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.in_files(rows).with_columns(symbol=self.symbol_numbers.of(rows["symbol_id"]))

    def write(self, terms: pl.DataFrame) -> None:
        self.write_files()
        self.write_symbols()
        self.write_relations()
        self.write_entrypoints()
        self.write_mappings()
        self.write_facts()
        self.write_notes(self.write_passages(terms))

    def write_files(self) -> None:
        chunks = self.in_files(self.tables["c0_source_chunks"].select("path", "start_line", "text"))
        chunks = chunks.sort("file", "start_line")
        starts = self.writer.lines("lines", chunks["text"])
        extents = (
            chunks.select("file", start=pl.Series(starts[:-1]), stop=pl.Series(starts[1:]))
            .group_by("file")
            .agg(first_line=pl.min("start"), line_count=pl.max("stop") - pl.min("start"))
        )
        documents = self.tables["d1_document_catalog"].select("path", "title", document_kind="kind")
        with_symbols = self.symbols["file"].unique().implode()
        files = (
            self.files.select("path", "language", "is_test", "status", "reason")
            .pipe(self.in_files)
            .join(extents, on="file", how="left")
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

    def write_symbols(self) -> None:
        summary = first_paragraph(pl.col("doc")).str.replace_all(r"\s*\n\s*", " ")
        symbols = self.symbols.with_columns(
            summary=summary.str.head(MAX_SUMMARY_CHARS),
            parent=self.symbol_numbers.of(self.symbols["parent_id"]),
        )
        self.writer.table("symbols", symbols, records.SymbolRecord, labels=("kind",))
        self.writer.lookup("symbols_by_name", _last_name(symbols["name"]))
        self.writer.groups("symbols_in_file", symbols["file"], len(self.files))
        self.writer.groups("members", symbols["parent"], len(symbols))

    def write_relations(self) -> None:
        rows = self.tables["c2_symbol_relations"]
        relations = rows.select(
            "kind",
            "line",
            "conditions",
            name=pl.when(pl.col("target_id").is_null()).then("target_name"),
            source=self.symbol_numbers.of_runs(rows["source_id"]),
            target=self.symbol_numbers.of(rows["target_id"]),
            file=self.file_numbers.of_runs(rows["path"]),
        ).sort(
            pl.col("file").cast(pl.Int64) * 2**32 + pl.col("line"),
            "target",
            "source",
            "kind",
            "name",
            "conditions",
        )
        self.writer.table("relations", relations, records.RelationRecord, labels=("kind",))
        self.writer.groups("relations_to", relations["target"], len(self.symbols))
        self.writer.groups("relations_from", relations["source"], len(self.symbols))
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
        self.writer.groups("entrypoints_of", entrypoints["symbol"], len(self.symbols))
        numbers = entrypoints.select("entrypoint_id").with_row_index("entrypoint")
        steps = (
            self.tables["c4_execution_paths"]
            .join(numbers, on="entrypoint_id")
            .pipe(self.in_symbols)
            .sort("entrypoint", pl.len().over("path_id"), "path_id", "step")
        )
        self.writer.table("steps", steps, records.StepRecord)
        self.writer.groups("steps_of", steps["entrypoint"], len(entrypoints))

    def write_mappings(self) -> None:
        rows = self.tables["c5_test_mappings"]
        mappings = rows.select(
            "score",
            "reason",
            symbol=self.symbol_numbers.of_runs(rows["symbol_id"]),
            test=self.symbol_numbers.of(rows["test_id"]),
        ).sort("symbol", -pl.col("score"), "test")
        self.writer.table("mappings", mappings, records.MappingRecord, labels=("reason",))
        self.writer.groups("mappings_of", mappings["symbol"], len(self.symbols))

    def write_facts(self) -> None:
        facts = (
            self.tables["c6_code_facts"]
            .pipe(self.in_symbols)
            .sort("file", "line", "kind", "value", "access", "symbol")
        )
        self.writer.table("facts", facts, records.FactRecord, labels=("kind", "access"))
        self.writer.groups("facts_of", facts["symbol"], len(self.symbols))
        # A value is found whole, and by its last name: `orders` for `shop.orders`.
        value = pl.col("value").str.to_lowercase()
        keys = facts.select(pl.concat_list(value, value.str.extract(r"\.(\w+)$")))
        self.writer.lookup("facts_by_value", keys.to_series())

    def write_passages(self, terms: pl.DataFrame) -> pl.DataFrame:
        place = ["file", "start_line"]
        holders = self.in_symbols(self.tables["c0_source_chunks"]).select(
            *place, "symbol", is_document=False
        )
        sections = self.in_files(self.tables["d0_doc_chunks"]).select(
            *place, headings=pl.col("headings").list.join(" > ")
        )
        # The lists of terms stay out of the joins, each of which would copy them.
        passages = (
            self.in_files(terms.select("path", "start_line", "end_line", "is_document"))
            .with_row_index("row")
            .join(holders.unique(place), on=[*place, "is_document"], how="left")
            .join(sections.sort("headings").unique(place, keep="first"), on=place, how="left")
            .sort("file", "start_line", "end_line")
        )
        self.writer.table("passages", passages, records.PassageRecord)
        self.writer.groups("passages_in_file", passages["file"], len(self.files))
        in_order = terms if passages["row"].is_sorted() else terms[passages["row"]]
        write_postings(self.writer, in_order, passages["file"].to_numpy(), len(self.files))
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
        self.writer.groups("notes_on_symbol", notes["symbol"], len(self.symbols))
        self.writer.lookup("notes_by_name", notes["name"].str.to_lowercase())


def _last_name(names: pl.Series) -> pl.Series:
    lowered = names.str.split(".").list.last().str.to_lowercase()
    return lowered.str.replace_all("ё", "е", literal=True)
