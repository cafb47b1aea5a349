"""The Russian and English words by which documents are understood (data/documents.toml)."""

import re
from functools import cache, reduce
from typing import Any

from opora.data import read_toml


@cache
def entry(key: str) -> Any:
    """The list or table under a dotted key."""
    return reduce(dict.__getitem__, key.split("."), read_toml("documents"))


@cache
def words(key: str) -> frozenset[str]:
    """The words of a space-separated entry."""
    return frozenset(entry(key).split())


def first_match(key: str, text: str) -> str | None:
    """The name of the first entry of a table whose expressions match the text."""
    return next((name for name in entry(key) if pattern(f"{key}.{name}").search(text)), None)


@cache
def pattern(key: str) -> re.Pattern[str]:
    """Matches any of an entry's expressions, in any case. A space matches a line break too."""
    return re.compile("|".join(entry(key)).replace(" ", r"\s"), re.IGNORECASE)
