"""The library calls whose effects are known (data/code_facts.toml)."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from opora.data import read_toml


class KnownCall(NamedTuple):
    kind: str
    value: str = "argument"
    position: int = 0
    keywords: str = ""
    access: str | None = None


def expand(pattern: str) -> Iterator[str]:
    """Each name that a pattern stands for.

    >>> list(expand("os.{getenv,environ.get}"))
    ['os.getenv', 'os.environ.get']
    """
    if braces := re.search(r"\{(.*?)\}", pattern):
        for option in braces[1].split(","):
            yield from expand(pattern[: braces.start()] + option + pattern[braces.end() :])
    else:
        yield pattern


@cache
def words(table: str, key: str) -> frozenset[str]:
    patterns = read_toml("code_facts")[table][key].split()
    return frozenset(name for each in patterns for name in expand(each))


@cache
def known_calls() -> dict[str, KnownCall]:
    found: dict[str, KnownCall] = {}
    for entry in read_toml("code_facts")["call"]:
        call = KnownCall(**{key: value for key, value in entry.items() if key != "names"})
        found |= {name: call for each in entry["names"].split() for name in expand(each)}
    for error in read_toml("code_facts")["raises"]:
        found |= dict.fromkeys(words("raises", error), KnownCall("raises", error))
    return found


@cache
def known_verbs() -> frozenset[str]:
    """The last names of those calls. No other call is worth resolving."""
    # What `environ.Env()` and `Config()` make is called through a variable, by custom one of these.
    return frozenset(name.rpartition(".")[2] for name in known_calls()) | {"env", "config"}
