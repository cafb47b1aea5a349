"""Finds a namespace's files, for languages that declare it in each file: C#, Kotlin and PHP."""

import re
from collections.abc import Iterable, Sequence
from posixpath import commonpath, dirname

from opora.layers.syntax.expressions import Imported
from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.walker import Walker

_DECLARED = re.compile(r"(?m)^[ \t]*(?:<\?php\s+)?(?:namespace|package)[ \t]+([\w.\\]+)")
# A project's root namespace is often in a folder that is not named after it.
_ROOTS = ("src", "lib", "app", "tests", "kotlin")


def see(walker: Walker, namespace: str, line: int) -> None:
    """Bring a namespace's names into the file, as declaring it does, without an import."""
    walker.bind_also("*", Imported(namespace, "*"), line)


def locate(files: Files, path: str, namespace: str) -> Namespace:
    """One of a library has no files: no name is then guessed to come from it."""
    found = files.remember(_files_of, namespace, _suffix(path))
    return Namespace(namespace, nearest_first(path, found))


def nearest_first(path: str, candidates: Iterable[str]) -> tuple[str, ...]:
    """By how much of their folders they share with a file."""
    return tuple(sorted(candidates, key=lambda each: -len(commonpath([path, each]))))


def in_same_folder(files: Files, path: str) -> Sequence[str]:
    return _sources(files, dirname(path), _suffix(path))


def _files_of(files: Files, namespace: str, suffix: str) -> list[str]:
    """A folder counts if its name fits, and its first file declares that namespace."""
    parts = namespace.split(".")
    tails = (".".join(parts[start:]) for start in range(len(parts)))
    names = dict.fromkeys((*tails, parts[-1].lower(), *_ROOTS))
    folders = (folder for name in names for folder in files.folders_named(name))
    return [
        path
        for folder in folders
        if files.remember(_declared_in, folder, suffix) == namespace
        for path in _sources(files, folder, suffix)
    ]


def _declared_in(files: Files, folder: str, suffix: str) -> str | None:
    found = (_DECLARED.search(files.read(path)) for path in _sources(files, folder, suffix)[:3])
    return next((each[1].replace("\\", ".") for each in found if each), None)


def _sources(files: Files, folder: str, suffix: str) -> list[str]:
    return [path for path in files.sources_in(folder) if _suffix(path) == suffix]


def _suffix(path: str) -> str:
    return path.rpartition(".")[2].replace("kts", "kt")
