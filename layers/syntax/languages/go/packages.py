"""A package is a folder, and go.mod says which import paths are the repository's own."""

import posixpath
import re
from collections.abc import Iterator

from opora.layers.syntax.language import Files, Namespace

_MODULE = re.compile(r"""^module\s+"?([^\s"]+)""", re.MULTILINE)
_PACKAGE = re.compile(r"^package\s+(\w+)", re.MULTILINE)
_VERSION = re.compile(r"[/.]v\d+$")
_DECORATION = re.compile(r"^go-|[-.]go$")


def module_name(path: str) -> str:
    return posixpath.dirname(path).replace("/", ".")


def usual_name(import_path: str) -> str:
    """What a package calls itself, by convention: `yaml` for gopkg.in/yaml.v3."""
    last = _VERSION.sub("", import_path).rpartition("/")[2]
    return _DECORATION.sub("", last).replace("-", "")


def locate(files: Files, path: str, module: str) -> Namespace | None:
    for folder in _folders(files, path, module):
        with_tests = folder == posixpath.dirname(path)
        sources = _sources(files, folder, with_tests)
        if sources := tuple(each for each in sources if not _is_outside_test(files, each)):
            return Namespace(folder, sources)
    return None


def _folders(files: Files, path: str, module: str) -> Iterator[str]:
    """Where the package may be: by the longest module path, then by the importer's own module."""
    roots = [
        (declared[1], posixpath.dirname(manifest))
        for manifest in files.ending("go.mod")
        if (declared := _MODULE.search(files.read(manifest)))
        and f"{module}/".startswith(f"{declared[1]}/")
    ]
    roots.sort(key=lambda root: (-len(root[0]), not path.startswith(f"{root[1]}/")))
    for name, folder in roots:
        yield f"{folder}{module.removeprefix(name)}".removeprefix("/")
    if not files.ending("go.mod"):
        # Before modules, a path was a host, an owner, a repository and then the folder.
        _, found, inside = f"{module}/".partition(f"/{files.repo}/")
        if found:
            yield inside.removesuffix("/")


def neighbours(files: Files, path: str) -> tuple[str, ...]:
    return files.remember(_package_of, path)


def _package_of(files: Files, path: str) -> tuple[str, ...]:
    sources = _sources(files, posixpath.dirname(path), with_tests=path.endswith("_test.go"))
    is_outside = _is_outside_test(files, path)
    return tuple(each for each in sources if _is_outside_test(files, each) == is_outside)


def _is_outside_test(files: Files, path: str) -> bool:
    """`package store_test` shares the folder of `store`, and none of its names."""
    return path.endswith("_test.go") and files.remember(_declares_test_package, path)


def _declares_test_package(files: Files, path: str) -> bool:
    found = _PACKAGE.search(files.read(path))
    return bool(found and found[1].endswith("_test"))


def _sources(files: Files, folder: str, with_tests: bool) -> tuple[str, ...]:
    """The file named after the package comes first, since an import points at it."""
    main = f"/{posixpath.basename(folder)}.go"
    paths = (
        path
        for path in files.sources_in(folder)
        if path.endswith(".go") and (with_tests or not path.endswith("_test.go"))
    )
    return tuple(
        sorted(paths, key=lambda path: (path.endswith("_test.go"), not path.endswith(main)))
    )
