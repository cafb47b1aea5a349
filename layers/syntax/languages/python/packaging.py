"""Where a repository's manifests say that its packages are. A malformed one says nothing."""

import ast
import re
import tomllib
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import Any, NamedTuple

from opora.layers.syntax.config_files import parsed, parsed_ini, value_at
from opora.layers.syntax.language import Files
from opora.layers.syntax.paths import joined

_PACKAGE_DIR = re.compile(r"package_dir\s*=\s*(\{[^{}]{0,4000}\})")
_GLOB = re.compile(r"/?[^/]*[*?].*")
# Settings that name the folders from which everything is imported.
_ROOT_SETTINGS = (
    "setuptools.packages.find.where",
    "pdm.build.package-dir",
    "uv.build-backend.module-root",
    "maturin.python-source",
)


class Location(NamedTuple):
    package: str  # as it is imported; empty for a folder that holds top-level packages
    folder: str
    project: str  # the manifest's folder
    is_declared: bool = True  # false for where build tools look when they are told nothing


def locations(files: Files) -> list[Location]:
    readers = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg, "setup.py": _setup_py}
    found = []
    for name, read in readers.items():
        for manifest in files.ending(name):
            project = dirname(manifest)
            for package, folder in read(files.read(manifest)):
                found.append(Location(package, joined(project, folder), project))
            found += [
                Location("", each, project, False) for each in (join(project, "src"), project)
            ]
    return list(dict.fromkeys(found))


def _pyproject(text: str) -> Iterator[tuple[str, str]]:
    tools = parsed(tomllib.loads, text).get("tool")
    yield from _pairs(value_at(tools, "setuptools.package-dir"))
    yield from (
        ("", each) for setting in _ROOT_SETTINGS for each in _texts(value_at(tools, setting))
    )
    for table in (value_at(tools, "hatch.build.targets.wheel"), value_at(tools, "hatch.build")):
        yield from (
            (_dotted(basename(normpath(e))), e) for e in _texts(value_at(table, "packages"))
        )
        yield from (("", each) for each in _texts(value_at(table, "sources")))
        for moved in (value_at(table, "sources"), value_at(table, "force-include")):
            yield from ((_dotted(target), source) for source, target in _pairs(moved))
    listed = value_at(tools, "poetry.packages")
    for entry in map(dict, map(_pairs, listed if isinstance(listed, list) else ())):
        included = _GLOB.sub("", entry.get("include", "")).removesuffix(".py")
        yield _dotted(join(entry.get("to", ""), included)), join(entry.get("from", ""), included)


def _setup_cfg(text: str) -> Iterator[tuple[str, str]]:
    parser = parsed_ini(text)
    for entry in re.split(r"[\n,]", parser.get("options", "package_dir", fallback="")):
        package, _, folder = entry.rpartition("=")
        if folder.strip():
            yield package.strip(), folder.strip()
    if where := parser.get("options.packages.find", "where", fallback=""):
        yield "", where


def _setup_py(text: str) -> Iterator[tuple[str, str]]:
    for found in _PACKAGE_DIR.finditer(text):
        try:
            yield from _pairs(ast.literal_eval(found[1]))
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue  # it is computed, and nothing of a repository is run


def _dotted(folder: str) -> str:
    return ".".join(part for part in folder.split("/") if part.strip("."))


def _pairs(table: Any) -> list[tuple[str, str]]:
    items = table.items() if isinstance(table, dict) else ()
    return [(key, value) for key, value in items if isinstance(key, str) and isinstance(value, str)]


def _texts(value: Any) -> list[str]:
    return [e for e in (value if isinstance(value, list) else [value]) if isinstance(e, str)]
