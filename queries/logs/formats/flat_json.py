"""JSON Lines of one flat shape, read as a table: Polars needs no Python object for each value.

Polars would bend a value to its column's type and pass over a key that it was not told of. So it
is given only lines that a pattern has shown to have the first one's keys and types.
"""

import json

import polars as pl

from opora.queries.logs.values import Record

MAX_KEYS = 50  # past it, the pattern for a whole line grows too large

_HEX = "[0-9a-fA-F]"
# Half an emoji, which Polars refuses, is not among these.
_CODE_POINT = rf"[0-9a-ce-fA-CE-F]{_HEX}{{3}}|[dD][0-7]{_HEX}{{2}}"
_EMOJI = rf"[dD][89abAB]{_HEX}{{2}}\\u[dD][c-fC-F]{_HEX}{{2}}"
_STRING = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u(?:{_CODE_POINT}|{_EMOJI}))*"'
_TYPES: dict[type, tuple[pl.DataType, str]] = {
    str: (pl.String(), _STRING),
    type(None): (pl.String(), _STRING),
    int: (pl.Int64(), r"0|-?[1-9][0-9]{0,17}"),
    float: (pl.Float64(), r"-?(?:0|[1-9][0-9]{0,14})\.[0-9]{1,20}"),
    bool: (pl.Boolean(), "true|false"),
}


def as_table(texts: list[str], first: Record) -> pl.DataFrame | None:
    """None unless every line has the first record's keys, in its order and with its types."""
    is_flat = all(type(value) in _TYPES for value in first.values())
    if not is_flat or len(first) > MAX_KEYS or "" in first:  # Polars would rename an empty key
        return None
    types = {key: _TYPES[type(value)] for key, value in first.items()}
    members = (f"(?:{_written(key)}): ?(?:{value}|null)" for key, (_, value) in types.items())
    content = "\n".join(texts).encode() + b"\n"
    pattern = rf"^(?:\{{{', ?'.join(members)}\}}\n)+$"
    if not pl.Series([content]).cast(pl.String).str.contains(pattern).item():
        return None
    return pl.read_ndjson(content, schema={key: dtype for key, (dtype, _) in types.items()})


def _written(key: str) -> str:
    spellings = {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    return "|".join(map(pl.escape_regex, sorted(spellings)))
