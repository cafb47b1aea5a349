"""The words of data/audit, as patterns and sets."""

import re
import tomllib
from collections import defaultdict
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from opora.data import DATA

# What stands for a name, a path or any other mention in the text that cues are matched against.
MENTION = "§"


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "audit" / f"{name}.toml").read_text("utf-8"))


def _listed(name: str) -> list[str]:
    section, _, key = name.rpartition(".")
    listing = (_read("cues")[section] if section else _read("cues"))[key]
    return sorted(filter(None, map(str.strip, listing.split(","))), key=len, reverse=True)


def _pattern(phrase: str) -> str:
    return re.escape(phrase).replace(r"\*", r"\w*")


def phrases(name: str) -> str:
    """A pattern for any phrase of a list in cues.toml."""
    return rf"(?<!\w)(?:{'|'.join(map(_pattern, _listed(name)))})(?!\w)"


class Classes:
    """Some lists of phrases, to be found in a text word by word, and not by a pattern for each."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._starting_with = lru_cache(1 << 16)(self._find)

    def at(self, text: str, at: int, word: str) -> list[tuple[str, int]]:
        """The lists with a phrase that starts at this word, and where each phrase ends."""
        starting = self._starting_with(word)
        return [(name, found.end()) for name, own in starting if (found := own.match(text, at))]

    def _find(self, word: str) -> list[tuple[str, re.Pattern[str]]]:
        openings = (word, *(f"{word[:length]}*" for length in range(1, len(word) + 1)))
        return [
            (f"<{name}>", re.compile(rf"{_pattern(phrase)}(?!\w)"))
            for opening in openings
            for name, phrase in self._by_opening.get(opening, ())
        ]

    @cached_property
    def _by_opening(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for name in self._names:
            for phrase in _listed(name):
                found[re.split(r"[ .-]", phrase)[0]].append((name, phrase))
        return found


@cache
def cue(pattern: str) -> re.Pattern[str]:
    """Compile a pattern in which `<name>` stands for that list of phrases."""
    return re.compile(re.sub(r"(?<!\?P)<([a-z_.]+)>", lambda name: phrases(name[1]), pattern))


@cache
def nouns() -> re.Pattern[str]:
    """Matches a noun, in the group that is named after its kind."""
    kinds = _read("cues")["nouns"]
    return re.compile("|".join(f"(?P<{kind}>{phrases(f'nouns.{kind}')})" for kind in kinds))


@cache
def known(name: str) -> frozenset[str]:
    """A list of names.toml."""
    return frozenset(_read("names")[name].split())


@cache
def standard_names() -> frozenset[str]:
    return _words_of(DATA / "standard_names.txt") | known("standard")


@cache
def library_names() -> frozenset[str]:
    return _words_of(DATA / "audit" / "libraries.txt")


def _words_of(file: Path) -> frozenset[str]:
    return frozenset(re.sub(r"(?m)^#.*", "", file.read_text("utf-8")).split())
