"""What every reader yields: batches of rows as text, and the rows that it could not use."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import polars as pl

from opora.queries.logs.settings import FIELDS, LogField

BATCH_ROWS = 20_000


class Batch(NamedTuple):
    rows: pl.DataFrame  # line, extra, and each field as the log spells it
    raw: Callable[[int], str]  # a row's original text, by its index in the batch


class Unused(NamedTuple):
    kind: Literal["reject", "skip"]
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
    fields: Mapping[LogField, pl.Series],
    extra: pl.Series | None,
    raw: Callable[[int], str],
) -> Batch:
    absent = pl.lit(None, pl.String)
    rows = pl.DataFrame({"line": pl.Series(lines, dtype=pl.Int64)}).with_columns(
        **{field: fields.get(field, absent) for field in FIELDS},
        extra=absent if extra is None else extra,
    )
    return Batch(rows, raw)
