"""Whether the code has a name at all, and what it has instead."""

import re

from opora.layers.core.words import split_identifier
from opora.queries.audit.claims import ONLY_IN_PROSE, Place, Ruling
from opora.queries.audit.codebase import (
    PROSE_ROLES,
    TYPES,
    Codebase,
    occurrences,
    remembered,
)
from opora.queries.audit.cues import known, standard_names
from opora.queries.audit.reading import suffix_of

_MAX_PREFIX_WORDS = 3
_ACCESSOR = re.compile(r"(?:get|set|is|with)([A-Z])(\w*)")
_MIGRATION = re.compile(r"(?i)migrat|upgrade|/versions/")
_SCHEMA = re.compile(r"(?i)model|entit|schema|migrat|domain|conf|\.(?:sql|xml|proto|ya?ml|toml)$")
_UNDOING = re.compile(r"(?i)[._/]down\b")
_REMOVAL = re.compile(
    r"(?is)(?:drop|remove|(?<!on[ _])delete|rename)"
    r"(?:(?!\b(?:to|add|new_name)\b|create|;).){0,150}$"
)


@remembered
def name_ruling(code: Codebase, name: str, is_code: bool) -> Ruling | None:
    """`is_code` if the answer calls it, or says that it is a function or a class."""
    if len(name) < 2 or (name.lower() in known("keywords") and not is_code):
        return None
    if defined := code.defined(name):
        own = defined[0]
        return Ruling("supported", f"{own.kind} {own.qualified_name}", code.place(own))
    if place := code.in_code(name):
        if name in code.libraries or name in standard_names():
            return Ruling("external", "a library's, which this code uses", place)
        return removed(code, name) or Ruling("supported", "written in the code", place)
    if name in standard_names() or re.fullmatch(r"__\w+__", name) or name in known("keywords"):
        return Ruling("external", "the language's own")
    if module := as_a_module(code, name):
        return module
    if place := _generated_accessor(code, name):
        return Ruling("unchecked", "may be a generated accessor of this field", place)
    if not is_code and (place := code.in_any_spelling(name)) and not _is_misspelt(code, name):
        return Ruling("supported", "written in another case", place)
    if name.count("_") > 2 and (place := put_together(code, name)):
        return Ruling("supported", "put together of this and a prefix", place)
    if place := code.in_text(name):
        is_stale = len(split_identifier(name)) > 1 and (is_code or not _is_documented(code, name))
        return Ruling("invented" if is_stale else "unchecked", ONLY_IN_PROSE, place)
    if not is_code and len(split_identifier(name)) < 2:
        return None  # a value, or any word that the author set off
    return invented(code, name)


def put_together(code: Codebase, name: str) -> Place | None:
    """A metric or a variable often has the product's name before what the code has in quotes."""
    words = name.split("_")
    if words[0].lower() not in code.title:
        return None
    for start in range(1, min(len(words), _MAX_PREFIX_WORDS + 1)):
        rest = words[start:]
        joined = "}" + "_".join(rest) + r"\b"
        # A single word is in quotes somewhere in any code.
        quoted = "|[\"'`]" + "[_.-]".join(rest).lower() + "[\"'`]" if rest[1:] else ""
        files = list(code.sources_with(" ".join(rest)))
        if files and (place := next(code.matches(re.compile(joined + quoted), files), None)):
            return place
    return None


def as_a_module(code: Codebase, name: str) -> Ruling | None:
    files = [] if name.isupper() else code.module(name)
    files = files or [file for file in code.files_with(name) if _migration(code, file) == name]
    return Ruling("supported", "a file or folder", Place(code.path(files[0]))) if files else None


def _migration(code: Codebase, file: int) -> str | None:
    """Its name, which follows its number."""
    found = re.search(r"/\w*\d[_-]+(\w+)\.\w+$", code.path(file))
    return found[1] if found else None


def _is_documented(code: Codebase, name: str) -> bool:
    """A manual also names libraries' classes and other programs' keys: `proxy_buffers`."""
    documents = (file for file in code.files_with(name) if code.role(file) == "document")
    return (name[0].isupper() or name.islower()) and code.first_with(name, documents) is not None


def _is_misspelt(code: Codebase, name: str) -> bool:
    """A field has other spellings in JSON or SQL, but a function or a class has only its own."""
    if len(split_identifier(name)) < 2 or not (place := code.in_any_spelling(name)):
        return False
    real, _ = code.spelling(code.files_at(place.path)[0], name) or (name, 0)
    kinds = {own.kind for own in code.defined(real)}
    if kinds & {"function", "method"}:
        # A method that stands for a field is written in lower case in JSON.
        return "function" in kinds or ("_" in real) != ("_" in name) or real[1:] != name[1:]
    if "-" in real or name.isupper():
        return False
    if "_" in name and ("_" not in real or real.isupper()) and not is_stored(code, name):
        return True
    # Python and JavaScript spell a field as it is stored, and a type is no field in any language.
    is_literal = suffix_of(place.path) in ("py", "js", "jsx", "ts", "tsx", "vue", "html")
    return name[0].isupper() or bool(kinds & TYPES) or (is_literal and "_" in name)


def is_stored(code: Codebase, name: str) -> Place | None:
    """Where a field is declared that an ORM or a serializer would write under this name."""
    for file in code.files_in_any_spelling(name):
        if found := code.spelling(file, name):
            fields = (own for own in code.defined(found[0]) if own.parent >= 0)
            is_a_field = any(code.index.symbol(own.parent).kind in TYPES for own in fields)
            if is_a_field or _SCHEMA.search(code.path(file)):
                return Place(code.path(file), found[1])
    return None


@remembered
def removed(code: Codebase, name: str) -> Ruling | None:
    """Migrations keep the names of the tables, columns and settings that they did away with."""
    files = [file for file in code.files_with(name) if code.role(file) not in PROSE_ROLES]
    files = [file for file in files if code.code_lines(file, name) and code.role(file) != "test"]
    if not files or not all(_MIGRATION.search(code.path(file)) for file in files):
        return None
    steps = [file for file in files if not _UNDOING.search(code.path(file))] or files
    last = max(steps, key=lambda file: [*map(int, re.findall(r"\d+", code.path(file)))])
    text = re.split(r"(?i)\bdown(?:grade)?\b", code.code_text(last))[0]
    *_, at = 0, *occurrences(text, name)
    if at and _REMOVAL.search(text[max(at - 200, 0) : at]):
        place = Place(code.path(last), text.count("\n", 0, at) + 1)
        return Ruling("invented", f"{name} is only in migrations, and this one removes it", place)
    return None


def invented(code: Codebase, name: str) -> Ruling:
    near = code.near_name(name)
    if near is None:
        return Ruling("invented", f"{name} is nowhere in the code")
    return Ruling(
        "invented", f"{name} is nowhere in the code; nearest: {near.name}", code.place(near)
    )


def lombok_field(code: Codebase, name: str) -> str | None:
    """The field for which Lombok would generate an accessor of this name."""
    accessor = _ACCESSOR.fullmatch(name) if "lombok" in code.libraries else None
    return accessor[1].lower() + accessor[2] if accessor else None


def _generated_accessor(code: Codebase, name: str) -> Place | None:
    if field := lombok_field(code, name):
        declared = re.compile(rf"private [^=;(]* {field}\b *[=;]")
        return next(code.matches(declared, code.files_with(field)), None)
    return None
