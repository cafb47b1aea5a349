"""Which file a Python import means."""

import sys
from posixpath import commonpath, dirname, join

from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.registry import is_test_path

_SOURCE_FOLDERS = ("src", "lib")
_SUFFIXES = (".py", ".pyi")


def module_name(path: str) -> str:
    """`shop.orders` for `src/shop/orders.py` and for `shop/orders/__init__.py`."""
    parts = (path.rpartition(".")[0] or path).split("/")
    if "src" in parts[:-1]:
        parts = parts[parts.index("src") + 1 :]
    return ".".join(parts[:-1] if parts[-1] == "__init__" and len(parts) > 1 else parts)


def locate(files: Files, path: str, module: str) -> Namespace | None:
    names = [name for name in module.split(".") if name]
    if module.startswith("."):
        folder = path
        for _ in range(len(module) - len(module.lstrip("."))):
            folder = dirname(folder)
        starts = [_package(files, folder) or Namespace(folder, ())]
    else:
        starts = _top_level(files, path, names.pop(0)) if names else []
    inner = (
        files.remember(_descend, each.place, ".".join(names)) if names else each for each in starts
    )
    return next(filter(None, inner), None)


def _descend(files: Files, place: str, dotted: str) -> Namespace | None:
    found: Namespace | None = Namespace(place, ())
    for name in dotted.split("."):
        found = found and submodule(files, found, name)
    return found


def submodule(files: Files, package: Namespace, name: str) -> Namespace | None:
    place = join(package.place, name)
    if found := _package(files, place) or _file(files, place):
        return found
    return Namespace(place, ()) if place in files.folders_named(name) else None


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
