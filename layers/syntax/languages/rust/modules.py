"""Which file a Rust path means. Its parts are joined with dots here."""

import re
from posixpath import basename, dirname, join

from opora.layers.syntax.language import Files, Namespace

_PACKAGE = re.compile(r'(?m)^\[package\][^[]*?^name\s*=\s*"([^"]+)"')
_ROOT_FILES = ("lib.rs", "main.rs", "mod.rs")
# Each file in these folders is a crate of its own.
_CRATE_FOLDERS = ("tests", "examples", "benches", "bin")


def locate(files: Files, path: str, module: str) -> Namespace | None:
    first, *names = module.split(".")
    found: Namespace | None = _own(path)
    if first == "crate":
        found = _crate_of(files, path)
    elif first == "super":
        names.insert(0, first)
    elif first != "self":
        found = submodule(files, _own(path), first) or crate_named(files, path, first)
    for name in names:
        found = found and submodule(files, found, name)
    return found


def submodule(files: Files, parent: Namespace, name: str) -> Namespace | None:
    place = dirname(parent.place) if name == "super" else join(parent.place, name)
    return _module_at(files, place)


def crate_named(files: Files, _path: str, name: str) -> Namespace | None:
    folder = files.remember(_crates).get(name)
    return None if folder is None else _module_at(files, join(folder, "src"))


def _crates(files: Files) -> dict[str, str]:
    packages = ((path, _PACKAGE.search(files.read(path))) for path in files.ending("Cargo.toml"))
    return {found[1].replace("-", "_"): dirname(path) for path, found in packages if found}


def _own(path: str) -> Namespace:
    is_root = basename(path) in _ROOT_FILES or basename(dirname(path)) in _CRATE_FOLDERS
    return Namespace(dirname(path) if is_root else path.removesuffix(".rs"), (path,))


def _crate_of(files: Files, path: str) -> Namespace | None:
    if basename(dirname(path)) in _CRATE_FOLDERS or basename(path) in ("lib.rs", "main.rs"):
        return _own(path)
    folder = dirname(path)
    while folder and not any(files.exists(join(folder, each)) for each in ("lib.rs", "main.rs")):
        folder = dirname(folder)
    return _module_at(files, folder)


def _module_at(files: Files, place: str) -> Namespace | None:
    paths = (f"{place}.rs", *(join(place, name) for name in _ROOT_FILES))
    return next((Namespace(place, (path,)) for path in paths if files.exists(path)), None)
