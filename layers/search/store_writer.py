"""Writes the file that `store` reads."""

import io
import json
from typing import Any, BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.search.numbering import numbered, running_total, stable_order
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

    def names(self, name: str, values: list[str]) -> None:
        """A short list, which is read with the directory."""
        self._labels[name] = values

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
        has_key = keys.is_not_null()
        rows = has_key.arg_true() if rows is None else rows.filter(has_key)
        numbers, kept = keys.drop_nulls().to_numpy(), rows.cast(pl.Int32).to_numpy()
        if (numbers[1:] < numbers[:-1]).any():
            kept = kept.take(stable_order(numbers))
        self.array(f"{name}:starts", running_total(np.bincount(numbers, minlength=size)))
        self.array(f"{name}:rows", kept)

    def lookup(self, name: str, keys: pl.Series, rows: pl.Series | None = None) -> None:
        """Group rows, by default the keys' positions, by a string or by each string of a list."""
        pairs = keys.to_frame("key").with_row_index("row")
        if rows is not None:
            pairs = pairs.with_columns(row=rows)
        if keys.dtype == pl.List:
            pairs = pairs.with_columns(pl.col("key").list.unique()).explode("key")
        pairs = pairs.drop_nulls()
        distinct, places = numbered(pairs["key"])
        is_kept = (distinct != "") & ~distinct.str.contains("\n", literal=True)
        numbers = (is_kept.cum_sum().cast(pl.Int32) - 1).set(~is_kept, None)
        self.strings(f"{name}:keys", distinct.filter(is_kept))
        self.groups(name, numbers.gather(places), int(is_kept.sum()), pairs["row"])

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
