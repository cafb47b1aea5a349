"""What every reader yields: batches of rows as text, and the rows that it could not use."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from opora.queries.logs.settings import FIELDS

BATCH_ROWS = 50_000
BATCH_BYTES = 2**23

EMPTY_ROW = "empty row"

# Beside the log's fields, an export may say by what name a reply knows its question, and that a
# row is only such a reply: "said", or "echo" if it repeats one.
PAIRING = ("message", "reply")

Kind = Literal["reject", "skip"]


class Batch(NamedTuple):
    rows: pl.DataFrame  # line, extra, and each field as the log spells it
    raw: Callable[[int], str]  # a row's original text, by its index in the batch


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
    absent = pl.Series(dtype=pl.String).clear(len(lines))
    if isinstance(lines, range):
        numbers = pl.int_range(lines.start, lines.stop, eager=True)
    else:
        numbers = pl.Series(lines, dtype=pl.Int64)
    columns = {field: fields.get(field, absent) for field in (*FIELDS, *PAIRING)}
    rows = {"line": numbers, **columns, "extra": absent if extra is None else extra}
    return Batch(pl.DataFrame(rows), raw)


def merged(batches: Sequence[tuple[str, Batch]]) -> Batch:
    """Batches from any files as one, with a `source` column."""
    sizes = [len(batch.rows) for _, batch in batches]
    starts = [0, *accumulate(sizes)]

    def raw(index: int) -> str:
        number = bisect_right(starts, index) - 1
        return batches[number][1].raw(index - starts[number])

    sources = pl.Series([source for source, _ in batches])
    rows = pl.concat((batch.rows for _, batch in batches), rechunk=True)
    owners = np.repeat(np.arange(len(batches)), sizes)
    return Batch(rows.with_columns(source=sources.gather(owners)), raw)
