"""Environment variables and constants, which a library may also make of a setting's name."""

import re

from opora.queries.audit.checks.names import invented, put_together
from opora.queries.audit.claims import ONLY_IN_PROSE, Place, Ruling
from opora.queries.audit.codebase import Codebase, letters, remembered
from opora.queries.audit.cues import known, standard_names
from opora.queries.audit.reading import Answer
from opora.queries.audit.statements import Statement, nested_keys

_MIN_SIBLINGS = 3
_SETTINGS_FILE = re.compile(r"(?i)conf|setting|propert|application|option|env|flag|default")


def variable(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    return _ruling(code, said.subject.term.value)


@remembered
def _ruling(code: Codebase, name: str) -> Ruling:
    if place := code.in_code(name):
        return Ruling("supported", "written in the code", place)
    first = name.partition("_")[0]
    prefix = _prefix_of(code, name)
    if (prefix or _binds_variables(code)) and (place := _setting_behind(code, name, prefix)):
        return Ruling("supported", "made from the name of this setting", place)
    rest = name.removeprefix(prefix).strip("_")
    if prefix and "_" in rest and (place := code.in_code(rest)):
        return Ruling("supported", "put together of this and a prefix", place)
    # By Docker's custom, any variable has a twin that names a file with its value.
    if name.endswith("_FILE") and code.in_code(name[:-5]) and (place := code.in_code("_FILE")):
        return Ruling("supported", "made from the name of this variable", place)
    if _is_added_to_names(code, first) and (place := put_together(code, name)):
        return Ruling("supported", "put together of this and a prefix", place)
    is_a_tools = _is_a_tools(code, name)
    if place := code.in_text(name):
        if code.role(code.files_at(place.path)[0]) == "source" and not is_a_tools:
            return Ruling("invented", ONLY_IN_PROSE, place)
        return Ruling("supported", "documented", place)
    if is_a_tools:
        return Ruling("external", "a tool or a framework reads it")
    return invented(code, name)


@remembered
def _is_added_to_names(code: Codebase, prefix: str) -> bool:
    """Whether variables with this first word are in the manual, and hardly any in the sources."""
    pattern = re.compile(rf"\b{re.escape(prefix)}_[A-Z]")
    manuals = (file for file in code.files_with(prefix) if code.role(file) != "source")
    is_documented = any(pattern.search(code.text(file)) for file in manuals)
    return is_documented and code.variables_with(prefix) < _MIN_SIBLINGS


def _is_a_tools(code: Codebase, name: str) -> bool:
    first = name.partition("_")[0].lower()
    return (
        name in standard_names()
        or name.startswith(tuple(known("tool_variables")))
        or (first in known("spring_settings") and "springframework" in code.libraries)
    )


def _setting_behind(code: Codebase, name: str, prefix: str) -> Place | None:
    """Many libraries read a setting such as `smtp.port` from SMTP_PORT, or APP_SMTP_PORT."""
    pieces = [piece for piece in name.removeprefix(prefix).lower().split("_") if piece]
    whole = "".join(pieces)
    for word in dict.fromkeys((whole, pieces[-1], "".join(pieces[-2:]))):
        for file in code.files_with(word):
            if code.role(file) in ("source", "config") and _declares(code, file, pieces, prefix):
                place = code.spelt_in(file, whole) or code.spelt_in(file, pieces[-1])
                return place or Place(code.path(file))
    return None


def _declares(code: Codebase, file: int, pieces: list[str], prefix: str) -> bool:
    path, whole = code.path(file), "".join(pieces)
    if path.endswith((".yml", ".yaml")):
        keys = (letters(key).replace(".", "") for key in nested_keys(code.text(file)))
        return any(key.endswith(whole) or whole.startswith(key) for key in keys)
    if _SETTINGS_FILE.search(path):
        return _is_made_of(pieces, _keys(code, file))
    return bool(prefix) and _is_made_of(pieces, _capitals(code, file))


def _prefix_of(code: Codebase, name: str) -> str:
    """Its first word or two, if the code puts them before its settings' names."""
    words = name.split("_")[:-1]
    starts = ("_".join(words[:count]) for count in (2, 1))
    return next((start for start in starts if _is_a_prefix(code, start.lower())), "")


@remembered
def _is_a_prefix(code: Codebase, word: str) -> bool:
    """Whether the code, or a library that it sets up, puts the word before its settings' names."""
    word = re.escape(word)
    given = rf"(?i:env[\w.]*\([^()\n]{{0,40}}|prefix.{{0,40}})[\"'`](?i:{word})_*[\"'`]"
    joined = rf"[\"'`]{word.upper()}_+(?:[\"'`%]|[$#]?\{{)"
    files = code.sources_with(word)
    return next(code.matches(re.compile(f"{given}|{joined}"), files), None) is not None


def _binds_variables(code: Codebase) -> bool:
    return not code.libraries.isdisjoint(known("binders"))


@remembered
def _keys(code: Codebase, file: int) -> frozenset[str]:
    """What a file may declare as a setting or a section: what starts a line, or a string."""
    declared = r"(?m)^[ \t-]*(?:(?:type|class|private [\w<>]+) )?([\w.-]+)|[\"']([\w.-]+)[\"']"
    keys = (first or quoted for first, quoted in re.findall(declared, code.code_text(file)))
    return frozenset(letters(piece) for key in keys for piece in key.split("."))


@remembered
def _capitals(code: Codebase, file: int) -> frozenset[str]:
    return frozenset(map(letters, re.findall(r"[\"']([A-Z][A-Z\d_]+)[\"']", code.text(file))))


def _is_made_of(pieces: list[str], words: frozenset[str]) -> bool:
    ends = {0}
    for stop in range(1, len(pieces) + 1):
        if any("".join(pieces[start:stop]) in words for start in ends):
            ends.add(stop)
    return len(pieces) in ends
