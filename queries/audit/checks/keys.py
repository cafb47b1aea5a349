"""The keys of settings and headers, which the code may spell otherwise or a piece at a time."""

import re

from opora.layers.core.words import split_identifier
from opora.queries.audit.checks.names import as_a_module, invented
from opora.queries.audit.claims import ONLY_IN_PROSE, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import known
from opora.queries.audit.statements import Statement
from opora.queries.audit.wording import listed_with

_KEY = re.compile(r"(?m)^[ -]*([\w.-]+) *[:=]")


def is_among_real_ones(said: Statement, code: Codebase) -> bool:
    """Whether the rest of its list is in the code, which makes even a plain word a claim."""
    others = [other.term.value for other in listed_with(said.subject)]
    return len(others) > 1 and said.text.isalpha() and all(map(code.in_code, others))


def key_ruling(code: Codebase, name: str) -> Ruling:
    """That of a setting or a header, whose case and separators a library may change."""
    if place := code.in_code(name) or code.in_any_spelling(name):
        return Ruling("supported", "written here", place)
    if place := code.in_text(name):
        if code.role(code.files_at(place.path)[0]) == "source":
            return Ruling("invented", ONLY_IN_PROSE, place)
        return Ruling("supported", "documented", place)
    if folder := as_a_module(code, name):
        return folder
    if name.lower().startswith(tuple(known("headers"))):
        return Ruling("external", "a header of HTTP")
    return invented(code, name)


def sample_key(said: Statement, code: Codebase) -> Ruling | None:
    """A block of settings may be any program's, unless its section or other keys are the code's."""
    assert said.block
    key, name = said.subject.term.value, said.subject.term.last_name
    if code.in_text(name) or code.in_any_spelling(name.replace("-", "_")):
        return None
    keys = _KEY.findall(said.block.code)
    is_a_tools = {keys[0].partition(".")[0], key.partition(".")[0]} & known("standard_settings")
    others = [own for own in keys if own != name]
    is_telling = others[2:] or any(split_identifier(own)[1:] for own in others)
    is_among_own = not is_a_tools and is_telling and all(_is_in_source(code, o) for o in others)
    return missing_key(code, key) or (invented(code, name) if is_among_own else None)


def _is_in_source(code: Codebase, key: str) -> bool:
    files = code.sources_with(key)
    return code.first_with(key, files) is not None


def scoped_ruling(code: Codebase, name: str) -> Ruling | None:
    """`orders:export` is taken for the repository's if the code has others of its scope."""
    if place := code.in_text(name):
        return Ruling("supported", "written here", place)
    scope = name.partition(":")[0]
    files = code.sources_with(scope)
    place = next(code.matches(re.compile(rf"[\"']{scope}:[a-z][\w:-]*[\"' ]"), files), None)
    return place and Ruling("invented", f"{name} is nowhere in the code", place)


def nested_key(code: Codebase, key: str) -> Ruling | None:
    """A key of nested settings is written a piece to a line."""
    pieces = key.split(".")
    for file in code.files_with(pieces[-1].replace("-", " ")):
        if code.role(file) == "config" and all(code.spelling(file, piece) for piece in pieces):
            return Ruling("supported", "a key of this file", code.spelt_in(file, pieces[-1]))
    return None


def scattered_key(code: Codebase, key: str) -> Ruling | None:
    """Each piece of a long key may be a common word, but some file must have them all."""
    pieces = key.split(".")
    if len(pieces) < 3 or not key.islower():
        return None
    files = code.files_with(" ".join(pieces))
    if any(all(code.spelling(file, piece) for piece in pieces) for file in files):
        return None
    return Ruling("invented", f"no file has all the pieces of {key}")


def bound_key(code: Codebase, key: str) -> Ruling | None:
    """A library may make a setting's key of a prefix in quotes and the name of a field."""
    prefix, _, name = key.rpartition(".")
    section = code.in_code(f'"{prefix}"') if key.islower() and "." in prefix else None
    if not section and "-" not in name:
        return None
    if place := code.in_any_spelling(name):
        return Ruling("supported", "written in another case", place)
    return section and Ruling("invented", f"{prefix} has no such setting", section)


@remembered
def missing_key(code: Codebase, key: str) -> Ruling | None:
    """A key that is written nowhere, under a section that is the repository's own."""
    section = key.partition(".")[0]
    is_own = section in known("spring_settings") and "springframework" not in code.libraries
    if not is_own and section in known("standard_settings"):
        return None
    files = (file for file in code.files_with(section) if code.role(file) == "config")
    place = next(code.matches(re.compile(rf"(?m)^{section}[:.]"), files), None)
    if place is None or code.in_text(key) or nested_key(code, key):
        return None
    return Ruling("invented", f"{section} has no such setting", place)
