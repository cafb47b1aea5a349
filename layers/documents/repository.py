"""A repository's files and text, as D5 and D6 look things up in them."""

from collections import defaultdict
from collections.abc import Callable, Collection
from functools import cache, cached_property
from typing import NamedTuple

import polars as pl

from opora.layers.code.c0_source_chunks import C0
from opora.layers.code.c1_symbol_catalog import C1
from opora.layers.core.files import FILES
from opora.layers.core.reads import among, distinct, ends_in, holds, is_null, is_true, read
from opora.layers.core.table import Tables
from opora.layers.documents import vocabulary
from opora.layers.documents.d1_document_catalog import D1


class Occurrence(NamedTuple):
    path: str
    text: str


class Repository:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.lines = cache(self._lines)
        self.paths: frozenset[str] = frozenset(read(tables, FILES.name, "path")["path"].to_list())
        self.documents: frozenset[str] = frozenset(read(tables, D1.name, "path")["path"].to_list())

    @cached_property
    def test_paths(self) -> frozenset[str]:
        return frozenset(distinct(self.tables, FILES.name, "path", is_true("is_test")).to_list())

    @cached_property
    def folders(self) -> set[str]:
        folders = {""}
        for path in self.paths:
            while (path := path.rpartition("/")[0]) not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in sorted(self.paths):
            by_name[path.rpartition("/")[2]].append(path)
        return by_name

    def ending_with(self, tail: str) -> list[str]:
        """The files whose last path components are these."""
        namesakes = self._by_name.get(tail.rpartition("/")[2], ())
        if "/" not in tail:
            return list(namesakes)
        return [path for path in namesakes if path == tail or path.endswith(f"/{tail}")]

    def _lines(self, path: str) -> list[str]:
        chunks = read(self.tables, C0.name, "start_line", "text", where=among("path", [path]))
        return "\n".join(chunks.sort("start_line")["text"].to_list()).split("\n")

    def has_line(self, symbol_id: str, path: str, word: str, test: Callable[[str], bool]) -> bool:
        """Whether a line of a definition holds the word and passes the test."""
        # Line numbers are read last, since any edit above them would count as a change.
        in_file = among("path", [path])
        holding = in_file & holds("text", [word])
        texts = read(self.tables, C0.name, "text", where=holding)["text"].to_list()
        if not any(word in line and test(line) for text in texts for line in text.split("\n")):
            return False
        own = in_file & among("symbol_id", [symbol_id])
        kind = read(self.tables, C1.name, "kind", where=own).item(0, 0)
        if kind == "module":
            return True
        start, end = read(self.tables, C1.name, "start_line", "end_line", where=own).row(0)
        chunks = read(self.tables, C0.name, "start_line", "text", where=holding)
        return any(
            start <= number <= end and word in line and test(line)
            for first, text in chunks.iter_rows()
            for number, line in enumerate(text.split("\n"), first)
        )

    def occurrences(self, words: Collection[str]) -> dict[str, list[Occurrence]]:
        """For each word, the lines of source code that hold it."""
        occurrences: dict[str, list[Occurrence]] = {word: [] for word in words}
        if not words:
            return occurrences
        suffixes = vocabulary.words("mentions.source_suffixes")
        has_language = ~(among("language", ["text"]) | is_null("language"))
        is_source = has_language | ends_in("path", suffixes)
        sources = set(distinct(self.tables, FILES.name, "path", is_source).to_list())
        holding = holds("text", words)
        in_sources = among("path", sources - self.documents)
        lines = (
            read(self.tables, C0.name, "path", "text", where=in_sources & holding)
            .select("path", pl.col("text").str.split("\n"))
            .explode("text")
            .filter(holding.expression())
            .with_columns(word=pl.col("text").str.extract_many(sorted(words), overlapping=True))
        )
        for path, code, held in lines.iter_rows():
            for word in set(held):
                occurrences[word].append(Occurrence(path, code))
        return occurrences
