"""A repository's files and text, as D5 and D6 look things up in them."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import polars as pl

from opora.layers.code.c0_source_chunks import C0
from opora.layers.documents.d1_document_catalog import D1
from opora.layers.files import FILES
from opora.layers.table import Tables


class Repository:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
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
        for path in self.paths:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name

    def ending_with(self, tail: str) -> list[str]:
        """The files whose last path components are these."""
        namesakes = self._by_name.get(tail.rpartition("/")[2], ())
        return sorted(path for path in namesakes if f"/{path}".endswith(f"/{tail}"))

    def text(self, path: str) -> str:
        chunks = self.tables[C0.name].filter(pl.col("path") == path).sort("start_line")
        return "\n".join(chunks["text"])

    def passages_with(self, words: Collection[str]) -> dict[str, list[tuple[str, str]]]:
        """For each word, the path and text of each piece of source code that holds it."""
        if not words:
            return {}
        sources = self.tables[FILES.name].filter(pl.col("language").is_not_null())
        found = (
            self.tables[C0.name]
            .lazy()
            .join(sources.lazy(), on="path", how="semi")
            .join(self.tables[D1.name].lazy(), on="path", how="anti")
            .with_columns(word=pl.col("text").str.extract_many(sorted(words), overlapping=True))
            .filter(pl.col("word").list.len() > 0)
            .select(pl.col("word").list.unique(), "path", "text")
            .collect()
        )
        passages = defaultdict(list)
        for held, path, text in found.iter_rows():
            for word in held:
                passages[word].append((path, text))
        return passages


def join(folder: str, relative: str) -> str:
    """A normalised path from the repository's root, which is itself the empty path."""
    path = posixpath.normpath(posixpath.join(folder, relative))
    return "" if path == "." else path


def folders_above(path: str) -> list[str]:
    """The folders that hold a file, nearest first."""
    parts = path.split("/")
    return ["/".join(parts[:depth]) for depth in reversed(range(len(parts)))]
