"""A name as the answer writes it: by itself, or after its class, module or library."""

import re
import sys

from opora.layers.core.words import split_identifier
from opora.queries.audit.checks.keys import (
    bound_key,
    is_among_real_ones,
    key_ruling,
    missing_key,
    nested_key,
    sample_key,
    scattered_key,
    scoped_ruling,
)
from opora.queries.audit.checks.members import is_a_member, member_ruling
from opora.queries.audit.checks.names import invented, name_ruling, removed
from opora.queries.audit.checks.tables import as_a_models_table
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import (
    PROSE_ROLES,
    Codebase,
    letters,
    remembered,
)
from opora.queries.audit.cues import cue, known, standard_names
from opora.queries.audit.reading import Answer, suffix_of
from opora.queries.audit.statements import Statement

_AN_ERROR = re.compile(r"Err|Exception|\.(?:errors|exc|exceptions)\.")
_SELVES = frozenset(["self", "this", "cls", "super"])


def symbol(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    term = said.subject.term
    is_code = term.is_call or said.noun in ("function", "type")
    if said.noun == "import":
        return _imported(code, term.value)
    if said.noun == "key":
        return sample_key(said, code)
    if "::" in said.text and (place := code.in_code(said.text)):
        return Ruling("supported", "written in the code", place)
    is_in_a_file = said.holder and suffix_of(said.holder.term.value) in ("yml", "yaml", "toml")
    is_set = term.value.islower() and (
        said.noun in ("variable", "field") or "=" in said.text or is_in_a_file
    )
    if "." in term.value:
        unset = missing_key(code, term.value) if is_set and not is_code else None
        return unset or _unless_unused(said, code, _dotted(code, term.value, is_code))
    if "__" in term.value.strip("_") and (
        nested := nested_key(code, term.value.replace("__", "."))
    ):
        return nested
    if said.noun == "variable" and term.value.islower():
        return key_ruling(code, term.value)
    if ":" in term.value:
        return scoped_ruling(code, term.value)
    if "-" in term.value:
        return key_ruling(code, term.value)
    ruling = name_ruling(code, term.value, is_code)
    if ruling and ruling.is_false and not (is_code or said.noun):
        ruling = as_a_models_table(code, term.value) or ruling
    if ruling is None and (said.noun in ("package", "library") or is_among_real_ones(said, code)):
        return name_ruling(code, term.value, term.value.lower() not in known("keywords"))
    if said.subject.is_marked or is_code or not _may_be_a_product(code, term.value, ruling):
        return ruling
    return None


def _may_be_a_product(code: Codebase, word: str, ruling: Ruling | None) -> bool:
    """A word with a capital and no backticks may be a product's name, however the code has it."""
    if word.istitle() or not word[0].isupper():
        return word.istitle()
    return bool(ruling and ruling.is_false and (code.in_text(word) or code.in_any_spelling(word)))


def _imported(code: Codebase, dotted: str) -> Ruling | None:
    """A name that Python is to take from one of the repository's modules."""
    module, _, name = dotted.rpartition(".")
    path = module.replace(".", "/")
    files = code.files_at(f"{path}.py") + code.files_at(f"{path}/__init__.py")
    if not files or _is_library(code, module.partition(".")[0]) or "." not in module:
        return None
    if place := code.first_with(name, files):
        return Ruling("supported", "written there", place)
    if code.module(f"{path}/{name}"):
        return None
    if any("import *" in code.text(file) or "__getattr__" in code.text(file) for file in files):
        return None
    if defined := code.defined(name):
        return Ruling("misplaced", f"it is {defined[0].qualified_name}", code.place(defined[0]))
    return invented(code, name)


def _unless_unused(said: Statement, code: Codebase, ruling: Ruling | None) -> Ruling | None:
    """A library's name is false where the repository is said to use it, and does not."""
    subject = said.subject
    root, *_, name = subject.term.value.split(".")
    if ruling is None or ruling.status != "external" or ruling.place:
        return ruling
    if _AN_ERROR.search(subject.term.value):
        return ruling  # a library raises it, whether or not the code names it
    if _module_files(code, root):  # though a language has a `util` or a `log` as well
        return Ruling("invented", f"{root} has no {name}")
    is_used = cue(
        r"(?:<calls>|<running>|\b(?<!, )(?:with|via|using|через|с помощью))(?: \w+)? $"
    ).search(subject.before)
    unused = next((word for word in (root, name) if not code.in_text(word)), None)
    if unused and is_used:
        return Ruling("invented", f"this code does not use {unused}", grounds={"of_a_library": 1})
    return ruling


@remembered
def _dotted(code: Codebase, dotted: str, is_code: bool) -> Ruling | None:
    *owners, name = dotted.split(".")
    root, owner = owners[0], owners[-1]
    if (ruling := member_ruling(code, owner, name)) and not ruling.is_false:
        return ruling
    if missing := _missing_from_package(code, dotted) or _missing_module(code, dotted, 2):
        return missing
    is_library = _is_library(code, root)
    if place := code.in_code(f"{owner}.{name}"):
        if removal := removed(code, f"{owner}.{name}"):
            return removal
        return Ruling("external" if is_library else "supported", "written in the code", place)
    if ruling:
        return ruling
    setting = None if is_code else nested_key(code, dotted) or bound_key(code, dotted)
    if found := _in_module(code, owners, name) or setting or _missing_module(code, dotted, 1):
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
        is_compound = len(split_identifier(root)) > 1 or root.istitle()
        return invented(code, root) if is_compound else Ruling("external", f"belongs to {root}")
    if not is_code and root not in _SELVES and (scattered := scattered_key(code, dotted)):
        return scattered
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
    is_a_constant = any(own.kind == "variable" and not is_a_member(code, own) for own in owners)
    return not is_a_constant and not _module_files(code, owner)


def _missing_from_package(code: Codebase, dotted: str) -> Ruling | None:
    """A full name that starts with the repository's folders has to go on with what they hold."""
    pieces = dotted.split(".")
    depth = _package_depth(code, pieces)
    if depth < 2 or code.in_text(".".join(pieces[: depth + 1])):
        return None
    folder, name = "/".join(pieces[:depth]), pieces[depth]
    inside = (
        f for f in code.folder(folder) if f"/{code.path(f)}".rpartition("/")[0].endswith(folder)
    )
    if code.module(f"{folder}/{name}"):
        return None
    if code.first_with(name, set(inside).intersection(code.files_with(name))):
        return None
    if defined := code.defined(name):
        return Ruling("misplaced", f"it is {defined[0].qualified_name}", code.place(defined[0]))
    return invented(code, name) if name[0].isupper() else None


def _missing_module(code: Codebase, dotted: str, min_depth: int) -> Ruling | None:
    """In Python and Java, `shop.billing.taxes` needs a `billing` where the package `shop` is."""
    pieces = dotted.split(".")
    depth = _package_depth(code, pieces)
    if depth < min_depth or len(pieces) < 3 or (depth == 1 and _is_library(code, pieces[0])):
        return None
    folder, name = "/".join(pieces[:depth]), pieces[depth]
    # Every Java library starts with `com` or `org`, so there one folder says nothing.
    marks = ("/__init__.py", ".java", ".kt") if depth > 1 else "/__init__.py"
    paths = [path for file in code.folder(folder) if (path := code.path(file)).endswith(marks)]
    if not paths or not name.islower() or code.in_text(".".join(pieces[: depth + 1])):
        return None
    if code.module(f"{folder}/{name}"):
        return None
    if code.first_with(name, code.files_at(f"{folder}/__init__.py")):
        return None
    return Ruling("invented", f"{folder} has no {name}", Place(paths[0]))


def _package_depth(code: Codebase, pieces: list[str]) -> int:
    """How many of a name's first pieces are a folder of the repository."""
    return next((n for n in range(len(pieces) - 1, 0, -1) if code.folder("/".join(pieces[:n]))), 0)


def _is_library(code: Codebase, root: str) -> bool:
    if root in _SELVES:
        return False  # though Python has a module called `this`
    if root in known("standard_modules") or root in sys.stdlib_module_names:
        return True
    is_own = code.definitions(root) or _module_files(code, root)
    is_known = root in standard_names() or root.rstrip("23") in known("tools")
    return not is_own and (is_known or root in code.libraries)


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
    for file in sorted(files.intersection(code.files_with(name))):
        if lines := code.code_lines(file, name):
            return Ruling("supported", f"written in {owners[-1]}", Place(code.path(file), lines[0]))
    return None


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
