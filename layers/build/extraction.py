"""The first step: read a shard's changed files, and stage the rows that need no other file."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from opora.layers.build import parsers
from opora.layers.build.facts_cache import FactsCache
from opora.layers.build.manifest import FAILED, FileState, Shard
from opora.layers.build.planning import ShardPlan
from opora.layers.build.projects import OUTLINES, outline_rows
from opora.layers.build.registry import TERMS, Scope, Versions, layers_of
from opora.layers.build.staged import with_kept_rows, write_tables
from opora.layers.code.c0_source_chunks import C0, chunk_file
from opora.layers.core import faults
from opora.layers.core.files import FILES, File
from opora.layers.core.ids import digest
from opora.layers.core.seals import is_whole
from opora.layers.core.source_file import SourceFile
from opora.layers.core.table import Table
from opora.layers.documents.detection import detect_format
from opora.layers.documents.extraction import DOCUMENT_TABLES, document_rows
from opora.layers.search.terms import count_terms
from opora.layers.semantics.changes import changed_keys
from opora.layers.sources.content import Content, read_ahead, read_text
from opora.layers.sources.reasons import UNREADABLE
from opora.layers.sources.scan import Entry
from opora.layers.sources.settings import IndexSettings
from opora.layers.syntax.registry import is_parsed, is_test_path, language_of

Rows = dict[Table, list[Any]]

_FILE_LAYERS = {layer.table: layer.make for layer in layers_of(Scope.FILE)}
_LAYER_TABLES = (*_FILE_LAYERS, *DOCUMENT_TABLES)


@dataclass(frozen=True)
class ExtractionJob:
    repo: str
    root: Path
    folder: Path
    versions: Versions
    settings: IndexSettings
    plan: ShardPlan
    is_first_build: bool


@dataclass(frozen=True)
class Extracted:
    shard: Shard
    changed_paths: frozenset[str] = frozenset()
    changed_keys: frozenset[str] = frozenset()  # what other files may have depended on
    parsed_files: int = 0


def extract_shard(job: ExtractionJob) -> Extracted:
    before = job.plan.before
    reusable = before.files if before.extracted else {}
    reader = _FileReader(job)
    states: dict[str, FileState] = {}
    read_ahead(job.root, job.plan.touched)
    for entry in job.plan.entries:
        known = reusable.get(entry.path)
        if known and known.stamp == entry.stamp:
            states[entry.path] = known
            continue
        content, stamp = _read(job, entry)
        language = language_of(entry.path, job.settings.languages, content.text)
        is_code = content.may_be_parsed and is_parsed(language)
        content_id = digest(language, content.reason, content.text)
        state = FileState(stamp, content_id, language if is_code else None)
        if not known or known.content_id != content_id:
            state = reader.add(entry.path, content, language, state)
        states[entry.path] = state

    contents = (f"{path}\0{state.content_id}" for path, state in states.items())
    name = "extracted-" + digest(job.versions.extracted, job.versions.terms, *contents)
    if not is_whole(job.folder / name):
        tables = {t.name: t.frame(reader.rows[t]) for t in (FILES, OUTLINES, *_LAYER_TABLES)}
        tables |= {layer.name: layer.make(tables) for layer in layers_of(Scope.SHARD)}
        tables[TERMS] = count_terms(tables)
        kept = states.keys() - {file.path for file in reader.rows[FILES]}
        whole = with_kept_rows(tables, job.folder / before.extracted, kept, key="path")
        write_tables(job.folder / name, whole, in_parts=[table.name for table in _LAYER_TABLES])

    changed = _changed_paths(before.files, states)
    facts = reader.cache.of
    keys = (
        key
        for path in (() if job.is_first_build else changed)
        for key in changed_keys(path, facts(before.files.get(path)), facts(states.get(path)))
    )
    shard = replace(before, files=states, extracted=name)
    return Extracted(shard, changed, frozenset(keys), reader.parsed_files)


def _read(job: ExtractionJob, entry: Entry) -> tuple[Content, str]:
    """With the stamp to keep. After a failure the next build tries again: a share may answer."""
    with faults.recording() as failed, faults.confined(entry.path, faults.NOT_PARSED):
        content = read_text(job.root, entry, job.settings)
        has_failed = content.reason == UNREADABLE and entry.skip_reason != UNREADABLE
        return content, FAILED if has_failed else entry.stamp
    return Content(None, failed[entry.path]), FAILED


def _changed_paths(old: dict[str, FileState], new: dict[str, FileState]) -> frozenset[str]:
    edited = (p for p in old.keys() & new.keys() if old[p].content_id != new[p].content_id)
    return frozenset([*edited, *old.keys() ^ new.keys()])


class _FileReader:
    """Gathers the rows of one file after another."""

    def __init__(self, job: ExtractionJob) -> None:
        self.job = job
        self.cache = FactsCache(job.folder, job.versions)
        self.rows: Rows = defaultdict(list)
        self.parsed_files = 0

    def add(self, path: str, content: Content, language: str | None, state: FileState) -> FileState:
        """Returns the file's state, which after a fault has it read again by the next build."""
        file = File(path, language, is_test_path(path), "skipped", content.reason, 0)
        if content.text is None:
            self.rows[FILES].append(file)
            return state
        source = SourceFile(self.job.repo, path, content.text)
        file = file._replace(language=language or "text", line_count=len(source.lines))
        rows: Rows = {}
        with faults.recording() as failed, faults.confined(path, faults.NOT_PARSED):
            if content.may_be_parsed:
                file, rows = self._parse(file, source, state)
        if failed:
            file = file._replace(reason="; ".join(filter(None, [failed[path], file.reason])))
            state = FileState(FAILED, digest(state.content_id, file.reason), None)
        rows[FILES] = [file._replace(status="partial" if file.reason else "indexed")]
        if C0 not in rows:
            rows[C0] = chunk_file(source, None)
        for table, own in rows.items():
            self.rows[table] += own
        return state

    def _parse(self, file: File, source: SourceFile, state: FileState) -> tuple[File, Rows]:
        if not state.language and (markup := detect_format(source)):
            self.parsed_files += 1
            return file._replace(language=markup), document_rows(source, markup)
        facts = self.cache.find(state) if state.language else None
        if state.language and facts is None:
            self.parsed_files += 1
            limit_s = self.job.settings.parse_time_limit_s
            facts = self.cache.put(state, parsers.parse(source.text, state.language, limit_s))
        rows: Rows = {table: make(source, facts) for table, make in _FILE_LAYERS.items()}
        if facts is None:
            return file, rows
        rows[OUTLINES] = outline_rows(source.path, facts)
        return file._replace(reason=file.reason or facts.problem), rows
