"""A package is every folder whose path ends with its name, in whichever source tree."""

import posixpath
import re

from opora.layers.syntax.language import Files, Namespace

_SOURCE_ROOT = re.compile(r"^(?:.*?/)??src/(?:\w+/java\d*/|java/)|^(?:.*?/)??(?:src|tests?|java)/")


def _package_folder(path: str) -> str:
    return posixpath.dirname(_SOURCE_ROOT.sub("", path))


def module_name(path: str) -> str:
    """The package, so that a class's qualified name is the one that imports spell."""
    return _package_folder(path).replace("/", ".") or posixpath.basename(path).partition(".")[0]


def locate(files: Files, path: str, module: str) -> Namespace | None:
    place = module.replace(".", "/")
    # Otherwise src/main/java/util would pass for java.util.
    sources = () if module.startswith("java.") else _sources(files, path, place)
    return Namespace(place, sources) if sources else None


def neighbours(files: Files, path: str) -> tuple[str, ...]:
    if place := _package_folder(path):
        return _sources(files, path, place)
    return tuple(files.sources_in(posixpath.dirname(path)))


def _sources(files: Files, importer: str, place: str) -> tuple[str, ...]:
    """Where several modules of a build have the package, the nearest comes first."""
    folders = [
        folder
        for folder in files.folders_named(posixpath.basename(place))
        if f"/{folder}".endswith(f"/{place}")
    ]
    folders.sort(key=lambda folder: -len(posixpath.commonprefix([f"{folder}/", importer])))
    return tuple(path for folder in folders for path in files.sources_in(folder))
