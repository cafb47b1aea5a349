"""Functions, classes, their members, settings and variables."""

import re
import sys

from opora.layers.core.words import split_identifier
from opora.layers.search.records import SymbolRecord
from opora.queries.audit.claims import ONLY_IN_PROSE, Place, Ruling
from opora.queries.audit.codebase import (
    PROSE_ROLES,
    TYPES,
    Codebase,
    holds,
    letters,
    occurrences,
    remembered,
)
from opora.queries.audit.cues import cue, known, standard_names
from opora.queries.audit.reading import Answer, Mention, suffix_of
from opora.queries.audit.stance import is_described, is_said_to_be_used
from opora.queries.audit.statements import Statement, is_given_as_defined
from opora.queries.audit.wording import before_list, is_a_plain_word, listed_with, noun_of

_ACCESSOR = re.compile(r"(?:get|set|is|with)([A-Z])(\w*)")
_MIGRATION = re.compile(r"(?i)migrat|upgrade|/versions/")
_UNDOING = re.compile(r"(?i)[._/]down\b")
_REMOVAL = re.compile(
    r"(?is)(?:drop|remove|(?<!on[ _])delete|rename)"
    r"(?:(?!\b(?:to|add|new_name)\b|create|;).){0,150}$"
)
_MAX_HEADER_LINES = 5
_SELVES = frozenset(["self", "this", "cls", "super"])


def symbol(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    is_code = term.is_call or said.noun in ("function", "type")
    if said.noun == "import":
        return _imported(code, term.value)
    if said.noun == "key":  # of a sample of YAML, which may be any program's
        is_nowhere = not code.in_text(term.last_name) and not code.in_any_spelling(
            term.last_name.replace("-", "_")
        )
        return _missing_setting(code, term.value) if is_nowhere else None
    is_in_a_file = said.holder and suffix_of(said.holder.term.value) in ("yml", "yaml", "toml")
    is_set = term.value.islower() and (said.noun == "variable" or "=" in said.text or is_in_a_file)
    if "." in term.value:
        unset = _missing_setting(code, term.value) if is_set and not is_code else None
        return unset or _unless_unused(said, code, _dotted(code, term.value, is_code))
    if "__" in term.value.strip("_") and (nested := _setting(code, term.value.replace("__", "."))):
        return nested
    if said.noun == "variable" and term.value.islower():
        return _key(code, term.value)
    if ":" in term.value:
        return _scoped(code, term.value)
    if "-" in term.value:
        # It may as well be a package, an image or a value.
        return _key(code, term.value) if _is_a_key(said, code) else None
    ruling = name_ruling(code, term.value, is_code)
    if ruling is None and _is_among_real_ones(said.subject, code):
        return name_ruling(code, term.value, term.value.lower() not in known("keywords"))
    if said.subject.is_marked or is_code or not term.value[0].isupper():
        return ruling
    # Without backticks, a word with a capital may be a product's name, written as the code likes.
    is_a_product = term.value.istitle() or (
        ruling
        and ruling.is_false
        and (code.in_text(term.value) or code.in_any_spelling(term.value))
    )
    return None if is_a_product else ruling


def _imported(code: Codebase, dotted: str) -> Ruling | None:
    """A name that Python is to take from one of the repository's modules."""
    module, _, name = dotted.rpartition(".")
    path = module.replace(".", "/")
    files = code.files_at(f"{path}.py") + code.files_at(f"{path}/__init__.py")
    if not files or _is_library(code, module.partition(".")[0]) or "." not in module:
        return None
    if place := code.first_with(name, files):
        return Ruling("supported", "written there", place)
    if code.with_any_suffix(f"{path}/{name}") or code.folder(f"{path}/{name}"):
        return None
    if any("import *" in code.text(file) or "__getattr__" in code.text(file) for file in files):
        return None
    if defined := code.defined(name):
        return Ruling("misplaced", f"it is {defined[0].qualified_name}", code.place(defined[0]))
    return invented(code, name)


def _is_a_key(said: Statement, code: Codebase) -> bool:
    subject = said.subject
    is_told = is_described(subject) and not re.search(r"\d|^..-..$", subject.term.value)
    if subject.term.value.partition("-")[0].lower() in known("tools"):
        return is_told
    return bool(
        is_told
        or said.noun in ("header", "variable")
        or said.text != subject.term.value  # it is given a value
        or cue(r"<setting>(?: the)? $").search(before_list(subject))
        or _is_among_real_ones(subject, code)
    )


def _scoped(code: Codebase, name: str) -> Ruling | None:
    """`orders:export` is taken for the repository's if the code has others of its scope."""
    if place := code.in_text(name):
        return Ruling("supported", "written here", place)
    scope = name.partition(":")[0]
    files = (file for file in code.files_with(scope) if code.role(file) == "source")
    place = next(code.matches(re.compile(rf"[\"']{scope}:[a-z][\w:-]*[\"' ]"), files), None)
    return place and Ruling("invented", f"{name} is nowhere in the code", place)


def _is_among_real_ones(mention: Mention, code: Codebase) -> bool:
    """Whether the rest of its list is in the code, which makes even a plain word a claim."""
    others = [other.term.value for other in listed_with(mention)]
    return len(others) > 1 and all(map(code.in_code, others))


def _unless_unused(said: Statement, code: Codebase, ruling: Ruling | None) -> Ruling | None:
    """A library's name is false where the repository is said to use it, and does not."""
    subject = said.subject
    root, *_, name = subject.term.value.split(".")
    if ruling is None or ruling.status != "external" or ruling.place:
        return ruling
    is_standard = root in known("standard_modules") | known("standard_settings")
    if not is_said_to_be_used(subject) and (is_standard or not is_described(subject)):
        return ruling
    unused = next((word for word in (name, root) if not code.in_text(word)), None)
    others = (other.term for other in subject.sentence.mentions if other is not subject)
    if unused and any(
        code.files_at(own.value) or code.definitions(own.last_name) for own in others
    ):
        return Ruling("invented", f"this code does not use {unused}")
    return ruling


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
    if files := code.with_any_suffix(name) or code.folder(name):
        return Ruling("supported", "a file or folder", Place(code.path(files[0])))
    if place := _generated_accessor(code, name):
        return Ruling("unchecked", "may be a generated accessor of this field", place)
    if not is_code and (place := code.in_any_spelling(name)) and not _is_misspelt(code, name):
        return Ruling("supported", "written in another case", place)
    if place := code.in_text(name):
        is_stale = len(split_identifier(name)) > 1 and (is_code or not _may_be_foreign(code, name))
        return Ruling("invented" if is_stale else "unchecked", ONLY_IN_PROSE, place)
    if not is_code and len(split_identifier(name)) < 2:
        return None  # a value, or any word that the author set off
    return invented(code, name)


def _may_be_foreign(code: Codebase, name: str) -> bool:
    """Comments also name libraries' classes, and a manual other programs' keys: `proxy_buffers`."""
    documents = (file for file in code.files_with(name) if code.role(file) == "document")
    return name[0].isupper() or (name.islower() and code.first_with(name, documents) is not None)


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
    # Python and JavaScript spell a field as it is stored, and a type is no field in any language.
    is_literal = suffix_of(place.path) in ("py", "js", "jsx", "ts", "tsx", "vue", "html")
    return name[0].isupper() or bool(kinds & TYPES) or (is_literal and "_" in name)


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


def _key(code: Codebase, name: str) -> Ruling:
    """That of a setting or a header, whose case and separators a library may change."""
    if place := code.in_code(name) or code.in_text(name) or code.in_any_spelling(name):
        return Ruling("supported", "written here", place)
    if name.lower().startswith(tuple(known("headers"))):
        return Ruling("external", "a header of HTTP")
    return invented(code, name)


def invented(code: Codebase, name: str) -> Ruling:
    near = code.near_name(name)
    if near is None:
        return Ruling("invented", f"{name} is nowhere in the code")
    return Ruling(
        "invented", f"{name} is nowhere in the code; nearest: {near.name}", code.place(near)
    )


def _generated_accessor(code: Codebase, name: str) -> Place | None:
    if (accessor := _ACCESSOR.fullmatch(name)) and "lombok" in code.libraries:
        field = accessor[1].lower() + accessor[2]
        declared = re.compile(rf"private [^=;(]* {field}\b *[=;]")
        return next(code.matches(declared, code.files_with(field)), None)
    return None


@remembered
def _dotted(code: Codebase, dotted: str, is_code: bool) -> Ruling | None:
    *owners, name = dotted.split(".")
    root, owner = owners[0], owners[-1]
    if (ruling := member_ruling(code, owner, name)) and not ruling.is_false:
        return ruling
    if missing := _missing_from_package(code, dotted):
        return missing
    is_library = _is_library(code, root)
    if place := code.in_code(f"{owner}.{name}"):
        if removal := removed(code, f"{owner}.{name}"):
            return removal
        return Ruling("external" if is_library else "supported", "written in the code", place)
    if ruling:
        return ruling
    setting = None if is_code else _setting(code, dotted) or _bound(code, dotted)
    if found := _in_module(code, owners, name) or setting or _missing_module(code, dotted):
        return found
    if is_library or (not is_code and root in known("standard_settings")):
        return Ruling("external", f"belongs to {root}")
    defined = code.defined(name)
    if owner == root and _is_no_class_of(code, owner, name):
        own = defined[0]
        detail = f"there is no class {owner}; there is {own.qualified_name}"
        return Ruling("misplaced", detail, code.place(own))
    is_known = root in _SELVES or len(root) < 3 or _module_files(code, root)
    if not is_known and not code.in_text(root) and not code.in_any_spelling(root):
        is_compound = len(split_identifier(root)) > 1
        return invented(code, root) if is_compound else Ruling("external", f"belongs to {root}")
    ruling = name_ruling(
        code, name, is_code or dotted.islower() or bool(_module_files(code, owner))
    )
    if ruling and defined and _is_another_module(code, owner, name):
        return Ruling("misplaced", f"{name} is not in {owner}: {ruling.detail}", ruling.place)
    return ruling


def _is_no_class_of(code: Codebase, owner: str, name: str) -> bool:
    """Whether a method of the repository's is given to what only looks like a class."""
    defined, owners = code.defined(name), code.defined(owner)
    if not owner[0].isupper() or owner.isupper() or len(split_identifier(name)) < 2:
        return False
    if not defined or any(own.kind != "method" for own in defined) or owner in code.prisma_models:
        return False
    # A constant may hold an instance.
    is_a_constant = any(own.kind == "variable" and not _is_a_member(code, own) for own in owners)
    return not is_a_constant and not _module_files(code, owner)


def _missing_from_package(code: Codebase, dotted: str) -> Ruling | None:
    """A full name that starts with the repository's folders has to go on with what they hold."""
    pieces = dotted.split(".")
    depth = next((n for n in range(len(pieces) - 1, 1, -1) if code.folder("/".join(pieces[:n]))), 0)
    if not depth or code.in_text(".".join(pieces[: depth + 1])):
        return None
    folder, name = "/".join(pieces[:depth]), pieces[depth]
    inside = (
        f for f in code.folder(folder) if f"/{code.path(f)}".rpartition("/")[0].endswith(folder)
    )
    if code.folder(f"{folder}/{name}") or code.with_any_suffix(f"{folder}/{name}"):
        return None
    if code.first_with(name, set(inside).intersection(code.files_with(name))):
        return None
    if defined := code.defined(name):
        return Ruling("misplaced", f"it is {defined[0].qualified_name}", code.place(defined[0]))
    return invented(code, name) if name[0].isupper() else None


def _missing_module(code: Codebase, dotted: str) -> Ruling | None:
    """In Python and Java, `shop.billing.taxes` needs a `billing` where the package `shop` is."""
    pieces = dotted.split(".")
    depth = next((n for n in range(len(pieces) - 1, 0, -1) if code.folder("/".join(pieces[:n]))), 0)
    folder, name = "/".join(pieces[:depth]), pieces[depth]
    paths = [code.path(file) for file in code.folder(folder)] if depth and len(pieces) > 2 else []
    is_a_package = any(path.endswith(("/__init__.py", ".java", ".kt")) for path in paths)
    if not is_a_package or _is_library(code, pieces[0]) or code.defined(name):
        return None
    if code.with_any_suffix(f"{folder}/{name}") or code.in_text(".".join(pieces[: depth + 1])):
        return None
    return Ruling("invented", f"{folder} has no {name}", Place(paths[0]))


def _is_library(code: Codebase, root: str) -> bool:
    if root in _SELVES:
        return False  # though Python has a module called `this`
    if root in known("standard_modules") or root in sys.stdlib_module_names:
        return True
    is_own = code.definitions(root) or _module_files(code, root)
    return not is_own and (root in code.libraries or root in standard_names())


@remembered
def _module_files(code: Codebase, name: str) -> tuple[int, ...]:
    index = code.index
    modules = (index.symbol(n) for n in index.symbols_by_name[name.lower()].tolist())
    files = [module.file for module in modules if module.kind == "module"]
    return tuple(f for f in (*files, *code.folder(name)) if code.role(f) not in PROSE_ROLES)


def _in_module(code: Codebase, owners: list[str], name: str) -> Ruling | None:
    files = set(_module_files(code, owners[-1]))
    for own in map(code.index.symbol, code.definitions(name)):
        if own.file in files:
            return Ruling("supported", f"{own.kind} {own.qualified_name}", code.place(own))
    if files and (inner := files.intersection(_module_files(code, name))):
        return Ruling("supported", "a module", Place(code.path(min(inner))))
    place = code.first_with(name, sorted(files.intersection(code.files_with(name))))
    return place and Ruling("supported", f"written in {owners[-1]}", place)


def _is_another_module(code: Codebase, name: str, member: str) -> bool:
    if not _module_files(code, name):
        return _is_a_module_without(code, name, member)
    if all(own.kind == "function" for own in code.defined(member)):
        return code.index.file(code.defined(member)[0].file).language in ("go", "python")
    # A variable of the same name, such as `user` beside user.py, could hold anything.
    if code.definitions(name.capitalize()):
        return False
    bound = re.compile(rf"\b{re.escape(name)} *(?::?=|:) |[(,] ?{re.escape(name)}[,)]")
    return next(code.matches(bound, code.files_with(name)), None) is None


def _is_a_module_without(code: Codebase, alias: str, name: str) -> bool:
    """JavaScript imports user.service.js, or services/user.js, as `userService`."""
    *subject, role = [piece.lower() for piece in split_identifier(alias)] or [""]
    stem = "".join(subject)
    files = [
        file
        for file, path in enumerate(code.paths if stem else ())
        if stem in (plain := letters(path))
        and re.search(rf"/{stem}\.?{role}\.|{role}s?/{stem}\.", f"/{plain}")
    ]
    return bool(files) and not any(code.lines_with(file, name) for file in files)


def _setting(code: Codebase, key: str) -> Ruling | None:
    """A key of nested settings is written a piece to a line."""
    pieces = key.split(".")
    for file in code.files_with(pieces[-1].replace("-", " ")):
        if code.role(file) == "config" and all(code.spelling(file, piece) for piece in pieces):
            return Ruling("supported", "a key of this file", code.spelt_in(file, pieces[-1]))
    return None


def _bound(code: Codebase, key: str) -> Ruling | None:
    """A library may make a setting's key of a prefix in quotes and the name of a field."""
    prefix, _, name = key.rpartition(".")
    section = code.in_code(f'"{prefix}"') if key.islower() and "." in prefix else None
    if not section and "-" not in name:
        return None
    if place := code.in_any_spelling(name):
        return Ruling("supported", "written in another case", place)
    return section and Ruling("invented", f"{prefix} has no such setting", section)


@remembered
def _missing_setting(code: Codebase, key: str) -> Ruling | None:
    """A key that is written nowhere, under a section that is the repository's own."""
    section = key.partition(".")[0]
    is_own = section in known("spring_settings") and "springframework" not in code.libraries
    if not is_own and (section in known("standard_settings") or section in code.libraries):
        return None
    files = (file for file in code.files_with(section) if code.role(file) == "config")
    place = next(code.matches(re.compile(rf"(?m)^{section}[:.]"), files), None)
    if place is None or code.in_text(key) or _setting(code, key):
        return None
    return Ruling("invented", f"{section} has no such setting", place)


def member(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    name = said.subject.term.value
    assert said.holder
    owner = said.holder.term.last_name
    if said.tie == "base":
        return _base(code, owner, name)
    if all(own.kind in TYPES for own in code.defined(name)):
        return _field(said, code, owner)
    if said.tie == "beside" and not _is_stray(code, said.subject, owner, answer):
        return None
    ruling = member_ruling(code, owner, name)
    if ruling and ruling.is_false and not is_given_as_defined(said):
        # "`save` in `Checkout`" is also said of a call that the class makes.
        if place := written_in(code, _with_members(code, owner), name):
            return Ruling("supported", "written there", place)
        if any(_has_written(code, own, owner) for own in code.defined(name)):
            return None  # or of a class that a function makes: "`Cart` is filled in `load`"
    return ruling


def _base(code: Codebase, heir: str, name: str) -> Ruling | None:
    """Only of the repository's own classes: nothing says what a library's inherit."""
    family = [code.index.symbol(n) for own in code.types(heir) for n in code.ancestry(own)[0]]
    if not family or not code.types(name):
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
    are_members = [_is_a_member(code, own) for own in code.defined(name)]
    is_a_member = any(are_members) if noun_of(mention) == "function" else all(are_members)
    if not is_a_member or not code.types(owner) or is_a_plain_word(mention):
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


def _is_a_member(code: Codebase, own: SymbolRecord) -> bool:
    return own.kind == "method" or (own.parent >= 0 and code.index.symbol(own.parent).kind in TYPES)


@remembered
def _with_members(code: Codebase, name: str) -> list[int]:
    """A class and its bases, with their methods: Go writes those outside the type."""
    family = [relative for own in code.types(name) for relative in code.ancestry(own)[0]]
    return [*family, *code.index.members.of_all(family).tolist()] if family else []


def _has_written(code: Codebase, own: SymbolRecord, word: str) -> bool:
    return any(own.start_line <= line <= own.end_line for line in code.lines_with(own.file, word))


@remembered
def member_ruling(code: Codebase, owner: str, name: str) -> Ruling | None:
    """None unless the owner is one of the repository's classes, or named as an instance of one."""
    index = code.index
    classes = code.types(owner)
    if not classes and len(split_identifier(owner)) > 1:
        classes = code.types(owner[0].upper() + owner[1:])
    if not classes:
        return None
    family = [relative for own in classes for relative in code.ancestry(own)[0]]
    for own in map(index.symbol, code.definitions(name)):
        if own.parent in family or f".{owner}.{name}" in f".{own.qualified_name}":
            return Ruling("supported", f"{own.kind} {own.qualified_name}", code.place(own))
    accessor = _ACCESSOR.fullmatch(name) if "lombok" in code.libraries else None
    for word in (name, accessor[1].lower() + accessor[2]) if accessor else (name,):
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
    if is_open and _may_be_inherited(code, name, bool(elsewhere)):
        return Ruling("unchecked", f"{owner} may have it from a library's class")
    if elsewhere:
        detail = f"{owner} has no {name}; there is {elsewhere[0].qualified_name}"
        return Ruling("misplaced", detail, code.place(elsewhere[0]))
    return _no_such_member(code, family, owner, name)


def _may_be_inherited(code: Codebase, name: str, is_defined: bool) -> bool:
    if name in known("inherited") or re.fullmatch(r"get_\w+_display|\w+_(?:set|id)", name):
        return True
    return not is_defined and code.in_code(name) is not None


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
