"""Single values of a log: JSON read leniently and within limits, and any value as text."""

import json
import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from itertools import accumulate
from typing import Any

import msgspec
import polars as pl

Record = dict[str, Any]

MAX_NESTING = 100
TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"

LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_ENCODER = msgspec.json.Encoder(enc_hook=str, order="sorted", decimal_format="number")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING.pattern})|,(?=\s*+(?:[}}\]]|$))", re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")
# A string ends with its line, so that one lost quote does not turn the rest inside out.
_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.?)*+"?|[\[\]{}]|[^\s"\[\]{},]++')
_ESCAPES = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_ESCAPED_WORD = re.compile(r"(?:\\u[0-9a-fA-F]{4}){2}")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def parse_json(text: str) -> Any:
    """A JSON value, forgiving NaN, trailing commas and half an emoji. ValueError says why not."""
    if is_too_deep(text):
        raise ValueError(TOO_DEEP)
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        pass
    try:
        value = LENIENT.decode(_STRING_OR_LAST_COMMA.sub(r"\1", text))
    except ValueError as error:
        raise ValueError(f"not valid JSON: {_problem_of(error)}") from None
    return without_surrogates(value, text)


def _problem_of(error: ValueError) -> str:
    # Python also refuses an integer of thousands of digits, with a plain ValueError.
    problem = error.msg if isinstance(error, json.JSONDecodeError) else "a number is too long"
    return re.sub(r"( starting)? at$", "", problem[0].lower() + problem[1:])


def is_too_deep(text: str) -> bool:
    if text.count("{") + text.count("[") <= MAX_NESTING:
        return False
    brackets = _BRACKET.finditer(_STRING.sub("", text))
    depths = accumulate(1 if bracket[0] in "[{" else -1 for bracket in brackets)
    return any(depth > MAX_NESTING for depth in depths)


def extent_of_json(text: str, start: int, next_row: str) -> int | None:
    """Where a value ends, valid or not: by its brackets, or where the next indented row opens.

    None if the text ends first.
    """
    depth = 0
    stop = text.find(next_row, start) if next_row != "\n{" else -1
    for token in _TOKEN.finditer(text, start, len(text) if stop < 0 else stop):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth <= 0:
            return token.end() if token.end() < len(text) else None
    return None if stop < 0 else stop


def without_surrogates(value: Any, source: str) -> Any:
    """Half an emoji, left where a logger cut a text short, cannot be stored as UTF-8."""
    if not _SURROGATE_ESCAPE.search(source):
        return value
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def embedded(value: Any) -> Any:
    """What a text holds, if that is JSON, however many times it was encoded."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = parse_json(value)
        except ValueError:
            break
    return value


def others(record: Record, *used: str) -> Record:
    """The record without some keys."""
    return {key: value for key, value in record.items() if key not in used}


def first(record: Record, *keys: str) -> Any:
    """The value of the first of the keys that is filled."""
    return next((record[key] for key in keys if record.get(key) not in (None, "")), None)


def as_record(value: Any) -> Record:
    value = embedded(value)
    return value if isinstance(value, dict) else {}


def as_records(value: Any) -> list[Record]:
    """The objects in a list."""
    value = embedded(value)
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def unescaped(text: str) -> str:
    """A text with its leftover \\uXXXX escapes read. A lone one may be what is asked about."""

    def letters(escapes: re.Match[str]) -> str:
        return bytes.fromhex(escapes[0].replace("\\u", "")).decode("utf-16-be", "replace")

    if not _ESCAPED_WORD.search(text):
        return text
    return _ESCAPES.sub(letters, text)


def to_json(value: Any) -> str:
    return _ENCODER.encode(value).decode()


def json_series(records: Sequence[Record]) -> pl.Series:
    lines = _ENCODER.encode_lines(records).decode().split("\n")
    return pl.Series(lines[:-1], dtype=pl.String)


def as_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, datetime | date | time):
        return value.isoformat()
    return to_json(value)


def text_series(values: Sequence[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {str}:
        return pl.Series(values, dtype=pl.String)
    if kinds == {int}:
        with suppress(OverflowError, TypeError):  # beyond 64 bits
            return pl.Series(values, dtype=pl.Int64).cast(pl.String)
    return pl.Series(list(map(as_text, values)), dtype=pl.String)


def column_as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype.is_float():
        return text_series(column.to_list())
    return column.cast(pl.String)


def map_distinct(texts: pl.Series, read: Callable[[str], Any], dtype: pl.DataType) -> pl.Series:
    """Labels and ratings repeat, so each distinct text is read once."""
    if texts.null_count() == len(texts):
        return pl.Series(dtype=dtype).clear(len(texts))
    distinct = texts.drop_nulls().unique()
    values = pl.Series(list(map(read, distinct)), dtype=dtype)
    known = pl.DataFrame({"text": distinct, "value": values})
    return texts.to_frame("text").join(known, on="text", how="left", maintain_order="left")["value"]
