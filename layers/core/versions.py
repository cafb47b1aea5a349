"""Versions taken from the code itself, so that no change to it can leave a stale cache behind.

A module's version covers what it can run: the modules that it imports, at any depth, and the data
files that they name. Comments and docstrings do not count.
"""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import filter as matching
from functools import cache
from pathlib import Path

import msgspec

from opora.data import DATA
from opora.layers.core.ids import digest, digest_bytes

LAYERS = Path(__file__).parent.parent
_PACKAGE = "opora.layers."

# Parsing our source would take ten times as long as picking out its strings and comments does.
_STRING_OR_COMMENT = re.compile(
    r'''("""(?:[^"\\]++|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]++|\\.|'(?!\'\'))*+\'\'\''''
    r"""|"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')|#[^\n]*""",
    re.DOTALL,
)
# Stands for each string while the rest is read.
_STRING = "\0"
_DOCSTRING = re.compile(r"(?:\A|^ *(?:(?:async )?def |class |\)).*:\n *)\0$", re.MULTILINE)
_IMPORT = re.compile(r"from (opora[\w.]*) import (\([^)]*\)|.*)|import (opora[\w.]*)")


def version_of(*modules: str, libraries: Iterable[str] = ()) -> str:
    """`libraries` are patterns for the names of the installed packages that matter."""
    files = {_file_of(module) for module in modules}
    pending = list(files)
    while pending:
        needed = _needs(pending.pop()) - files
        files |= needed
        pending += needed
    installed = [name for each in libraries for name in matching(_installed(), f"{each}-*")]
    return digest(*sorted(map(_fingerprint, files)), *installed)


def own_version(*modules: str) -> str:
    """Without what they import: for a step that runs layers, whose versions are their own."""
    return digest(*(_fingerprint(_file_of(module)) for module in modules))


@cache
def installation() -> str:
    """While this stays the same so does every version, and it is far quicker to tell."""
    stats = ((file, os.stat(file)) for top in (LAYERS, DATA) for file in _files_under(top))  # noqa: PTH116
    return digest(*((file, s.st_size, s.st_ctime_ns) for file, s in stats), *_installed())


@cache
def code_version(*folders: Path) -> str:
    """Changes with any byte in the folders: for caches that cost little to make again."""
    return digest(
        *(
            (os.path.relpath(file, folder), digest_bytes(Path(file).read_bytes()))
            for folder in folders
            for file in _files_under(folder)
        )
    )


def bare_code(source: str) -> tuple[str, list[str]]:
    """The code without comments, docstrings and blank lines, and the strings taken out of it."""
    pieces = _STRING_OR_COMMENT.split(source)
    strings = [string for string in pieces[1::2] if string]
    pieces[1::2] = [_STRING if string else "" for string in pieces[1::2]]
    code = "\n".join(filter(None, map(str.rstrip, "".join(pieces).split("\n"))))
    for docstring in reversed(list(_DOCSTRING.finditer(code))):
        at = docstring.end() - 1
        del strings[code.count(_STRING, 0, at)]
        code = code[: max(code.rfind("\n", 0, at), 0)] + code[at + 1 :]
    return code.lstrip("\n"), strings


@cache
def _code(file: Path) -> tuple[str, list[str]]:
    return bare_code(file.read_text("utf-8"))


@cache
def _fingerprint(file: Path) -> str:
    content = _code(file) if file.suffix == ".py" else digest_bytes(file.read_bytes())
    return digest(file.parent.name, file.name, msgspec.json.encode(content).decode())


@cache
def _needs(file: Path) -> frozenset[Path]:
    if file.suffix != ".py" or file.is_relative_to(DATA):
        return frozenset()
    code, strings = _code(file)
    modules = set()
    for package, names, plain in _IMPORT.findall(code):
        modules |= {package or plain, *(f"{package}.{n}" for n in re.findall(r"\b[a-z]\w*", names))}
    needed = {_file_of(module) for module in modules if module.startswith(_PACKAGE)}
    if "opora.data" in modules:
        named = {string.strip("\"'").partition("/")[0] for string in strings}
        tops = [top for top in DATA.iterdir() if named & {top.name, top.stem}]
        needed |= {Path(f) for top in tops or DATA.glob("*.t*") for f in _files_under(top)}
    # It reads the files beside it, or imports the modules beside it by their names.
    if "__file__" in code or any("{__package__}" in string for string in strings):
        needed |= set(map(Path, _files_under(file.parent)))
    return frozenset(file for file in needed if file.is_file())


@cache
def _file_of(module: str) -> Path:
    path = LAYERS.joinpath(*module.removeprefix(_PACKAGE).split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _files_under(top: Path) -> Iterator[str]:
    if top.is_file():
        yield str(top)
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        yield from (f"{folder}/{name}" for name in sorted(names))


@cache
def _installed() -> list[str]:
    # Reading these names is a hundred times quicker than asking importlib.metadata.
    packages = Path(msgspec.__file__).parent.parent
    return sorted(folder.name.lower() for folder in packages.glob("*.dist-info"))
