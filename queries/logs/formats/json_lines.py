"""JSON Lines: a value a line."""

from collections.abc import Iterable
from itertools import repeat
from operator import add
from typing import Any

import msgspec

from opora.queries.logs.batch import Reading, Unused, reject, skip
from opora.queries.logs.files import OpenLog
from opora.queries.logs.formats.plain_lines import why_not_data
from opora.queries.logs.lines import Lines, split_lines
from opora.queries.logs.records import RecordReader
from opora.queries.logs.values import MAX_NESTING, is_too_deep, parse_json

_DECODER = msgspec.json.Decoder()


def read_json_lines(log: OpenLog, text: Iterable[str]) -> Reading:
    records = RecordReader(log)
    for block in split_lines(text, log.settings.max_row_chars):
        if isinstance(block, Unused):
            yield block
        elif (values := _all_at_once(block.texts)) is not None:
            lines = range(block.first, block.first + len(values))
            yield from records.read(lines, values, block.texts.__getitem__)
        else:
            yield from _one_by_one(block, records)
    yield from records.finish()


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
