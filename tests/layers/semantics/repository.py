"""A few files, parsed and linked in memory."""

from collections.abc import Mapping
from pathlib import Path

from opora.layers.code.c0_source_chunks import C0, chunk_file
from opora.layers.code.c1_symbol_catalog import C1, Symbol, catalog_file
from opora.layers.code.c2_symbol_relations import C2, Relation, relate_file
from opora.layers.code.c3_entrypoints.layer import C3
from opora.layers.core.files import FILES, File
from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Tables
from opora.layers.semantics.project import Project
from opora.layers.syntax.extract import extract
from opora.layers.syntax.facts import decode_facts, encode_facts
from opora.layers.syntax.registry import is_test_path, language_of


def read_folder(folder: Path) -> dict[str, str]:
    files = (file for file in sorted(folder.rglob("*")) if "__pycache__" not in file.parts)
    return {f.relative_to(folder).as_posix(): f.read_text("utf-8") for f in files if f.is_file()}


class Repository:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.sources = {path: SourceFile("repo", path, text) for path, text in texts.items()}
        self.languages = {path: language_of(path, text=text) for path, text in texts.items()}
        self.facts = {
            path: decode_facts(encode_facts(extract(texts[path], language)))
            for path, language in self.languages.items()
            if language
        }
        self.project = self.new_project()

    def new_project(self) -> Project:
        return Project("repo", self.languages, self.facts.get, lambda path: self.sources[path].text)

    def symbols(self) -> list[Symbol]:
        return [
            symbol
            for path, source in self.sources.items()
            for symbol in catalog_file(source, self.facts.get(path))
        ]

    def relations(self) -> list[Relation]:
        return [row for path in self.sources for row in relate_file(self.project, path)]

    def tables(self) -> Tables:
        files = [
            File(path, self.languages[path], is_test_path(path), "indexed", None, len(source.lines))
            for path, source in self.sources.items()
        ]
        chunks = [
            chunk
            for path, source in self.sources.items()
            for chunk in chunk_file(source, self.facts.get(path))
        ]
        rows = {FILES: files, C0: chunks, C1: self.symbols(), C2: self.relations(), C3: []}
        return {table.name: table.frame(each) for table, each in rows.items()}
