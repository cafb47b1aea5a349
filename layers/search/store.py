"""Reads the file that holds a search index, through one memory map and without copying.

The file is a run of arrays, then their directory as JSON, then the directory's offset.
Opening it parses the directory alone; pages are read when a question touches them.
"""

import json
import mmap
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from opora.layers.core.errors import OporaError

# Raised whenever the file's layout or the meaning of a term changes.
FORMAT_VERSION = 2
FILE_NAME = "search.index"
SEGMENT_FILE_NAME = "search.segment"
TRAILER_BYTES = 8
_FENCE_SPACING = 16

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Row = TypeVar("Row", bound=tuple[Any, ...])


class Store:
    def __init__(self, folder: Path, name: str = FILE_NAME) -> None:
        path = folder / name
        try:
            with path.open("rb") as file:
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            start = int.from_bytes(self._map[-TRAILER_BYTES:], "little")
            directory = json.loads(self._map[start:-TRAILER_BYTES])
            if directory["version"] != FORMAT_VERSION:
                raise ValueError("another release wrote it")
        except (OSError, ValueError) as error:
            raise OporaError(
                f"the search index cannot be read ({error}).",
                f"Delete {folder}: it is rebuilt from the warehouse.",
                where=path,
            ) from error
        self._arrays: dict[str, tuple[Any, int, int]] = directory["arrays"]
        self.labels: dict[str, list[str]] = directory["labels"]

    def view(self, name: str) -> Any:
        """An array for reading single items, which it gives as plain Python values."""
        code, start, end = self._arrays[name]
        return memoryview(self._map)[start:end].cast(code)

    def array(self, name: str) -> NDArray[Any]:
        return np.asarray(self.view(name))

    def strings(self, name: str) -> "Strings":
        return Strings(self._map, self._arrays[name][1], self.view(f"{name}:offsets"))

    def reader(self, name: str) -> Callable[[int], Any]:
        """A function from a row's number to its value in a column of any type."""
        if f"{name}:offsets" in self._arrays:
            return self.strings(name).__getitem__
        values = self.view(name)
        if (labels := self.labels.get(name)) is not None:
            return lambda row: labels[values[row]]
        return values.__getitem__  # type: ignore[no-any-return]


class Strings:
    """UTF-8 strings laid end to end, each followed by a line feed."""

    def __init__(self, content: mmap.mmap, base: int, offsets: Sequence[int]) -> None:
        self._content, self._base, self._offsets = content, base, offsets

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, number: int) -> str:
        base, offsets = self._base, self._offsets
        return self._content[base + offsets[number] : base + offsets[number + 1] - 1].decode()

    def joined(self, first: int, stop: int) -> str:
        """The strings from `first` up to `stop`, with line feeds between them."""
        base, offsets = self._base, self._offsets
        return self._content[base + offsets[first] : base + offsets[stop] - 1].decode()

    def stop_within(self, first: int, stop: int, max_bytes: int) -> int:
        """How far towards `stop` the strings fit in so many bytes. The first always counts."""
        limit = self._offsets[first] + max_bytes
        if self._offsets[stop] <= limit:
            return stop
        return max(bisect_left(self._offsets, limit + 1, first, stop) - 1, first + 1)

    # The rest is for strings in sorted order.

    def find(self, text: str) -> int | None:
        # Most of the search runs on a plain list, and the rest on the bytes, with no decoding.
        fence = bisect_right(self._fences, text) - 1
        if fence < 0:
            return None
        first, base, offsets = fence * _FENCE_SPACING, self._base, self._offsets
        if self._fences[fence] == text:
            return first
        stop = min(first + _FENCE_SPACING, len(offsets) - 1)
        line = f"\n{text}\n".encode(errors="surrogatepass")
        at = self._content.find(line, base + offsets[first], base + offsets[stop])
        if at < 0:
            return None
        number = bisect_left(offsets, at + 1 - base, first, stop)
        # A path may hold a line feed of its own.
        return number if number < stop and self[number] == text else None

    def starting_with(self, prefix: str) -> range:
        return range(self._place(prefix), self._place(prefix + "\U0010ffff"))

    def _place(self, text: str) -> int:
        stop = bisect_left(self._fences, text) * _FENCE_SPACING
        return bisect_left(self, text, max(stop - _FENCE_SPACING, 0), min(stop, len(self)))

    @cached_property
    def _fences(self) -> list[str]:
        return [self[number] for number in range(0, len(self), _FENCE_SPACING)]

    def listed(self, numbers: range) -> list[str]:
        return self.joined(numbers.start, numbers.stop).split("\n") if numbers else []


class Rows(Generic[Row]):
    """A table, read by row as named tuples or by column as arrays."""

    def __init__(self, store: Store, name: str, row: type[Row]) -> None:
        self._store, self._name, self._row = store, name, row
        self.reader = cache(self._reader)
        self._readers = list(map(self.reader, row._fields))  # type: ignore[attr-defined]
        self.column = cache(self._column)
        self.where = cache(self._where)

    def __getitem__(self, number: int) -> Row:
        return tuple.__new__(self._row, [read(number) for read in self._readers])

    def _reader(self, field: str) -> Callable[[int], Any]:
        """For reading one field of many rows, without the cost of the others."""
        return self._store.reader(f"{self._name}.{field}")

    def _column(self, field: str) -> NDArray[Any]:
        return self._store.array(f"{self._name}.{field}")

    def labels(self, field: str) -> list[str]:
        """The values that the codes in a column of labels stand for."""
        return self._store.labels[f"{self._name}.{field}"]

    def _where(self, field: str, wanted: tuple[str, ...]) -> Mask:
        """For each row, whether its label in a column is among the wanted ones."""
        is_wanted = np.array([label in wanted for label in self.labels(field)], dtype=bool)
        return is_wanted.take(self.column(field))

    def having(self, field: str, wanted: tuple[str, ...], numbers: Ints) -> Ints:
        return numbers[self.where(field, wanted)[numbers]] if len(numbers) else numbers


class Groups:
    """For each number, such as a symbol's, the numbers of the rows that belong to it."""

    def __init__(self, store: Store, name: str) -> None:
        self._starts = store.view(f"{name}:starts")
        self._rows: Ints = store.array(f"{name}:rows")

    def __getitem__(self, key: int) -> Ints:
        return self._rows[self._starts[key] : self._starts[key + 1]]

    def count(self, key: int) -> int:
        return self._starts[key + 1] - self._starts[key]  # type: ignore[no-any-return]

    def of_all(self, keys: Sequence[int]) -> Ints:
        if len(keys) == 1:
            return self[keys[0]]
        return np.concatenate([self._rows[:0], *(self[key] for key in keys)])


class Lookup:
    """For each string, such as a name, the numbers of the rows that go by it."""

    def __init__(self, store: Store, name: str) -> None:
        self.keys = store.strings(f"{name}:keys")
        self._groups = Groups(store, name)

    def __getitem__(self, key: str) -> Ints:
        number = self.keys.find(key)
        return self._groups.of_all(() if number is None else (number,))


def run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    """Where each run of equal values starts."""
    is_start = np.ones(len(values), dtype=bool)
    is_start[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_start)
