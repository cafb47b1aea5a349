"""Paths, and what is said to be in them."""

import re

from opora.layers.core.words import split_identifier
from opora.layers.search.records import SymbolRecord
from opora.queries.audit.checks.routes import route_ruling
from opora.queries.audit.claims import ONLY_IN_PROSE, Place, Ruling
from opora.queries.audit.codebase import PROSE_ROLES, Codebase, holds, letters, remembered
from opora.queries.audit.cues import cue, known, standard_names
from opora.queries.audit.reading import Answer, Mention, suffix_of
from opora.queries.audit.statements import Statement, is_given_as_defined
from opora.queries.audit.wording import is_a_plain_word, noun_of
from opora.queries.retrieval.lookup.routes import EXACT

_MAX_NAMESAKES = 30
_MAX_HOMES = 4


def path(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    if not said.subject.is_marked and re.fullmatch(r"[A-Z][a-z]+\.js", said.text):
        return path_ruling(code, said.text) if code.named(said.text) else None  # or a library
    ruling = path_ruling(code, _without_alias(code, said.subject.term.value))
    if ruling and ruling.detail == "a file":
        return ruling
    if _is_an_address(said.subject.term.value, ruling):
        address = said.subject.term.value
        page = route_ruling(code, address.rpartition(".")[0], "", False)
        is_a_page = page and page.status == "supported" and address.endswith((".html", ".json"))
        return page if is_a_page else route_ruling(code, address, "", False) or ruling
    if said.noun == "input" and not ruling:
        *folders, name = said.subject.term.value.split("/")
        return _missing_file(code, folders, name)
    if not ruling and noun_of(said.subject) in ("library", "package") and not suffix_of(said.text):
        return Ruling("invented", "nothing in the repository names this package")
    is_copied = cue(r"<copying>(?: \w+){0,2} $").search(said.subject.before[-30:])
    return original_ruling(code, said.subject.term.value) if is_copied else ruling


def _is_an_address(path: str, ruling: Ruling | None) -> bool:
    """A route may end as a file does: /feeds/news.xml."""
    is_outside = path.startswith("/") and path.split("/")[1] not in known("system_folders")
    return is_outside and ruling is not None and ruling.status == "unchecked"


@remembered
def _without_alias(code: Codebase, path: str) -> str:
    """Imports start at the sources' root with `@/` in JavaScript, and a module's name in Go."""
    if path.startswith("@/"):
        return path[2:]
    for file in code.named("go.mod"):
        module = re.search(r"(?m)^module (\S+)", code.text(file))
        if module and path.startswith(f"{module[1]}/") and not code.in_text(path):
            return path.removeprefix(f"{module[1]}/") + ("" if suffix_of(path) else "/")
    return path


def original_ruling(code: Codebase, path: str) -> Ruling | None:
    """A sample that is to be copied has to be there, though its name is like the user's own."""
    name = path.rpartition("/")[2]
    is_a_sample = re.search(r"^\.env\.|\.(?:example|sample|template|dist)\b", name)
    if is_a_sample and not code.named(name) and not path.startswith(("/", "~")):
        return _missing_file(code, path.split("/")[:-1], name)
    return path_ruling(code, path)


@remembered
def path_ruling(code: Codebase, path: str) -> Ruling | None:
    if files := code.files_at(path):
        return Ruling("supported", "a file", Place(code.path(files[0])))
    bare = re.sub(r"/\*+$", "", path).strip("/")
    if held := code.folder(bare) if path.endswith("/") else code.module(bare):
        return Ruling("supported", "a folder or module", Place(code.path(held[0])))
    *folders, name = bare.split("/")
    if not name or (name.rfind(".") == 0 and not folders):
        return None  # a suffix, or one of the user's own dotted files
    if any(f"/{bare}/".startswith(f"/{unread}/") for unread in code.unread):
        return Ruling("unchecked", "in a folder that is not indexed")
    is_source = suffix_of(name) in known("source_suffixes") or name in known("plain_files")
    if bare not in known("plain_files") and (named := _named_in_text(code, bare, is_source)):
        return named
    if is_source and path.startswith("/") and (own := _own_folders(code, folders)):
        return _missing_file(code, own, name)
    is_made = any(f in known("made_folders") and not code.folder(f) for f in (*folders, name))
    if is_made or path.startswith(("/", "~", "$", "@", "..")) or re.search(r"[{<]", path):
        return Ruling("unchecked", "outside the repository, or made by a build or at run time")
    if is_source:
        return _missing_file(code, folders, name)
    # Any other two words with a slash between them may be a library, an image or a media type.
    first = folders[0] if folders else ""
    is_in_own_folder = first in known("source_folders") or (
        first not in known("media_types") | code.libraries and code.folder(first)
    )
    is_at_the_top = first and code.index.paths.starting_with(f"{first}/")
    if (is_in_own_folder or is_at_the_top or path.endswith("/")) and "." not in name:
        return Ruling("invented", f"there is no {bare}")
    # Such a file may be the user's, or made at run time; but then the code would know its name.
    is_named = not folders or code.in_code(name)
    is_a_host = re.match(r"[^/]+\.\w+/", path) and not code.folder(first)
    if "." in name and not is_named and not is_a_host:
        return _missing_file(code, folders, name)
    return None


def _named_in_text(code: Codebase, path: str, is_source: bool) -> Ruling | None:
    place = code.in_text(path)
    if place is None or _is_only_ignored(code, path, place):
        return None
    if not is_source or _is_named_outside_comments(code, path):
        return Ruling("supported", "not a file of the repository, but named in it", place)
    # A manual names the files that its reader is to write, but not amid the repository's own.
    is_amid_own = "/" in path and code.folder(path.rpartition("/")[0])
    return Ruling("invented" if is_amid_own else "unchecked", ONLY_IN_PROSE, place)


def _is_named_outside_comments(code: Codebase, path: str) -> bool:
    uncommented = re.compile(rf"(?m)^[^#\n]*{re.escape(path)}")
    files = (file for file in code.files_with(path) if code.role(file) not in PROSE_ROLES)
    return next(code.matches(uncommented, files), None) is not None


def _is_only_ignored(code: Codebase, path: str, place: Place) -> bool:
    """A list of ignored files outlives the folders that they were made in."""
    if not place.path.endswith("ignore"):
        return False
    return not re.search(rf"(?m){re.escape(path)}[/*]*$", code.text(code.files_at(place.path)[0]))


def _own_folders(code: Codebase, folders: list[str]) -> list[str]:
    """In a container, the repository's folders are under another: /app/shop/orders/."""
    endings = (folders[depth:] for depth in range(1, len(folders) - 1))
    return next((own for own in endings if code.index.paths.starting_with("/".join(own) + "/")), [])


def _missing_file(code: Codebase, folders: list[str], name: str) -> Ruling:
    namesakes = code.named(name)
    for file in namesakes:
        remaining = iter(code.path(file).split("/"))
        # A long Java path is often given by its first folders and its last.
        is_abridged = all(folder in remaining for folder in folders) and (
            next(remaining, "") == name or "java" not in folders[:-1]
        )
        if name.endswith((".java", ".kt")) and is_abridged:
            return Ruling("supported", "a file, with folders left out", Place(code.path(file)))
    # With the rest of its path here, it is a folder that has moved and no library's.
    rest = "/".join(["", *folders[1:], name])
    has_moved = len(folders) > 1 and any(code.path(file).endswith(rest) for file in namesakes)
    if folders and folders[0] in code.libraries and not (has_moved or code.folder(folders[0])):
        return Ruling("external", f"a file of {folders[0]}")
    if not folders and (place := code.in_code(name.rpartition(".")[0])) and name.endswith(".json"):
        return Ruling("unchecked", "may be made at run time", place)
    near = _near_path(code, "/".join([*folders, name]), namesakes)
    if namesakes and near:
        return Ruling("misplaced", f"no file has this path; there is {near}", Place(near))
    detail = f"there is no such file; nearest: {near}" if near else "there is no such file"
    return Ruling("invented", detail, Place(near) if near else None)


def _near_path(code: Codebase, path: str, namesakes: list[int]) -> str | None:
    from rapidfuzz import fuzz, process

    folder = path.rpartition("/")[0]
    files = namesakes or (code.folder(folder) if folder else range(len(code.paths)))
    paths = [code.paths[file] for file in files[:2000]]
    best = process.extractOne(path, paths, scorer=fuzz.ratio, score_cutoff=0 if namesakes else 70)
    return best[0] if best else None


@remembered
def files_meant(code: Codebase, path: str) -> list[int]:
    """Those of a path whose text is known; for a folder, all that are below it."""
    files = code.files_at(path) or code.folder(path)
    return [file for file in files if (own := code.index.file(file)).line_count or not own.reason]


def location(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    assert said.holder
    place = said.holder.term.value
    if said.holder.term.form != "path":  # a package, which may as well be a library
        is_own = said.tie != "beside" and _homes(code, said.subject)
        files = code.folder(place.replace(".", "/")) if is_own else []
        return _stated(said, code, files) if files else None
    files = files_meant(code, place)
    if not files:
        return None
    if said.tie in ("defined", "inside"):
        rivals = (own for rival in said.rivals for own in code.defined(rival.term.last_name))
        return None if any(own.file in files for own in rivals) else _stated(said, code, files)
    if code.files_at(place):
        return _implied(said, answer, code, files[0]) if len(files) == 1 else None
    return _in_folder(said, code, files) if said.tie == "pointed" else None


def _in_folder(said: Statement, code: Codebase, files: list[int]) -> Ruling | None:
    names = (said.subject, *said.rivals)
    homes = [own for name in names for own in _homes(code, name) if own.kind != "variable"]
    if not homes or any(own.file in files for own in homes):
        return None
    if all(code.role(file) != "source" for file in files):
        return None
    place = code.place(homes[0])
    return Ruling("misplaced", f"{homes[0].name} is not there, but in {place.path}", place)


def _stated(said: Statement, code: Codebase, files: list[int]) -> Ruling | None:
    *owners, name = said.subject.term.value.split(".")
    defined = code.defined(name)
    for own in defined:
        if own.file in files:
            return _overridden(code, own, owners) or Ruling(
                "supported", f"{own.kind} {own.qualified_name}", code.place(own)
            )
    if f"/{letters(name)}." in letters(f"/{code.path(files[0])}") and not defined:
        return Ruling("supported", "that file's own", Place(code.path(files[0])))
    homes = [own for own in defined if own.kind != "variable" and not own.is_test]
    if homes and code.role(files[0]) == "config" and re.search(" из | from ", said.text):
        return None  # it reads from that file
    is_only_used = homes and _is_meant_as_home(said) and _only_uses(code, files[0], name)
    if not is_only_used and (trace := _trace(code, files, owners, name, bool(defined))):
        return trace
    if not _is_code(code, files[0]) and len(split_identifier(name)) < 2 and not said.noun:
        return None  # a key, which the reader's own copy of the file may have
    if not homes and (place := _imported_as(code, files[0], name)):
        return Ruling("supported", "the name that it is imported by", place)
    is_plain = name.isalpha() and name.islower() and said.noun != "function"
    if homes or (defined and not is_plain):
        place = code.place(own := (homes or defined)[0])
        return Ruling("misplaced", f"{own.name} is defined in {place.path}", place)
    # A variable may be read there under its setting's name.
    is_derived = name.isupper() and any(
        code.spelt_in(files[0], part) for part in (name.split("_")[-1], name.partition("_")[2])
    )
    is_elsewhere = not (owners or is_plain or is_derived or said.noun == "table")
    if is_elsewhere and (found := code.in_code(name)):
        return Ruling("misplaced", f"{name} is not there, but in {found.path}", found)
    # Left without a file, these would pass: as a value, as the manual's, as the language's own.
    is_vague = len(split_identifier(name)) < 2 or code.in_text(name) or name in standard_names()
    if (
        is_vague
        and not (owners or is_derived)
        and _is_code(code, files[0])
        and not code.in_any_spelling(name)
    ):
        return Ruling("invented", f"{name} is nowhere in the code", Place(code.path(files[0])))
    return None


def _overridden(code: Codebase, method: SymbolRecord, owners: list[str]) -> Ruling | None:
    """`Child.save` is not in the file of the `save` that it overrides."""
    for child in code.types(owners[-1]) if owners else ():
        is_inherited = method.parent in code.ancestry(child)[0][1:]
        own = next((o for o in code.defined(method.name) if o.parent == child), None)
        if is_inherited and own and own.file != method.file:
            place = code.place(own)
            return Ruling("misplaced", f"that of {owners[-1]} is in {place.path}", place)
    return None


def _imported_as(code: Codebase, file: int, name: str) -> Place | None:
    """JavaScript lets an importer name a module's default export."""
    stem = re.escape(code.path(file).removesuffix("/index.js").rpartition("/")[2].partition(".")[0])
    pattern = re.compile(rf"\b{re.escape(name)} (?:from |= require\()[\"'][^\"']*/{stem}\b")
    return next(code.matches(pattern, code.files_with(name)), None)


def _is_meant_as_home(said: Statement) -> bool:
    """Line numbers may well be those of a call."""
    has_lines = any(other.term.lines for other in said.subject.sentence.mentions)
    return said.tie == "defined" or (is_given_as_defined(said) and not has_lines)


def _trace(
    code: Codebase, files: list[int], owners: list[str], name: str, is_defined: bool
) -> Ruling | None:
    """What the files have of a name that they do not define."""
    likely = files if len(files) == 1 else sorted(set(files).intersection(code.files_with(name)))
    for file in likely:
        if line := code.code_line(file, name):
            return Ruling("supported", "written there", Place(code.path(file), line))
    classes = code.types(owners[-1]) if owners and not code.types(name) else []
    with_owner = {code.index.symbol(number).file for number in classes}
    for file in files[:_MAX_NAMESAKES]:
        if file in with_owner or f"/{name}." in f"/{code.path(file)}":
            return Ruling("supported", "that file's own", Place(code.path(file)))
        is_strict = is_defined and code.role(file) == "source" and not code.lines_with(file, name)
        if not is_strict and (place := code.spelt_in(file, name)):
            return Ruling("unchecked", "there in a comment, or in another case", place)
    return None


def _implied(said: Statement, answer: Answer, code: Codebase, file: int) -> Ruling | None:
    """A true answer cites a file for something that it has. Is it cited for what is elsewhere?"""
    names = [said.subject, *said.rivals]
    for own in code.defined(said.subject.term.last_name):
        if own.file == file:
            return Ruling("supported", f"{own.kind} {own.qualified_name}", code.place(own))
    if not _is_code(code, file) or any(_bears_on(code, file, other) for other in names):
        return None
    paths = (other.term.value for other in answer.mentions if other.term.form == "path")
    cited = {other for path in paths for other in code.files_at(path)}
    language = code.index.file(file).language
    # What a route leads to may be anywhere.
    placed = (name for name in names if said.tie != "pointed" or name.term.form != "route")
    homes = [homes for name in placed if (homes := _homes(code, name))]
    if said.tie != "pointed" and any(_reaches(code, own, file) for all in homes for own in all):
        return None
    for own, *others in homes:
        is_cited = any(home.file in cited for home in (own, *others))
        if not is_cited and code.index.file(own.file).language == language:
            place = code.place(own)
            return Ruling("misplaced", f"{own.name} is not there, but in {place.path}", place)
    return None


def _is_code(code: Codebase, file: int) -> bool:
    """As against settings, documents and tests, which are cited for more than what they name."""
    return code.role(file) == "source" or code.path(file).endswith(".prisma")


def _bears_on(code: Codebase, file: int, mention: Mention) -> bool:
    term = mention.term
    if term.form == "route":
        words = re.findall(r"(?<=/)[\w-]+", term.value)[-1:]
        routes = (code.routes.records[number] for number in code.routes.match(term.value))
        handlers = (code.index.symbol(own.symbol) if own.symbol >= 0 else own for own in routes)
        return any(own.file == file for own in handlers) or any(
            code.lines_with(file, word) for word in words
        )
    if term.form == "code":
        words = re.findall(r"\w{3,}", term.value)
        return bool(words) and all(code.lines_with(file, word) for word in words)
    if term.form != "name":
        return False
    name = _telling_name(code, mention)
    if code.lines_with(file, name) or f"/{name}." in f"/{code.path(file)}":
        return True
    return not _homes(code, mention) and code.spelt_in(file, name) is not None


def _homes(code: Codebase, mention: Mention) -> list[SymbolRecord]:
    """Where the product defines it, if that is one place or a few."""
    if mention.term.form == "route":
        fits = code.routes.match(mention.term.value).items()
        routes = (code.routes.records[number] for number, fit in fits if fit == EXACT)
        return [code.index.symbol(own.symbol) for own in routes if own.symbol >= 0]
    if mention.term.form != "name":
        return []
    name = _telling_name(code, mention)
    homes = [
        own
        for own in code.defined(name)
        if _is_code(code, own.file) and (own.kind != "variable" or name[0].isupper())
    ]
    return [] if len(homes) > _MAX_HOMES or is_a_plain_word(mention) else homes


def _telling_name(code: Codebase, mention: Mention) -> str:
    """Many files have the `save` of `Order.save`, so there the class says more."""
    *owners, name = mention.term.value.split(".")
    return (
        owners[-1]
        if owners and name.isalpha() and name.islower() and code.types(owners[-1])
        else name
    )


def _reaches(code: Codebase, own: SymbolRecord, file: int) -> bool:
    """Whether a definition uses something of a file, which may then be cited beside it."""
    text = code.index.text(own.file, own.start_line, own.end_line)
    offered = map(code.index.symbol, code.index.symbols_in_file[file].tolist())
    return any(
        other.kind != "variable" and other.name != own.name and holds(text, other.name)
        for other in offered
    )


def _only_uses(code: Codebase, file: int, name: str) -> bool:
    """Whether the file takes the name from another. A package's front file counts as its home."""
    index = code.index
    if re.search(r"(?:^|/)(?:__init__|index|mod)\.\w+$", code.path(file)) and any(
        code.path(index.symbol(n).file).startswith(code.path(file).rpartition("/")[0] + "/")
        for n in code.definitions(name)
    ):
        return False
    uses = index.relations_to.of_all(code.definitions(name))
    return bool((index.relations.column("file")[uses] == file).any())
