"""JSON Lines: a value a line."""

from collections.abc import Iterable
from itertools import repeat
from operator import add
from typing import Any

import msgspec
import polars as pl

from opora.queries.logs.batch import Reading, Unused, reject, skip
from opora.queries.logs.files import OpenLog
from opora.queries.logs.formats.flat_json import as_table
from opora.queries.logs.formats.plain_lines import why_not_data
from opora.queries.logs.lines import Lines, in_larger_chunks, split_lines
from opora.queries.logs.records import RecordReader
from opora.queries.logs.values import MAX_NESTING, as_record, is_too_deep, parse_json

# Fewer do not repay compiling a pattern.
MIN_TABLE_LINES = 1_000
# The objects made from so many fit in the processor's cache, and a damaged line slows only these.
LINES_DECODED_AT_ONCE = 2_000

_DECODER = msgspec.json.Decoder()


def read_json_lines(log: OpenLog, text: Iterable[str]) -> Reading:
    records = RecordReader(log)
    for block in split_lines(in_larger_chunks(text), log.settings.max_row_chars):
        if isinstance(block, Unused):
            yield block
        elif (table := _as_table(block, records)) is not None:
            yield records.read_table(block.numbers, table, block.texts.__getitem__)
        else:
            for part in block.split(LINES_DECODED_AT_ONCE):
                yield from _as_records(part, records)
    yield from records.finish()


def _as_table(block: Lines, records: RecordReader) -> pl.DataFrame | None:
    if len(block.texts) < MIN_TABLE_LINES:
        return None
    first = as_record(block.texts[0])
    return as_table(block.texts, first) if records.reads_as_table(first) else None


def _as_records(block: Lines, records: RecordReader) -> Reading:
    if (values := _all_at_once(block.texts)) is None:
        return _one_by_one(block, records)
    return records.read(block.numbers, values, block.texts.__getitem__)


def _all_at_once(texts: list[str]) -> list[Any] | None:
    if max(map(len, texts)) > 2 * MAX_NESTING:
        opened = map(add, map(str.count, texts, repeat("{")), map(str.count, texts, repeat("[")))
        if max(opened) > MAX_NESTING and any(map(is_too_deep, texts)):
            return None
    try:
        return list(map(_DECODER.decode, texts))
    except msgspec.DecodeError:
        return None


def _one_by_one(block: Lines, records: RecordReader) -> Reading:
    lines, values, texts = [], [], []
    for line, text in enumerate(block.texts, block.first):
        try:
            values.append(parse_json(text))
        except ValueError as error:
            if reason := why_not_data(text):
                yield skip(line, reason, text)
            else:
                yield reject(line, str(error) if block.ended else f"torn last line; {error}", text)
        else:
            lines.append(line)
            texts.append(text)
    yield from records.read(lines, values, texts.__getitem__)
