"""Paths, and what is said to be in them."""

import re

from opora.layers.search.records import SymbolRecord
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import known
from opora.queries.audit.reading import Answer, suffix_of
from opora.queries.audit.statements import Statement

_MAX_NAMESAKES = 30


def path(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    return path_ruling(code, said.subject.term.value)


@remembered
def path_ruling(code: Codebase, path: str) -> Ruling | None:
    if files := code.files_at(path):
        return Ruling("supported", "a file", Place(code.path(files[0])))
    bare = re.sub(r"/\*+$", "", path).strip("/")
    if held := code.folder(bare) or ([] if path.endswith("/") else code.with_any_suffix(bare)):
        return Ruling("supported", "a folder or module", Place(code.path(held[0])))
    *folders, name = bare.split("/")
    if not name or (name.rfind(".") == 0 and not folders):
        return None  # a suffix, or one of the user's own dotted files
    if any(f"/{bare}/".startswith(f"/{unread}/") for unread in code.unread):
        return Ruling("unchecked", "in a folder that is not indexed")
    is_source = suffix_of(name) in known("source_suffixes") or name in known("plain_files")
    if place := code.in_text(bare):
        if not is_source or code.in_code(bare):
            return Ruling("supported", "not a file of the repository, but named in it", place)
        return Ruling("unchecked", "only in comments or documents", place)
    is_made = any(f in known("made_folders") and not code.folder(f) for f in (*folders, name))
    if is_made or path.startswith(("/", "~", "$", "@", "..")) or re.search(r"[{<]", path):
        return Ruling("unchecked", "outside the repository, or made by a build or at run time")
    if is_source:
        return _missing_file(code, folders, name)
    if folders and not suffix_of(name) and code.index.paths.starting_with(f"{folders[0]}/"):
        return Ruling("invented", f"there is no {bare}")
    return None


def _missing_file(code: Codebase, folders: list[str], name: str) -> Ruling:
    namesakes = code.named(name)
    for file in namesakes:
        remaining = iter(code.path(file).split("/"))
        # A long Java path is often given by its first folders and its last.
        if name.endswith((".java", ".kt")) and all(folder in remaining for folder in folders):
            return Ruling("supported", "a file, with folders left out", Place(code.path(file)))
    if folders and folders[0] in code.libraries and not code.folder(folders[0]):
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
    """Those of a path that have text; for a folder, all that are below it."""
    files = code.files_at(path) or code.folder(path)
    return [file for file in files if code.index.file(file).line_count]


def location(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    files = files_meant(code, said.holder.term.value) if said.holder else []
    if not files:
        return None
    *owners, name = said.subject.term.value.split(".")
    defined = [code.index.symbol(number) for number in code.definitions(name)]
    if own := next((own for own in defined if own.file in files), None):
        return Ruling("supported", f"{own.kind} {own.qualified_name}", code.place(own))
    homes = [own for own in defined if own.kind != "variable" and not own.is_test]
    is_only_used = said.tie == "defined" and homes and _only_uses(code, files[0], name)
    if not is_only_used and (trace := _trace(code, files, owners, name)):
        return trace
    if said.tie == "loose" and (not homes or _reaches(code, homes[0], files)):
        return None
    if defined:
        place = code.place(own := (homes or defined)[0])
        return Ruling("misplaced", f"{own.name} is defined in {place.path}", place)
    is_plain = name.isalpha() and name.islower() and said.noun != "function"
    # A variable may be read there under its setting's name.
    is_derived = name.isupper() and code.spelt_in(files[0], name.split("_")[-1])
    if not (owners or is_plain or is_derived) and (found := code.in_code(name)):
        return Ruling("misplaced", f"{name} is not there, but in {found.path}", found)
    return None


def _reaches(code: Codebase, own: SymbolRecord, files: list[int]) -> bool:
    """Whether a definition uses something of these files, which may then be cited beside it."""
    words = set(re.findall(r"\w{4,}", code.index.text(own.file, own.start_line, own.end_line)))
    used = (code.index.symbol(number) for word in words for number in code.definitions(word)[:3])
    return any(other.file in files and other.kind != "variable" for other in used)


def _trace(code: Codebase, files: list[int], owners: list[str], name: str) -> Ruling | None:
    """What the files have of a name that they do not define."""
    likely = files if len(files) == 1 else sorted(set(files).intersection(code.files_with(name)))
    for file in likely:
        if line := code.code_line(file, name):
            return Ruling("supported", "written there", Place(code.path(file), line))
    classes = code.types(owners[-1]) if owners else []
    with_owner = {code.index.symbol(number).file for number in classes}
    for file in files[:_MAX_NAMESAKES]:
        if file in with_owner or f"/{name}." in f"/{code.path(file)}":
            return Ruling("supported", "that file's own", Place(code.path(file)))
        if place := code.spelt_in(file, name):
            return Ruling("unchecked", "there in a comment, or in another case", place)
    return None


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
