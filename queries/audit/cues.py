"""The words of data/audit, as patterns and sets."""

import re
import tomllib
from functools import cache
from typing import Any

from opora.data import DATA

# What stands for a name, a path or any other mention in the text that cues are matched against.
MENTION = "§"


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "audit" / f"{name}.toml").read_text("utf-8"))


def phrases(name: str) -> str:
    """A pattern for any phrase of a list in cues.toml."""
    section, _, key = name.rpartition(".")
    listing = (_read("cues")[section] if section else _read("cues"))[key]
    ordered = sorted(filter(None, map(str.strip, listing.split(","))), key=len, reverse=True)
    patterns = (re.escape(phrase).replace(r"\*", r"\w*") for phrase in ordered)
    return rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)"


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
    listing = (DATA / "standard_names.txt").read_text("utf-8")
    return frozenset(re.sub(r"(?m)^#.*", "", listing).split()) | known("standard")
