"""Writes the file that `store` reads."""

import io
import json
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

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
        values = values.fill_null("")
        start = self._file.tell()
        _write_plainly(values.to_frame(), self._file)
        self._arrays[name] = ("B", start, self._file.tell())
        self.array(f"{name}:offsets", _offsets(values))

    def labels(self, name: str, values: pl.Series) -> None:
        """A column of a few distinct strings, kept as codes."""
        distinct, codes = numbered(values.fill_null(""))
        self._labels[name] = distinct.to_list()
        self.array(name, codes.astype(np.uint16))

    def table(
        self, name: str, rows: pl.DataFrame, row: type[Any], labels: tuple[str, ...] = ()
    ) -> None:
        """The columns that the row type names. A null becomes "" or -1."""
        for field in row._fields:
            column, values = f"{name}.{field}", rows[field]
            if field in labels:
                self.labels(column, values)
            elif values.dtype == pl.String:
                self.strings(column, values)
            elif values.dtype.is_integer():
                self.array(column, values.cast(pl.Int32).fill_null(-1).to_numpy())
            else:
                self.array(column, values.fill_null(False).to_numpy())

    def groups(self, name: str, keys: pl.Series, size: int, rows: pl.Series | None = None) -> None:
        """Group rows, by default the keys' positions, by a number below `size`. Order is kept."""
        pairs = pl.DataFrame(
            {"key": keys, "row": pl.int_range(len(keys), eager=True) if rows is None else rows}
        )
        ordered = pairs.drop_nulls().sort("key", maintain_order=True).cast(pl.Int32)
        sizes = np.bincount(ordered["key"].to_numpy(), minlength=size)
        self.array(f"{name}:starts", running_total(sizes))
        self.array(f"{name}:rows", ordered["row"].to_numpy())

    def lookup(self, name: str, keys: pl.Series) -> None:
        """Group positions by a string, or by each string of a list."""
        pairs = keys.to_frame("key").with_row_index("row")
        if keys.dtype == pl.List:
            pairs = pairs.with_columns(pl.col("key").list.unique()).explode("key")
        pairs = pairs.filter(pl.col("key") != "", ~pl.col("key").str.contains("\n", literal=True))
        distinct, numbers = numbered(pairs["key"])
        self.strings(f"{name}:keys", distinct)
        self.groups(name, pl.Series(numbers), len(distinct), pairs["row"])

    def lines(self, name: str, texts: pl.Series) -> NDArray[np.int64]:
        """Texts, to be read back by line. Returns the number of each text's first line."""
        start, ends = self._file.tell(), [np.zeros(1, np.int64)]
        # In slices, so that the repository's text is never in memory twice.
        for part in texts.to_frame().iter_slices(1_000):
            content = io.BytesIO()
            _write_plainly(part, content)
            line_feeds = np.flatnonzero(np.frombuffer(content.getbuffer(), np.uint8) == ord("\n"))
            ends.append(line_feeds + (self._file.tell() - start + 1))
            self._file.write(content.getbuffer())
        self._arrays[name] = ("B", start, self._file.tell())
        offsets = np.concatenate(ends)
        self.array(f"{name}:offsets", offsets)
        return offsets.searchsorted(_offsets(texts))

    def finish(self) -> None:
        start = self._file.tell()
        directory = {"version": FORMAT_VERSION, "arrays": self._arrays, "labels": self._labels}
        self._file.write(json.dumps(directory).encode())
        self._file.write(start.to_bytes(TRAILER_BYTES, "little"))


def _write_plainly(strings: pl.DataFrame, file: BinaryIO) -> None:
    # Unquoted CSV is the strings as they are, each with a line feed, and no copy is made.
    strings.write_csv(file, include_header=False, quote_style="never")


def _offsets(strings: pl.Series) -> NDArray[np.int64]:
    return running_total(strings.str.len_bytes().to_numpy() + 1)


def numbered(values: pl.Series) -> tuple[pl.Series, NDArray[np.int32]]:
    """The distinct strings in order, and each value's place among them, hashing each only once."""
    codes = values.cast(pl.Categorical(pl.Categories.random())).to_physical().to_numpy()
    examples = np.zeros(int(codes.max()) + 1 if len(codes) else 0, np.int64)
    examples[codes] = np.arange(len(codes))
    distinct = values.gather(examples)
    places = (distinct.rank("dense") - 1).cast(pl.Int32).to_numpy()
    return distinct.unique().sort(), places[codes]


def running_total(sizes: NDArray[Any]) -> NDArray[np.int64]:
    """Where each item starts and, last, where they all end."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
