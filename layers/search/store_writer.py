"""Writes the file that `store` reads."""

import io
import json
from collections.abc import Iterable
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.numbering import running_total
from opora.layers.search.store import FORMAT_VERSION, TRAILER_BYTES

_ALIGNMENT_BYTES = 8


class StoreWriter:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._arrays: dict[str, tuple[str, int, int]] = {}
        self._labels: dict[str, list[str]] = {}

    def array(self, name: str, values: NDArray[Any]) -> None:
        self._file.write(bytes(-self._file.tell() % _ALIGNMENT_BYTES))
        start = self._file.tell()
        self._file.write(np.ascontiguousarray(values).data)
        # NumPy's code for 64 bits differs between platforms.
        code = "q" if values.dtype == np.int64 else values.dtype.char
        self._arrays[name] = (code, start, self._file.tell())

    def strings(self, name: str, values: pl.Series) -> None:
        content, offsets = encoded(values)
        self.text(name, [content], offsets)

    def text(self, name: str, pieces: Iterable[memoryview], offsets: NDArray[np.int64]) -> None:
        """Strings that are `encoded` already."""
        start = self._file.tell()
        self._file.writelines(pieces)
        self._arrays[name] = ("B", start, self._file.tell())
        self.array(f"{name}:offsets", offsets)

    def names(self, name: str, values: list[str]) -> None:
        """A short list, which is read with the directory."""
        self._labels[name] = values

    def lines(self, name: str, texts: pl.Series) -> NDArray[np.int64]:
        """Texts, to be read back by line. Returns the number of each text's first line."""
        start, ends = self._file.tell(), [np.zeros(1, np.int64)]
        # In slices, so that the repository's text is never in memory twice.
        for part in texts.to_frame().iter_slices(1_000):
            content, _ = encoded(part.to_series())
            line_feeds = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
            ends.append(line_feeds + (self._file.tell() - start + 1))
            self._file.write(content)
        self._arrays[name] = ("B", start, self._file.tell())
        offsets = np.concatenate(ends)
        self.array(f"{name}:offsets", offsets)
        return offsets.searchsorted(_offsets(texts))

    def finish(self) -> None:
        start = self._file.tell()
        directory = {"version": FORMAT_VERSION, "arrays": self._arrays, "labels": self._labels}
        self._file.write(json.dumps(directory).encode())
        self._file.write(start.to_bytes(TRAILER_BYTES, "little"))


def encoded(strings: pl.Series) -> tuple[memoryview, NDArray[np.int64]]:
    """The strings end to end, each with a line feed, and where each starts. A null is blank."""
    strings, content = strings.fill_null(""), io.BytesIO()
    # Unquoted CSV is the strings as they are.
    strings.to_frame().write_csv(content, include_header=False, quote_style="never")
    return content.getbuffer(), _offsets(strings)


def _offsets(strings: pl.Series) -> NDArray[np.int64]:
    return running_total(strings.str.len_bytes().to_numpy() + 1)
