"""Builds the search index of one repository from its public tables.

Given an earlier snapshot's index, it reads only the rows of the files that differ. The same rows
give the same bytes either way, and in whatever order they come.
"""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.core.reads import Condition, among, batches, read
from opora.layers.core.rows import RowNumbers, id_numbers
from opora.layers.core.table import Tables
from opora.layers.search import records
from opora.layers.search.notes import NOTE_TABLES, document_notes
from opora.layers.search.postings import write_dilutions, write_vocabulary
from opora.layers.search.roles import file_role
from opora.layers.search.segments import scan_summaries
from opora.layers.search.splicing import NONE, Columns, Splice, Splicer, ints, through
from opora.layers.search.store import FILE_NAME, Ints, Store
from opora.layers.search.store_writer import StoreWriter
from opora.layers.search.terms import first_paragraph

MAX_SUMMARY_CHARS = 400

C1, C2, C5, C6 = "c1_symbol_catalog", "c2_symbol_relations", "c5_test_mappings", "c6_code_facts"
D1 = "d1_document_catalog"
# A file's own record and its passages follow from its rows in these.
_OWN_TABLES = ("files", "c0_source_chunks", C1, "d0_doc_chunks", D1)


class Earlier(NamedTuple):
    """Another snapshot's index."""

    folder: Path
    changed_paths: Callable[[str], Collection[str]]  # the files whose rows in a table differ


class _ReorderedError(Exception):
    """Symbols have changed places, and other files' rows are sorted by their numbers."""


def write_search_index(
    tables: Tables, segments: Sequence[Path], folder: Path, earlier: Earlier | None = None
) -> None:
    """`segments` are folders beside this one, in the order of their paths, and cover every file."""
    with suppress(_ReorderedError), (folder / FILE_NAME).open("wb", buffering=0) as file:
        writer = StoreWriter(file)
        writer.names("segments", [segment.name for segment in segments])
        _Builder(tables, segments, writer, earlier).write()
        writer.finish()
        return
    write_search_index(tables, segments, folder)


class _Fresh(NamedTuple):
    """The files whose rows in one of the index's tables are made anew."""

    where: Condition | None  # None for all
    kept_files: Ints  # for each earlier file its new number, or NONE if its rows are dropped


class _Builder:
    def __init__(
        self, tables: Tables, segments: Sequence[Path], writer: StoreWriter, earlier: Earlier | None
    ) -> None:
        self.tables, self.segments, self.earlier = tables, segments, earlier
        store = Store(earlier.folder) if earlier else None
        self.out = Splicer(writer, store)
        self.earlier_paths = store.strings("files.path") if store else None
        # Sorted by path, a folder's files are one run of numbers.
        self.paths = read(tables, "files", "path")["path"].sort()
        self.file_numbers = RowNumbers(self.paths)
        # For the columns that refer to rows: where each of the earlier index's rows has gone.
        self.moved = {"file": self.moved_files()}

    def write(self) -> None:
        symbol_files = self.write_symbols()
        self.write_files(symbol_files)
        self.write_relations()
        self.write_entrypoints()
        self.write_mappings()
        self.write_facts()
        self.write_notes(self.write_passages())

    def moved_files(self) -> Ints:
        if not self.earlier or self.earlier_paths is None:
            return np.zeros(0, np.int32)
        changed = pl.Series(sorted(self.earlier.changed_paths("files")), dtype=pl.String)
        then, now = self.earlier_files(changed), ints(self.file_numbers.of(changed))
        moved = np.full(len(self.earlier_paths), NONE, np.int32)
        staying = np.delete(np.arange(len(moved)), then[now == NONE])
        moved[staying] = np.delete(np.arange(len(self.paths)), now[then == NONE])
        return moved

    def earlier_files(self, paths: Collection[str] | pl.Series) -> Ints:
        assert self.earlier_paths is not None
        found = map(self.earlier_paths.find, paths)
        return np.array([NONE if each is None else each for each in found], np.int32)

    def fresh(self, *tables: str) -> _Fresh:
        if not self.earlier:
            return _Fresh(None, self.moved["file"])
        paths = set[str]().union(*map(self.earlier.changed_paths, tables))
        kept, dropped = self.moved["file"].copy(), self.earlier_files(paths)
        kept[dropped[dropped != NONE]] = NONE
        return _Fresh(among("path", paths), kept)

    def splice(self, table: str, fresh: _Fresh, rows: pl.DataFrame) -> Splice:
        earlier_files = through(fresh.kept_files, self.out.earlier(f"{table}.file"))
        return Splice(earlier_files, ints(rows["file"]))

    def converted(
        self, table: str, fresh: _Fresh, convert: Callable[[pl.DataFrame], pl.DataFrame]
    ) -> pl.DataFrame:
        """A large table shrinks as it is converted, so only a batch of it is ever whole."""
        return pl.concat(map(convert, batches(self.tables, table, where=fresh.where)))

    def in_files(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(file=self.file_numbers.of_runs(rows["path"]))

    def symbols_of(self, ids: pl.Series) -> pl.Series:
        return self.symbol_numbers.of_runs(id_numbers(ids))

    def in_symbols(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.in_files(rows).with_columns(symbol=self.symbols_of(rows["symbol_id"]))

    def summary(self, name: str, fresh: _Fresh) -> pl.DataFrame:
        rows = scan_summaries(self.segments, name)
        return (rows.filter(fresh.where.expression()) if fresh.where else rows).collect()

    def summarised(self, symbols: pl.DataFrame) -> pl.DataFrame:
        summary = first_paragraph(pl.col("doc")).str.replace_all(r"\s*\n\s*", " ")
        summarised = self.in_files(symbols).with_columns(
            summary=summary.str.head(MAX_SUMMARY_CHARS)
        )
        return summarised.drop("doc", "path")

    def write_symbols(self) -> Ints:
        """Returns each one's file."""
        fresh = self.fresh(C1)
        rows = self.converted(C1, fresh, self.summarised).sort(
            "file", "start_line", -pl.col("end_line"), pl.col("kind") != "module", "symbol_id"
        )
        splice = self.splice("symbols", fresh, rows)
        self.number_symbols(splice, rows["symbol_id"])
        rows = rows.with_columns(parent=self.symbols_of(rows["parent_id"]))
        fields = records.SymbolRecord._fields
        columns = self.out.table("symbols", splice, rows, fields, ["kind"], self.moved)
        self.out.lookup("symbols_by_name", splice, _last_name(rows["name"]))
        self.out.groups("symbols_in_file", columns["file"], len(self.paths))
        self.out.groups("members", columns["parent"], self.symbol_count)
        return columns["file"]

    def number_symbols(self, splice: Splice, fresh_ids: pl.Series) -> None:
        earlier_ids = self.out.earlier("symbols.id").view(np.uint64)
        ids = splice.joined(earlier_ids, id_numbers(fresh_ids).to_numpy())
        self.out.writer.array("symbols.id", ids)
        self.symbol_numbers, self.symbol_count = RowNumbers(pl.Series(ids)), len(ids)
        moved = splice.numbers[0].copy()
        moved[moved == NONE] = ints(self.symbol_numbers.of(pl.Series(earlier_ids[moved == NONE])))
        if (np.diff(moved[moved != NONE]) < 0).any():
            raise _ReorderedError
        self.moved |= dict.fromkeys(["symbol", "parent", "source", "target", "test"], moved)

    def write_files(self, symbol_files: Ints) -> None:
        fresh = self.fresh(*_OWN_TABLES)
        documents = read(self.tables, D1, "path", "title", "kind", where=fresh.where)
        has_symbols = pl.Series(np.bincount(symbol_files, minlength=len(self.paths)) > 0)
        rows = (
            self.in_files(read(self.tables, "files", where=fresh.where).drop("line_count"))
            .join(self.summary("files", fresh), on="path", how="left")
            .join(documents.rename({"kind": "document_kind"}), on="path", how="left")
            .sort("file")
            .with_columns(
                pl.col("line_count").fill_null(0),
                role=file_role(has_symbols=pl.lit(has_symbols).gather(pl.col("file"))),
                is_skipped=pl.col("status") == "skipped",
            )
        )
        splice = Splice(fresh.kept_files, ints(rows["file"]))
        fields = [field for field in records.FileRecord._fields if field != "first_line"]
        labels = ["language", "role", "reason"]
        lines = self.out.table("files", splice, rows, fields, labels)["line_count"]
        self.out.writer.array("files.first_line", np.cumsum(lines, dtype=np.int32) - lines)
        lowered = rows["path"].str.to_lowercase()
        folders = lowered.str.replace(r"/?[^/]*$", "").str.split("/")
        self.out.lookup("files_by_name", splice, lowered.str.extract(r"([^/]*)$"))
        self.out.lookup("files_by_folder", splice, folders)

    def numbered_relations(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.select(
            "kind",
            "line",
            "conditions",
            name=pl.when(pl.col("target_id").is_null()).then("target_name"),
            source=self.symbols_of(rows["source_id"]),
            target=self.symbols_of(rows["target_id"]),
            file=self.file_numbers.of_runs(rows["path"]),
        )

    def write_relations(self) -> None:
        fresh = self.fresh(C2)
        place = pl.col("file").cast(pl.Int64) * 2**32 + pl.col("line")
        rows = self.converted(C2, fresh, self.numbered_relations).sort(
            place, "target", "source", "kind", "name", "conditions"
        )
        splice, fields = self.splice("relations", fresh, rows), records.RelationRecord._fields
        columns = self.out.table("relations", splice, rows, fields, ["kind"], self.moved)
        self.out.groups("relations_to", columns["target"], self.symbol_count)
        self.out.groups("relations_from", columns["source"], self.symbol_count)
        self.out.lookup("unresolved_by_name", splice, _last_name(rows["name"]))

    def write_entrypoints(self) -> None:
        """These are few, and are always made anew."""
        out = Splicer(self.out.writer, None)

        def write(name: str, rows: pl.DataFrame, fields: Sequence[str], *labels: str) -> Columns:
            splice = Splice(np.zeros(0), np.zeros(len(rows)))
            return out.table(name, splice, rows, fields, labels)

        entrypoints = self.in_symbols(self.tables["c3_entrypoints"]).sort(
            "file", "line", "route", "method", "entrypoint_id"
        )
        fields = records.EntrypointRecord._fields
        columns = write("entrypoints", entrypoints, fields, "kind", "method", "framework")
        out.groups("entrypoints_of", columns["symbol"], self.symbol_count)
        numbers = entrypoints.select("entrypoint_id").with_row_index("entrypoint")
        steps = (
            self.tables["c4_execution_paths"]
            .join(numbers, on="entrypoint_id")
            .pipe(self.in_symbols)
            .sort("entrypoint", pl.len().over("path_id"), "path_id", "step")
        )
        write("steps", steps, records.StepRecord._fields)
        out.groups("steps_of", ints(steps["entrypoint"]), len(entrypoints))

    def numbered_mappings(self, rows: pl.DataFrame) -> pl.DataFrame:
        symbol, test = (self.symbols_of(rows[f"{end}_id"]) for end in ("symbol", "test"))
        return rows.select("score", "reason", symbol=symbol, test=test).drop_nulls("symbol")

    def write_mappings(self) -> None:
        """C5 is staged by the test's file but searched by symbol, the best test first.

        So a symbol that gains a fresh row has its kept rows taken out and sorted with the fresh.
        """
        fresh, earlier = self.fresh(C5), self.out.earlier
        rows = self.converted(C5, fresh, self.numbered_mappings)
        symbols = through(self.moved["symbol"], self.out.earlier_owners("mappings_of:starts"))
        tests = earlier("mappings.test")
        symbols[through(through(fresh.kept_files, earlier("symbols.file")), tests) == NONE] = NONE
        is_touched = np.bincount(ints(rows["symbol"]), minlength=self.symbol_count + 1) > 0
        again = np.flatnonzero(is_touched.take(symbols))
        reasons = pl.Series(self.out.earlier_labels("mappings.reason"), dtype=pl.String)
        others = {
            "score": earlier("mappings.score").take(again),
            "reason": reasons.gather(earlier("mappings.reason").take(again)),
            "symbol": symbols.take(again),
            "test": through(self.moved["test"], tests.take(again)),
        }
        rows = pl.concat([rows, pl.DataFrame(others, rows.schema)])
        rows = rows.sort("symbol", -pl.col("score"), "test")
        symbols[again] = NONE
        splice, fields = Splice(symbols, ints(rows["symbol"])), records.MappingRecord._fields
        self.out.table("mappings", splice, rows, fields, ["reason"], self.moved)
        symbols = splice.joined(symbols, ints(rows["symbol"]))
        self.out.groups("mappings_of", symbols, self.symbol_count)

    def write_facts(self) -> None:
        fresh = self.fresh(C6)
        rows = self.converted(C6, fresh, self.in_symbols).sort(
            "file", "line", "kind", "value", "access", "symbol"
        )
        splice, fields = self.splice("facts", fresh, rows), records.FactRecord._fields
        columns = self.out.table("facts", splice, rows, fields, ["kind", "access"], self.moved)
        self.out.groups("facts_of", columns["symbol"], self.symbol_count)
        # A value is found whole, and by its last name: `orders` for `shop.orders`.
        value = pl.col("value").str.to_lowercase()
        keys = rows.select(pl.concat_list(value, value.str.extract(r"\.(\w+)$")))
        self.out.lookup("facts_by_value", splice, keys.to_series())

    def write_passages(self) -> Columns:
        fresh = self.fresh(*_OWN_TABLES)
        rows = self.in_symbols(self.summary("passages", fresh))
        splice, fields = self.splice("passages", fresh, rows), records.PassageRecord._fields
        columns = self.out.table("passages", splice, rows, [*fields, "length"], (), self.moved)
        self.out.groups("passages_in_file", columns["file"], len(self.paths))
        self.moved["passage"] = splice.numbers[0]
        write_vocabulary(self.out, self.segments)
        of_files = np.bincount(columns["file"], columns["length"], minlength=len(self.paths))
        write_dilutions(self.out.writer, columns["length"], of_files)
        return columns

    def write_notes(self, passages: Columns) -> None:
        fresh = self.fresh(*_OWN_TABLES, *NOTE_TABLES)
        rows = document_notes({t: read(self.tables, t, where=fresh.where) for t in NOTE_TABLES})
        rows = (
            self.in_symbols(rows)
            .with_columns(target_file=self.file_numbers.of(rows["target_path"]))
            .sort("file", "line", "layer", "kind", "title", "detail", "symbol", "target_file")
        )
        rows = rows.with_columns(passage=_passages_at(passages, rows["file"], rows["line"]))
        splice, fields = self.splice("notes", fresh, rows), [*records.NoteRecord._fields, "symbol"]
        moved = self.moved | {"target_file": self.moved["file"]}
        columns = self.out.table("notes", splice, rows, fields, ["layer", "kind"], moved)
        self.out.groups("notes_in_passage", columns["passage"], len(passages["file"]))
        self.out.groups("notes_on_symbol", columns["symbol"], self.symbol_count)
        self.out.lookup("notes_by_name", splice, rows["name"].str.to_lowercase())


def _passages_at(passages: Columns, files: pl.Series, lines: pl.Series) -> Ints:
    """For each line, the last passage of its file to start at or above it."""
    starts = passages["file"].astype(np.int64) << 32 | passages["start_line"]
    wanted = ints(files).astype(np.int64) << 32 | ints(lines)
    found = starts.searchsorted(wanted, "right").astype(np.int32) - 1
    return np.where(through(passages["file"], found) == ints(files), found, NONE)


def _last_name(names: pl.Series) -> pl.Series:
    lowered = names.str.split(".").list.last().str.to_lowercase()
    return lowered.str.replace_all("ё", "е", literal=True)
