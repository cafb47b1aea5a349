"""The first step: read a shard's changed files, and stage the rows that need no other file."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from opora.layers.build.facts_cache import FactsCache
from opora.layers.build.manifest import FileState, Shard
from opora.layers.build.planning import ShardPlan
from opora.layers.build.projects import keep_facts
from opora.layers.build.staged import with_kept_rows, write_tables
from opora.layers.code.c0_source_chunks import C0, chunk_file
from opora.layers.code.c1_symbol_catalog import C1, catalog_file
from opora.layers.core.files import FILES, File
from opora.layers.core.ids import digest
from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.documents.detection import detect_format
from opora.layers.documents.extraction import DOCUMENT_TABLES, document_rows
from opora.layers.search.terms import count_terms
from opora.layers.semantics.changes import changed_keys
from opora.layers.sources.content import Content, read_ahead, read_text
from opora.layers.sources.settings import IndexSettings
from opora.layers.syntax.extract import extract
from opora.layers.syntax.registry import is_parsed, is_test_path, language_of

TERMS = "terms"

Rows = dict[Table, list[Any]]


@dataclass(frozen=True)
class ExtractionJob:
    repo: str
    root: Path
    folder: Path
    version: str
    settings: IndexSettings
    plan: ShardPlan


@dataclass(frozen=True)
class Extracted:
    shard: Shard
    changed_paths: frozenset[str] = frozenset()
    changed_keys: frozenset[str] = frozenset()  # what other files may have depended on
    parsed_files: int = 0


def extract_shard(job: ExtractionJob) -> Extracted:
    before = job.plan.before
    reader = _FileReader(job)
    states: dict[str, FileState] = {}
    changed = set(before.files) - {entry.path for entry in job.plan.entries}
    read_ahead(job.root, job.plan.touched)
    for entry in job.plan.entries:
        known = before.files.get(entry.path)
        if known and known.stamp == entry.stamp:
            states[entry.path] = known
            continue
        content = read_text(job.root, entry, job.settings)
        state = states[entry.path] = _state_of(entry.path, entry.stamp, content, job.settings)
        if not known or known.content_id != state.content_id:
            changed.add(entry.path)
            reader.add(entry.path, content, state)

    contents = (f"{path}\0{state.content_id}" for path, state in states.items())
    name = "extracted-" + digest(job.version, *contents)
    if not (job.folder / name).exists():
        tables = {table.name: table.frame(reader.rows[table]) for table in _TABLES}
        tables[TERMS] = count_terms(tables)
        kept = states.keys() - changed
        write_tables(job.folder / name, with_kept_rows(tables, job.folder / before.extracted, kept))

    facts = reader.cache.get
    keys = (
        key
        for path in (changed if before.extracted else ())
        for key in changed_keys(path, facts(before.files.get(path)), facts(states.get(path)))
    )
    shard = replace(before, files=states, extracted=name)
    return Extracted(shard, frozenset(changed), frozenset(keys), reader.parsed_files)


_TABLES = (FILES, C0, C1, *DOCUMENT_TABLES)


def _state_of(path: str, stamp: str, content: Content, settings: IndexSettings) -> FileState:
    language = language_of(path, settings.languages, content.text)
    if content.text is None or content.reason or not is_parsed(language):
        language = None
    return FileState(stamp, digest(language, content.reason, content.text), language)


class _FileReader:
    """Gathers the rows of one file after another."""

    def __init__(self, job: ExtractionJob) -> None:
        self.job = job
        self.cache = FactsCache(job.folder, job.version)
        self.rows: Rows = defaultdict(list)
        self.parsed_files = 0

    def add(self, path: str, content: Content, state: FileState) -> None:
        language = language_of(path, self.job.settings.languages, content.text)
        file = File(path, language, is_test_path(path), "skipped", content.reason, 0)
        if content.text is None:
            self.rows[FILES].append(file)
            return
        source = SourceFile(self.job.repo, path, content.text)
        file = file._replace(language=language or "text", line_count=len(source.lines))
        rows: Rows = {}
        if content.reason is None:
            try:
                file, rows = self._parse(file, source, state)
            except Exception as error:  # no one file may stop the run
                file = file._replace(reason=f"not parsed: {type(error).__name__}: {error}"[:300])
        rows[FILES] = [file._replace(status="partial" if file.reason else "indexed")]
        if C0 not in rows:
            rows[C0] = chunk_file(source, None)
        for table, own in rows.items():
            self.rows[table] += own

    def _parse(self, file: File, source: SourceFile, state: FileState) -> tuple[File, Rows]:
        if state.language:
            facts = self.cache.get(state)
            if facts is None:
                facts = extract(source.text, state.language, self.job.settings.parse_time_limit_s)
                self.cache.put(state, facts)
                self.parsed_files += 1
            keep_facts(self.job.version, state, facts)
            rows: Rows = {C0: chunk_file(source, facts), C1: catalog_file(source, facts)}
            return file._replace(reason=facts.problem), rows
        if markup := detect_format(source):
            self.parsed_files += 1
            return file._replace(language=markup), document_rows(source, markup)
        return file, {}
