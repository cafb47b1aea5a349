"""Keeping secrets out of everything that is stored from a log."""

import re
from functools import lru_cache
from typing import Any

import polars as pl

from opora.layers.core.frames import masked_column
from opora.layers.core.masking import SECRET_PREFILTER, mask_secrets
from opora.queries.logs.decoding import UNDECODABLE
from opora.queries.logs.values import parse_json, to_json, unescaped

MAX_RAW_CHARS = 2_000
# Masking comes before the cut, and looks past it: half a key is no longer recognised as one.
_LOOK_PAST_CHARS = 4_000
_UNPRINTABLE = re.compile(f"[\x00\ud800-\udfff{UNDECODABLE}]")
# The same questions come again in batch after batch.
_REMEMBERED_CHARS = 500
_remembered = lru_cache(maxsize=20_000)(mask_secrets)
_FREE_TEXT = (
    "query",
    "id",
    "repo",
    "conversation_id",
    "user",
    "role",
    "current_file",
    "logged_answer",
)


def masked_rows(rows: pl.DataFrame) -> pl.DataFrame:
    masks = {**dict.fromkeys(_FREE_TEXT, _masked_text), "extra": _masked_json}
    filled = [texts for texts in map(rows.get_column, masks) if texts.null_count() < len(texts)]
    return rows.with_columns(masked_column(t, SECRET_PREFILTER, masks[t.name]) for t in filled)


def masked_raw(raw: str) -> str:
    """A row's original text, fit to store."""
    if not raw:
        return raw
    head = _UNPRINTABLE.sub("\ufffd", raw[: MAX_RAW_CHARS + _LOOK_PAST_CHARS])
    masked = mask_secrets(head)
    # JSON may spell "пароль" in escapes, where the masker cannot see it.
    readable = unescaped(masked)
    if readable != masked and (further := mask_secrets(readable)) != readable:
        masked = further
    return masked if len(masked) <= MAX_RAW_CHARS else f"{masked[: MAX_RAW_CHARS - 1]}…"


def _masked_text(text: str) -> str:
    return _remembered(text) if len(text) <= _REMEMBERED_CHARS else mask_secrets(text)


def _masked_json(text: str) -> str:
    # As text first, since a key such as "password" marks its value; then each string unescaped.
    masked = mask_secrets(text)
    if masked == text and "\\" not in text:
        return text
    try:
        value = parse_json(masked)
    except ValueError:
        value = parse_json(text)
    return to_json(_masked_strings(value))


def _masked_strings(value: Any) -> Any:
    match value:
        case str():
            return mask_secrets(value)
        case list():
            return list(map(_masked_strings, value))
        case dict():
            return {mask_secrets(key): _masked_strings(item) for key, item in value.items()}
    return value
