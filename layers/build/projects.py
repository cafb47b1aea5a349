"""A build as the linker sees it."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np

from opora.layers.build.facts_cache import FactsCache
from opora.layers.build.manifest import Build, Subproject
from opora.layers.build.registry import C0
from opora.layers.build.staged import StagedTables, scan
from opora.layers.core.reads import among, read
from opora.layers.core.table import Key, Table
from opora.layers.semantics.project import Project, outline_keys
from opora.layers.syntax.facts import FileFacts


class FileOutline(NamedTuple):
    """The keys by which a search of the whole repository finds a file, without loading any."""

    path: str
    keys: list[Key]


OUTLINES = Table("outlines", FileOutline)


def outline_rows(path: str, facts: FileFacts) -> list[FileOutline]:
    keys = list(map(_number, outline_keys(path, facts)))
    return [FileOutline(path, keys)] if keys else []


def _number(key: str) -> Key:
    # 63 bits, which the JSON that lists are loaded through can carry.
    return Key(int.from_bytes(blake2b(key.encode(), digest_size=8).digest()) >> 1)


def checksums(keys: Iterable[str]) -> list[int]:
    """Stand-ins for the keys that something depended on. A clash costs only needless work."""
    return sorted(map(crc32, map(str.encode, keys)))


class Sources:
    """A build's facts, texts and outlines, which a project loads as it needs them."""

    def __init__(self, folder: Path, build: Build) -> None:
        self._repo, self._large_folders = build.repo, build.large_folders
        self._files = build.files()
        self._languages = {path: state.language for path, state in self._files.items()}
        self._facts = FactsCache(folder, build.versions)
        self._tables = StagedTables(folder / shard.extracted for shard in build.shards)

    def open_project(self, kind: type[Project], subproject: Subproject) -> Project:
        sources = self._load_facts, self._read_text, self._paths_with
        others = tuple(each for each in self._large_folders if not subproject.has(each))
        return kind(self._repo, self._languages, *sources, self._large_folders, others)

    def _load_facts(self, path: str) -> FileFacts | None:
        return self._facts.of(self._files[path])

    def _read_text(self, path: str) -> str:
        return "\n".join(read(self._tables, C0, "text", where=among("path", [path]))["text"])

    def _paths_with(self, key: str) -> Sequence[str]:
        keys, owners, paths = self._outlines
        number = np.uint64(_number(key))
        found = owners[keys.searchsorted(number) : keys.searchsorted(number, "right")]
        return [paths[owner] for owner in sorted(found.tolist())]

    @cached_property
    def _outlines(self) -> tuple[np.ndarray, np.ndarray, list[str]]:
        """Every key in order, the number of the file that has it, and the files' paths."""
        outlines = scan(self._tables.staged[OUTLINES.name]).collect()
        keys = outlines["keys"].explode(empty_as_null=False).to_numpy()
        owners = np.repeat(np.arange(len(outlines), dtype=np.int32), outlines["keys"].list.len())
        order = keys.argsort()
        return keys[order], owners[order], outlines["path"].to_list()
