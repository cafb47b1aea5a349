"""The features of a passage that no question changes: its file, its definition, its lines."""

import re
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from opora.data import read_toml
from opora.layers.core.words import split_identifier
from opora.layers.search.index import SearchIndex
from opora.layers.search.places import LINE_BITS, LINE_KINDS, kind_term
from opora.layers.search.store import Floats, Ints
from opora.queries.retrieval.lookup.graph import CALLABLE_KINDS
from opora.queries.retrieval.lookup.occurrences import Occurrences

ROLES = ("source", "config", "document", "changelog", "example", "test", "generated")
_TYPE_KINDS = ("class", "struct", "interface")
_DEEPEST = 6
# Added to a name's length, so that a name of one word is less of a find than a name of three.
_CHANCE_WORDS = 0.5


@cache
def _file_patterns() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(text, re.I) for name, text in read_toml("vocabulary/files").items()}


def file_fits(purpose: str, path: str) -> bool:
    return bool(_file_patterns()[purpose].search(path))


class Traits:
    def __init__(self, index: SearchIndex, occurrences: Occurrences) -> None:
        self._index, self._occurrences = index, occurrences
        self._file_names = [f"file_{name}" for name in (*_file_patterns(), *ROLES, "depth", "size")]
        # A question sees few of the files, so each is matched when it first comes up.
        self._files = np.zeros((len(index.paths), len(self._file_names)), np.float32)
        self._is_known = np.zeros(len(index.paths), bool)
        self._holder, self._headings = map(index.passages.reader, ("symbol", "headings"))
        self._name = index.symbols.reader("name")
        self._name_lengths = np.zeros(len(index.passages.column("file")), np.float32)

    @cached_property
    def names(self) -> list[str]:
        return [*self._file_names, *self._own[0]]

    def of(self, passages: Ints, files: Ints) -> Floats:
        """With a further axis, in the order of `names`."""
        for file in set(files[~self._is_known.take(files)].tolist()):
            self._files[file] = self._of_file(file)
            self._is_known[file] = True
        return np.concatenate([self._files.take(files, 0), self._own[1].take(passages, 0)], -1)

    @cached_property
    def line_kinds(self) -> NDArray[np.uint64]:
        """For each passage and each of LINE_KINDS, the lines of that kind."""
        lines = np.zeros((len(self._index.passages.column("file")), len(LINE_KINDS)), np.uint64)
        for column, kind in enumerate(LINE_KINDS):
            found = self._occurrences.find((kind_term(kind),))
            lines[found.passages, column] = found.lines
        return lines

    def name_lengths(self, passages: Ints) -> Floats:
        """How many words each one's definition or heading has in its name."""
        for passage in set(passages[self._name_lengths.take(passages) == 0].tolist()):
            holder = self._holder(passage)
            name = self._name(holder) if holder >= 0 else self._headings(passage).rpartition(">")[2]
            self._name_lengths[passage] = len(split_identifier(name)) + _CHANCE_WORDS
        return self._name_lengths.take(passages)

    def _of_file(self, file: int) -> list[float]:
        record = self._index.file(file)
        return [
            *(bool(pattern.search(record.path)) for pattern in _file_patterns().values()),
            *(record.role == role for role in ROLES),
            min(record.path.count("/"), _DEEPEST) / _DEEPEST,
            np.log1p(record.line_count) / 6,
        ]

    @cached_property
    def _own(self) -> tuple[list[str], NDArray[np.float16]]:
        index, passages = self._index, self._index.passages
        starts, holders = passages.column("start_line"), passages.column("symbol")
        lengths = passages.column("end_line") - starts + 1

        def of_holder(values: NDArray[np.generic]) -> Floats:
            # A passage in no definition has -1, and takes the zero at the end.
            return np.append(values, 0).astype(np.float32).take(holders)

        def holder_rows(symbols: Ints) -> Floats:
            return of_holder(np.bincount(symbols + 1, minlength=len(symbol_files) + 1)[1:])

        symbol_files = index.symbols.column("file")
        is_function = of_holder(index.symbols.where("kind", tuple(CALLABLE_KINDS)))
        is_module = of_holder(index.symbols.where("kind", ("module",)))
        shares = np.bitwise_count(self.line_kinds) / np.minimum(lengths, LINE_BITS)[:, None]
        columns = {
            "length": np.log(lengths) / 4,
            "tiny": lengths < 4,
            "opens_file": starts <= 2,
            "function": is_function,
            "class": of_holder(index.symbols.where("kind", _TYPE_KINDS)),
            "module": is_module,
            "has_effects": holder_rows(index.facts.column("symbol")) > 0,
            "entrypoint": holder_rows(index.entrypoints.column("symbol")) > 0,
            "used": np.log1p(holder_rows(index.relations.column("target"))) / 3 * (1 - is_module),
            "uses": np.log1p(holder_rows(index.relations.column("source"))) / 4 * is_function,
            **{f"share_{kind}": share for kind, share in zip(LINE_KINDS, shares.T, strict=True)},
        }
        return list(columns), np.column_stack(list(columns.values())).astype(np.float16)
