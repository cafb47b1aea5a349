"""The library calls whose effects are known (data/code_facts.toml)."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from opora.data import DATA


class KnownCall(NamedTuple):
    kind: str
    value: str = "argument"
    position: int = 0
    keywords: str = ""
    access: str | None = None


@cache
def _document() -> dict[str, Any]:
    return tomllib.loads((DATA / "code_facts.toml").read_text(encoding="utf-8"))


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
    return frozenset(name for each in _document()[table][key].split() for name in expand(each))


@cache
def known_calls() -> dict[str, KnownCall]:
    found: dict[str, KnownCall] = {}
    for entry in _document()["call"]:
        call = KnownCall(**{key: value for key, value in entry.items() if key != "names"})
        found |= {name: call for each in entry["names"].split() for name in expand(each)}
    for error in _document()["raises"]:
        found |= dict.fromkeys(words("raises", error), KnownCall("raises", error))
    return found


@cache
def known_verbs() -> frozenset[str]:
    """The last names of those calls. No other call is worth resolving."""
    # What `environ.Env()` and `Config()` make is called through a variable, by custom one of these.
    return frozenset(name.rpartition(".")[2] for name in known_calls()) | {"env", "config"}
