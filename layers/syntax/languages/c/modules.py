"""Which file an `#include` means, and where the functions that it declares are defined."""

from collections.abc import Sequence
from posixpath import basename, dirname

from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.paths import joined, nearest_first

# The module behind a C++ namespace: names in namespaces are read as if they were outside them.
VISIBLE = "::"
SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx")


def locate(files: Files, path: str, module: str) -> Namespace:
    """A library's header has no files here, and no name is guessed to come from it."""
    if module == VISIBLE:
        return Namespace(module, (path, *neighbours(files, path)), shows_private=True)
    beside = joined(dirname(path), module)
    headers = (beside,) if files.exists(beside) else nearest_first(path, files.ending(module))[:1]
    return Namespace(module, (*headers, *(s for each in headers for s in _sources_of(files, each))))


def neighbours(files: Files, path: str) -> Sequence[str]:
    return files.remember(_neighbours, path)


def _neighbours(files: Files, path: str) -> Sequence[str]:
    beside = (each for each in files.sources_in(dirname(path)) if each.endswith(SOURCE_SUFFIXES))
    return [*_sources_of(files, path), *beside]


def _sources_of(files: Files, header: str) -> tuple[str, ...]:
    stem = basename(header).rpartition(".")[0]
    namesakes = (path for suffix in SOURCE_SUFFIXES for path in files.ending(stem + suffix))
    return nearest_first(header, namesakes)[:1]
