"""Which file a Python import means."""

import re
import sys
from posixpath import commonpath, dirname, join, splitext

from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.languages.python.packaging import Location, locations
from opora.layers.syntax.registry import is_test_path

_SOURCE_FOLDERS = ("src", "lib")
_SUFFIXES = (".py", ".pyi")
# Starts the place of a package that exists only in a manifest, as `a` does for "a.b" = "lib".
_NO_FOLDER = "<package>"
_EXTENDS_PATH = re.compile(r"\b(?:extend_path|declare_namespace)\(")


def module_name(path: str) -> str:
    """`shop.orders` for `src/shop/orders.py` and for `shop/orders/__init__.py`."""
    parts = splitext(path)[0].split("/")
    if "src" in parts[:-1]:
        parts = parts[parts.index("src") + 1 :]
    return ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)


def locate(files: Files, path: str, module: str) -> Namespace | None:
    names = [name for name in module.split(".") if name]
    if module.startswith("."):
        folder = path
        for _ in range(len(module) - len(module.lstrip("."))):
            folder = dirname(folder)
        if not names:
            return _package(files, folder) or Namespace(folder, ())
        return files.remember(_descend, folder, ".".join(names))
    if not names:
        return None
    top, rest = names[0], ".".join(names[1:])
    guessed = (
        (files.remember(_descend, each.place, rest) if rest else each, dirname(each.place))
        for each in _top_level(files, path, top)
    )
    found, root = next((each for each in guessed if each[0]), (None, ""))
    if top in sys.stdlib_module_names or (found and found.paths and _is_near(root, path)):
        return found
    # What a manifest declares goes before a namesake in some other project.
    installed = sorted(
        files.remember(_installed, module),
        key=lambda each: -len(commonpath([each[1].project, dirname(path)])),
    )
    named = [each for each, at in installed if at.package]
    options = [*named, found, *(each for each, at in installed if not at.package)]
    usable = [each for each in options if each and (not each.paths or _may_use(path, each))]
    return min(usable, key=lambda each: not each.paths, default=found)


def _descend(files: Files, place: str, dotted: str) -> Namespace | None:
    found: Namespace | None = _package(files, place) or Namespace(place, ())
    for name in dotted.split("."):
        found = found and submodule(files, found, name)
    return found


def submodule(files: Files, package: Namespace, name: str) -> Namespace | None:
    found = _child(files, package.place, name)
    if (found and found.paths) or (package.paths and not _is_shared(files, package.paths[0])):
        return found
    # A namespace package goes on in other projects.
    dotted = files.remember(_imported_as, package.place)
    others = files.remember(_installed, f"{dotted}.{name}") if dotted else []
    options = filter(None, (found, *(each for each, _ in others)))
    return min(options, key=lambda each: not each.paths, default=None)


def _child(files: Files, folder: str, name: str) -> Namespace | None:
    place = join(folder, name)
    if found := _package(files, place) or _file(files, place):
        return found
    return Namespace(place, ()) if place in files.folders_named(name) else None


def _is_shared(files: Files, init: str) -> bool:
    """Whether it is a namespace package of the older kind, which has this file in each project."""
    tail = "/".join(init.split("/")[-2:])
    has_twins = tail.endswith("/__init__.py") and len(files.ending(tail)) > 1
    return has_twins and bool(_EXTENDS_PATH.search(files.read(init)))


def _installed(files: Files, module: str) -> list[tuple[Namespace, Location]]:
    """What a module may be once the repository's projects are installed."""
    found = []
    for at in files.remember(locations):
        if at.package.startswith(f"{module}."):
            found.append((Namespace(_NO_FOLDER + module, ()), at))
        elif at.package == module:
            whole = _package(files, at.folder) or _file(files, at.folder)
            found.append((whole or Namespace(at.folder, ()), at))
        elif module.startswith(f"{at.package}." if at.package else ""):
            inner: Namespace | None = Namespace(at.folder, ())
            for name in module.removeprefix(at.package).lstrip(".").split("."):
                inner = inner and _child(files, inner.place, name)
            found += [(inner, at)] if inner else []
    # Any project has a `utils.py` or a `scripts/` that others cannot import.
    is_plain = "." in module or (len(found) > 1 and not any(each.paths for each, _ in found))
    return [(each, at) for each, at in found if at.is_declared or is_plain]


def _imported_as(files: Files, place: str) -> str:
    """The dotted name of a package, by the nearest manifest. Empty if there is none."""
    if place.startswith(_NO_FOLDER):
        return place.removeprefix(_NO_FOLDER)
    around = [
        at
        for at in files.remember(locations)
        if not at.folder or f"{place}/".startswith(f"{at.folder}/")
    ]
    if not around:
        return ""
    at = max(around, key=lambda each: len(each.folder))
    return f"{at.package}{place.removeprefix(at.folder)}".replace("/", ".").strip(".")


def _package(files: Files, folder: str) -> Namespace | None:
    found = _file(files, join(folder, "__init__"))
    return found and Namespace(folder, found.paths)


def _file(files: Files, place: str) -> Namespace | None:
    paths = (place + suffix for suffix in _SUFFIXES)
    return next((Namespace(place, (path,)) for path in paths if files.exists(path)), None)


def _top_level(files: Files, path: str, name: str) -> list[Namespace]:
    """What `import name` may mean in a file, the likeliest first.

    A repository has no one import path: it may hold `src/`, several services and example
    projects. So any folder that is not a package counts as a root, and the nearest wins.
    """
    is_standard = name in sys.stdlib_module_names
    found = [
        each
        for each in files.remember(_named, name)
        if _is_near(dirname(each.place), path)
        or (each.paths[0].endswith("/__init__.py") and not is_standard and _may_use(path, each))
    ]
    if len(found) > 1:
        found.sort(key=lambda each: (-_closeness(each, path), each.place.count("/")))
    if found or is_standard:
        return found
    if name == files.repo.replace("-", "_") and (root_package := _package(files, "")):
        return [root_package]
    folders = files.folders_named(name)
    return [
        Namespace(folder, ())
        for folder in reversed(folders)
        if _is_near(dirname(folder), path) and _is_root(files, dirname(folder))
    ]


def _named(files: Files, name: str) -> list[Namespace]:
    """The packages and modules of this name that are not inside a package."""
    packages = [Namespace(dirname(each), (each,)) for each in files.ending(f"{name}/__init__.py")]
    modules = [Namespace(each[:-3], (each,)) for each in files.ending(f"{name}.py")]
    return [each for each in (*packages, *modules) if _is_root(files, dirname(each.place))]


def _is_root(files: Files, folder: str) -> bool:
    return folder in ("", *_SOURCE_FOLDERS) or not _package(files, folder)


def _is_near(root: str, path: str) -> bool:
    """Whether the root, or the project that it is the `src` of, holds the path."""
    project = dirname(root) if root.rpartition("/")[2] in _SOURCE_FOLDERS else root
    return not project or path.startswith(f"{project}/")


def _closeness(candidate: Namespace, path: str) -> int:
    root = dirname(candidate.place)
    shared = len(commonpath([root, dirname(path)]))
    return shared + 1 if _is_near(root, path) else shared - len(path)


def _may_use(path: str, package: Namespace) -> bool:
    """A package among the tests may be a stand-in for a library, which the product never sees."""
    return is_test_path(path) or not is_test_path(package.paths[0])
