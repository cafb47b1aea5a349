"""Which file a name stands for. BSL has no imports: a configuration's modules see one another."""

import re
from collections import defaultdict
from collections.abc import Sequence
from posixpath import basename, dirname

from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.languages.bsl.layout import KINDS, Place, module_key, place_of
from opora.layers.syntax.paths import joined, nearest_first

# What the handlers import, besides modules by name.
THIS = "ЭтотОбъект"
FORM_OBJECT = "Объект формы"
EXTENDED = "Расширяемый модуль"
INSTANCE = "Новый "  # before a class, or before `Справочники.Товары`

_ROLES = ("Module", "ManagerModule", "ObjectModule", "RecordSetModule", "CommandModule")
_APPLICATION_MODULES = ("ManagedApplicationModule.bsl", "OrdinaryApplicationModule.bsl")
# OneScript loads a library's files by the folders that they are in, or by its lib.config.
_SCRIPT_FOLDERS = {"module": ("Модули", "Modules"), "class": ("Классы", "Classes")}
_LIBRARY_ENTRY = re.compile(r'<(module|class)\s(?=[^>]*name="([^"]+)")(?=[^>]*file="([^"]+)")')
# Every module comes to depend on the descriptions that are read. Past this number, only those
# of modules that are named as the 1C standard asks of global ones are.
MAX_DESCRIPTIONS_READ = 400


def ambient(files: Files, path: str, name: str) -> Namespace | None:
    if name in KINDS:
        # `Справочники` is no file. Its place tells `submodule` who asks, and for which kind.
        return Namespace(f"{path}\n{KINDS[name]}", ())
    if path.endswith(".os"):
        return _nearest(path, files.remember(_scripts).get(("module", name), ()))
    return _module(files, path, module_key("CommonModules", name, "Module"))


def submodule(files: Files, namespace: Namespace, name: str) -> Namespace | None:
    """The manager module behind `Справочники.Товары`."""
    path, _, kind = namespace.place.partition("\n")
    return _module(files, path, module_key(kind, name, "ManagerModule")) if kind else None


def locate(files: Files, path: str, module: str) -> Namespace | None:
    if module == THIS:
        return Namespace(path, (path,), shows_private=True)
    if module == EXTENDED:
        return Namespace(path, _extended(files, path), shows_private=True)
    if module == FORM_OBJECT:
        own = place_of(path)
        return own and _module(files, path, module_key(own.kind, own.name, "ObjectModule"))
    kind, _, name = module.removeprefix(INSTANCE).lower().rpartition(".")
    is_instance = module.startswith(INSTANCE)
    if kind in KINDS:
        role = "ObjectModule" if is_instance else "ManagerModule"
        return _module(files, path, module_key(KINDS[kind], name, role))
    if is_instance:
        return _nearest(path, files.remember(_scripts).get(("class", name), ()))
    return None if kind or not name.isidentifier() else ambient(files, path, name)


def neighbours(files: Files, path: str) -> Sequence[str]:
    return files.remember(_neighbours, path) if path.endswith(".bsl") else ()


def description(files: Files, place: Place) -> str:
    """The XML that describes the module's form or object, in either layout."""
    if place.is_form:
        form = f"{place.folder}/Forms/{place.part}" if place.part else place.folder
        return files.read(f"{form}/Ext/Form.xml") or files.read(f"{form}/Form.form")
    return files.read(f"{place.folder}.xml") or files.read(f"{place.folder}/{place.name}.mdo")


def is_library_script(files: Files, path: str) -> bool:
    return any(path in paths for paths in files.remember(_scripts).values())


def _neighbours(files: Files, path: str) -> Sequence[str]:
    shared = _nearest(path, files.remember(_global_modules))
    return (*_extended(files, path), *(shared.paths if shared else ()))


def _extended(files: Files, path: str) -> tuple[str, ...]:
    """For an extension's module, the configuration's module that it is compiled with."""
    place = place_of(path)
    namesakes = place and _module(files, path, place.key)
    return tuple(each for each in namesakes.paths if each != path) if namesakes else ()


def _module(files: Files, path: str, key: str) -> Namespace | None:
    return _nearest(path, files.remember(_configuration).get(key, ()))


def _nearest(path: str, candidates: Sequence[str]) -> Namespace | None:
    """A repository may hold a configuration and several extensions; the caller's own is first."""
    paths = nearest_first(path, candidates)
    return Namespace(paths[0], paths) if paths else None


def _configuration(files: Files) -> dict[str, list[str]]:
    by_key = defaultdict(list)
    for role in _ROLES:
        for path in files.ending(f"{role}.bsl"):
            if place := place_of(path):
                by_key[place.key].append(path)
    return by_key


def _global_modules(files: Files) -> list[str]:
    places = {path: place_of(path) for path in files.ending("Module.bsl")}
    common = {path: each for path, each in places.items() if each and each.kind == "CommonModules"}
    found = []
    for path, place in common.items():
        is_named_so = bool(re.search("Глобальн|Global", place.name))
        if is_named_so or len(common) <= MAX_DESCRIPTIONS_READ:
            text = description(files, place)
            is_global = "<global>true<" in text.lower() if text else is_named_so
            if is_global:
                found.append(path)
    return [*found, *(path for name in _APPLICATION_MODULES for path in files.ending(name))]


def _scripts(files: Files) -> dict[tuple[str, str], list[str]]:
    found = defaultdict(list)
    for manifest in files.ending("lib.config"):
        for role, name, file in _LIBRARY_ENTRY.findall(files.read(manifest)):
            found[role, name.lower()].append(joined(dirname(manifest), file.lstrip("/")))
    for role, names in _SCRIPT_FOLDERS.items():
        for folder in (each for name in names for each in files.folders_named(name)):
            for path in files.sources_in(folder):
                found[role, basename(path).removesuffix(".os").lower()].append(path)
    return found
