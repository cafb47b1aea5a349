"""What a class has, and what it inherits from."""

import re

from opora.layers.core.words import split_identifier
from opora.layers.search.records import SymbolRecord
from opora.queries.audit.checks.names import lombok_field
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import (
    TYPES,
    Codebase,
    holds,
    occurrences,
    remembered,
)
from opora.queries.audit.cues import known, standard_names
from opora.queries.audit.reading import Answer, Mention
from opora.queries.audit.statements import Statement, is_given_as_defined
from opora.queries.audit.wording import is_a_plain_word, listed_with, noun_of

_MAX_HEADER_LINES = 5
_VALUES = ("constant", "variable")


def member(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    name = said.subject.term.value
    assert said.holder
    owner = said.holder.term.last_name
    if said.tie == "base":
        return _base(code, owner, name)
    if code.types(name) or not code.defined(name):
        return _field(said, code, owner)
    if said.tie == "beside" and not _is_stray(code, said.subject, owner, answer):
        return None
    if any(_has(code, owner, rival.term.value) for rival in said.rivals):
        return None
    ruling = member_ruling(code, owner, name)
    if ruling and ruling.is_false and not is_given_as_defined(said):
        # "`save` in `Checkout`" is also said of a call that the class makes.
        if place := written_in(code, _with_members(code, owner), name):
            return Ruling("supported", "written there", place)
        if any(_has_written(code, own, owner) for own in code.defined(name)):
            return None  # or of a class that a function makes: "`Cart` is filled in `load`"
    return ruling


def _has(code: Codebase, owner: str, name: str) -> bool:
    ruling = member_ruling(code, owner, name)
    return ruling is not None and not ruling.is_false


def _base(code: Codebase, heir: str, name: str) -> Ruling | None:
    """Only of the repository's own classes: nothing says what a library's inherit."""
    family = list(map(code.index.symbol, code.family(heir)))
    # Go has an interface without saying so.
    if not family or not code.types(name) or code.path(family[0].file).endswith(".go"):
        return None
    for own in family:
        if holds(code.index.text(own.file, own.start_line, own.line + _MAX_HEADER_LINES), name):
            return Ruling("supported", f"{heir} inherits from it", code.place(own))
    return Ruling("misplaced", f"{heir} does not inherit from {name}", code.place(family[0]))


def _field(said: Statement, code: Codebase, owner: str) -> Ruling | None:
    """A field is seldom a symbol, so it counts as missing where the class has all its fellows."""
    name, family = said.subject.term.value, _with_members(code, owner)
    others = [other.term.value for other in listed_with(said.subject)]
    if said.tie == "beside" or not others or code.defined(name) or name in known("inherited"):
        return None
    files = {code.index.symbol(number).file for number in family}
    if any(code.spelling(file, name) for file in files) or not code.in_any_spelling(name):
        return None  # of a name that is nowhere, its own claim says so
    if all(written_in(code, family, other) for other in others):
        return Ruling("misplaced", f"{owner} has no {name}", written_in(code, family, others[0]))
    return None


def _is_stray(code: Codebase, mention: Mention, owner: str, answer: Answer) -> bool:
    """Whether it is another class's member, which nothing that the answer names has or calls."""
    name = mention.term.value
    are_members = [is_a_member(code, own) for own in code.defined(name)]
    is_meant_so = any(are_members) if noun_of(mention) == "function" else all(are_members)
    if not is_meant_so or not code.types(owner) or is_a_plain_word(mention):
        return False
    for other in answer.mentions:
        term = other.term
        if term.form == "path":
            if any(code.lines_with(file, name) for file in code.files_at(term.value)[:3]):
                return False
        elif term.form == "name" and term.value != name:
            for piece in term.value.split("."):
                around = _with_members(code, piece) or list(code.definitions(piece)[:5])
                if piece != name and written_in(code, around, name):
                    return False
    return True


def is_a_member(code: Codebase, own: SymbolRecord) -> bool:
    return own.kind == "method" or (own.parent >= 0 and code.index.symbol(own.parent).kind in TYPES)


@remembered
def _with_members(code: Codebase, name: str) -> list[int]:
    """A class and its bases, with their methods: Go writes those outside the type."""
    family = code.family(name)
    return [*family, *code.index.members.of_all(family).tolist()] if family else []


def _has_written(code: Codebase, own: SymbolRecord, word: str) -> bool:
    return any(own.start_line <= line <= own.end_line for line in code.lines_with(own.file, word))


@remembered
def member_ruling(code: Codebase, owner: str, name: str) -> Ruling | None:
    """None unless the owner is one of the repository's classes, or named as an instance of one."""
    index = code.index
    classes = code.types(owner)
    if not classes and (model := code.prisma_models.get(owner)):
        return None if name in known("inherited") else _of_a_prisma_model(code, model, name)
    if not classes and len(split_identifier(owner)) > 1:
        classes = code.types(owner[0].upper() + owner[1:])
    if not classes:
        return None
    family = [relative for own in classes for relative in code.ancestry(own)[0]]
    for own in map(index.symbol, code.definitions(name)):
        if own.parent in family or f".{owner}.{name}" in f".{own.qualified_name}":
            return Ruling("supported", f"{own.kind} {own.qualified_name}", code.place(own))
    field = lombok_field(code, name)
    for word in (name, field) if field else (name,):
        if place := written_in(code, family, word, as_own=bool(code.definitions(word))):
            return Ruling("supported", f"written in {owner}", place)
    elsewhere = [index.symbol(number) for number in code.definitions(name)]
    is_open = any(code.ancestry(own)[1] and not _is_an_enum(code, own) for own in classes)
    if (
        name in standard_names()
        or name.startswith("__")
        or name in ("class", "builder", "prototype")
    ):
        return Ruling("external", "the language's own")
    if is_open and _may_be_inherited(code, name, index.symbol(classes[0]).file):
        return Ruling("unchecked", f"{owner} may have it from a library's class")
    if value := _value_of_a_go_enum(code, index.symbol(classes[0]), elsewhere):
        return Ruling("supported", f"declared with {owner}", code.place(value))
    if elsewhere:
        detail = f"{owner} has no {name}; there is {elsewhere[0].qualified_name}"
        return Ruling("misplaced", detail, code.place(elsewhere[0]))
    return _no_such_member(code, family, owner, name)


def _of_a_prisma_model(code: Codebase, model: SymbolRecord, name: str) -> Ruling:
    for line in code.lines_with(model.file, name):
        if model.line <= line <= model.end_line:
            return Ruling(
                "supported", f"written in {model.name}", Place(code.path(model.file), line)
            )
    return Ruling("invented", f"{model.name} has no {name}", code.place(model))


def _value_of_a_go_enum(
    code: Codebase, enum: SymbolRecord, namesakes: list[SymbolRecord]
) -> SymbolRecord | None:
    """Go declares the values beside their type, and not in it."""
    beside = (
        own
        for own in namesakes
        if own.file == enum.file and own.kind in _VALUES and not is_a_member(code, own)
    )
    return next(beside, None) if code.path(enum.file).endswith(".go") else None


def _may_be_inherited(code: Codebase, name: str, file: int) -> bool:
    made = re.fullmatch(r"get_(\w+)_display|(\w+)_id", name)  # by an ORM, of a field
    if name in known("inherited") or name.endswith("_set"):
        return True
    if made and code.code_lines(file, made[1] or made[2]):
        return True
    # Any other member of a library's class would be used somewhere in the same language.
    language = code.index.file(file).language
    files = (own for own in code.files_with(name) if code.index.file(own).language == language)
    used = code.matches(re.compile(rf"(?:\.|->|::){re.escape(name)}\b"), files)
    return not code.definitions(name) and next(used, None) is not None


def _is_an_enum(code: Codebase, number: int) -> bool:
    own = code.index.symbol(number)
    return own.kind == "enum" or bool(re.search(r"(?:Enum|Choices)\)", own.signature or ""))


def _no_such_member(code: Codebase, family: list[int], owner: str, name: str) -> Ruling:
    from rapidfuzz import fuzz, process

    members = [code.index.symbol(n) for n in code.index.members.of_all(family).tolist()]
    best = process.extractOne(
        name, [own.name for own in members], scorer=fuzz.ratio, score_cutoff=55
    )
    near = members[best[2]] if best else code.index.symbol(family[0])
    detail = f"{owner} has no {name}" + (f"; nearest: {near.name}" if best else "")
    return Ruling("misplaced" if code.in_code(name) else "invented", detail, code.place(near))


def written_in(code: Codebase, classes: list[int], word: str, as_own: bool = False) -> Place | None:
    """Fields are no symbols, so they are found in the class's text.

    With `as_own`, another object's attribute, as in `repository.save`, does not count.
    """
    is_a_function = any(own.kind == "function" for own in code.defined(word)) if as_own else False
    for own in map(code.index.symbol, classes):
        for line in code.code_lines(own.file, word):
            is_inside = own.start_line <= line <= own.end_line
            if is_inside and not (
                as_own and _is_anothers(code, own.file, line, word, is_a_function)
            ):
                return Place(code.path(own.file), line)
    return None


def _is_anothers(code: Codebase, file: int, line: int, word: str, is_a_function: bool) -> bool:
    text = code.index.text(file, line, line)
    at = next(occurrences(text, word), 0)
    before, after = text[:at], text[at + len(word) :]
    if before.endswith((".", "->", "::")):
        return not re.search(r"\b(?:self|this|cls|static)\W+$", before)
    return after.startswith("(") and (is_a_function or bool(re.fullmatch(r"[^=:]*= *", before)))
