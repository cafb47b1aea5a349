"""A repository's files and text, as D5 and D6 look things up in them."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property
from typing import NamedTuple

import polars as pl

from opora.layers.code.c0_source_chunks import C0
from opora.layers.core.files import FILES
from opora.layers.core.table import Tables
from opora.layers.documents import vocabulary
from opora.layers.documents.d1_document_catalog import D1

# A regular expression is three times quicker than `contains_any`, but may not be of any size.
_MAX_ALTERNATIVES = 500


class Occurrence(NamedTuple):
    path: str
    text: str


class Repository:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.lines = cache(self._lines)
        self.paths: frozenset[str] = frozenset(tables[FILES.name]["path"].to_list())
        self.documents: frozenset[str] = frozenset(tables[D1.name]["path"].to_list())

    @cached_property
    def test_paths(self) -> frozenset[str]:
        return frozenset(self.tables[FILES.name].filter("is_test")["path"].to_list())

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
        chunks = self.tables[C0.name].filter(path=path).sort("start_line")
        return "\n".join(chunks["text"].to_list()).split("\n")

    def occurrences(self, words: Collection[str]) -> dict[str, list[Occurrence]]:
        """For each word, the lines of source code that hold it."""
        occurrences: dict[str, list[Occurrence]] = {word: [] for word in words}
        if not words:
            return occurrences
        suffix = pl.col("path").str.split(".").list.last()
        is_source = suffix.is_in(list(vocabulary.words("mentions.source_suffixes")))
        sources = self.tables[FILES.name].filter((pl.col("language") != "text") | is_source)
        text, sought = pl.col("text"), sorted(words)
        lines = (
            self.tables[C0.name]
            .lazy()
            .filter(pl.col("path").is_in(list(set(sources["path"].to_list()) - self.documents)))
            .filter(_holds_any(text, sought))
            .select("path", text.str.split("\n"))
            .explode("text")
            .filter(_holds_any(text, sought))
            .with_columns(word=text.str.extract_many(sought, overlapping=True))
            .collect()
        )
        for path, code, held in lines.iter_rows():
            for word in set(held):
                occurrences[word].append(Occurrence(path, code))
        return occurrences


def _holds_any(text: pl.Expr, words: list[str]) -> pl.Expr:
    if len(words) > _MAX_ALTERNATIVES:
        return text.str.contains_any(words)
    return text.str.contains("|".join(map(pl.escape_regex, words)))


def join(folder: str, relative: str) -> str:
    """A normalised path from the repository's root, which is itself the empty path."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """The folders that hold a file, nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]
