"""What every reader yields: batches of rows as text, and the rows that it could not use."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.queries.logs.settings import FIELDS

BATCH_ROWS = 50_000
BATCH_BYTES = 2**23

EMPTY_ROW = "empty row"

# Two more columns, for pairing an export's replies with their questions. `message` is an id that
# both have. `reply` is set on a row that is only a reply: "said", or "echo" if it repeats one.
PAIRING = ("message", "reply")

Kind = Literal["reject", "skip"]


class Batch(NamedTuple):
    lines: Sequence[int]
    texts: Mapping[Any, pl.Series]  # `extra`, and those fields that the log has, as it spells them
    raw: Callable[[int], str]  # a row's original text, by its index in the batch


class Merged(NamedTuple):
    rows: pl.DataFrame  # source, line, extra and every field
    raw: Callable[[int], str]


class Unused(NamedTuple):
    kind: Kind
    line: int | None  # None for a whole file or sheet
    reason: str
    raw: str


Reading = Iterator[Batch | Unused]


def reject(line: int | None, reason: str, raw: str = "") -> Unused:
    """A row that should have held a question, and cannot be used."""
    return Unused("reject", line, reason, raw)


def skip(line: int | None, reason: str, raw: str = "") -> Unused:
    """A row that is sound, and is not a question."""
    return Unused("skip", line, reason, raw)


def batch_of(
    lines: Sequence[int],
    fields: Mapping[Any, pl.Series],
    extra: pl.Series | None,
    raw: Callable[[int], str],
) -> Batch:
    return Batch(lines, fields if extra is None else {**fields, "extra": extra}, raw)


def merged(batches: Sequence[tuple[str, Batch]]) -> Merged:
    """Batches from any files as one frame."""
    sizes = [len(batch.lines) for _, batch in batches]
    starts = [0, *accumulate(sizes)]
    absent = pl.Series(dtype=pl.String).clear(starts[-1])

    def raw(index: int) -> str:
        number = bisect_right(starts, index) - 1
        return batches[number][1].raw(index - starts[number])

    def column(name: str) -> pl.Series:
        if not any(name in batch.texts for _, batch in batches):
            return absent
        parts = [b.texts[name] if name in b.texts else absent[: len(b.lines)] for _, b in batches]
        return pl.concat(parts, rechunk=True)

    sources = pl.Series([source for source, _ in batches])
    columns = {
        "line": np.concatenate([_as_array(batch.lines) for _, batch in batches]),
        **{name: column(name) for name in (*FIELDS, *PAIRING, "extra")},
        "source": sources.gather(np.repeat(np.arange(len(batches)), sizes)),
    }
    return Merged(pl.DataFrame(columns), raw)


def _as_array(lines: Sequence[int]) -> NDArray[np.int64]:
    if isinstance(lines, range):
        return np.arange(lines.start, lines.stop, dtype=np.int64)
    return np.array(lines, np.int64)
