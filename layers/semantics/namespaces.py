"""Names in the namespaces that files declare, and the projects that such files make up."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from opora.layers.semantics import names
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.values import Declaration, Declarations, Slot
from opora.layers.syntax.expressions import Defined, Imported
from opora.layers.syntax.facts import Binding
from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.namespaces import EVERY_FILE, key_of

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

_USING_ITEM = re.compile(r"""<Using\s+Include=["']([\w.]+)["']([^>]*)>""")


def located(project: Project, name: str) -> Namespace | None:
    """One of its files stands for it, as the target of an import."""
    paths = project.paths_with("offered", key_of(name, ""))
    return Namespace(name, tuple(paths[:1])) if paths else None


def _offers(project: Project, namespace: str, name: str) -> Iterator[tuple[LoadedFile, Binding]]:
    key = key_of(namespace, name)
    for file in project.files_with("offered", key):
        yield from ((file, each) for each in names.bindings_of(project, file.module, key))


@remembered
def declared_in(project: Project, namespace: str, name: str) -> Declarations:
    """In every file. What is offered under another name than its own counts only failing that."""
    found: list[Definition | Slot] = []
    for file, each in _offers(project, namespace, name):
        if type(each.value) is Defined:
            found.append(definition := file.definitions[each.value.scope])
            project.memo.depend_on(definition.key)
        else:
            found.append(Slot(file.module, name))
    return tuple([each for each in found if each.name == name] or found)


def nearest(project: Project, path: str, found: Declarations) -> Declarations:
    """Of classes that share a name, one for each count of type parameters.

    It is from the namespace that comes first and, of that one's files, from the nearest.
    """
    classes = [each for each in found if type(each) is Definition and each.is_class]
    if len(classes) < 2:
        return found
    best: dict[int, Definition] = {}
    for cls in classes:
        rival = best.setdefault(len(cls.scope.type_parameters), cls)
        is_nearer = _closeness(path, cls) > _closeness(path, rival)
        if is_nearer and _namespace_of(project, cls) == _namespace_of(project, rival):
            best[len(cls.scope.type_parameters)] = cls
    others: list[Declaration] = [each for each in found if each not in classes]
    return (*(parts(project, each)[0] for each in best.values()), *others)


def _closeness(path: str, cls: Definition) -> int:
    return len(posixpath.commonpath([path, cls.path]))


def _namespace_of(project: Project, cls: Definition) -> str | None:
    ending, defined = key_of("", cls.name), Defined(cls.position)
    for key in cls.file.module.scope.bindings:
        bindings = names.bindings_of(project, cls.file.module, key) if key.endswith(ending) else ()
        if any(each.value == defined for each in bindings):
            return key.removesuffix(ending)
    return None


@remembered
def parts(project: Project, cls: Definition) -> tuple[Definition, ...]:
    """Of a partial type. The first, in the file named after it if there is one, stands for all."""
    project.memo.depend_on(cls.key)
    if "partial" not in cls.scope.traits:
        return (cls,)
    home = project.files.remember(_project_folder, posixpath.dirname(cls.path))
    found = [
        each
        for each in _namesakes(project, cls)
        if type(each) is Definition
        and "partial" in each.scope.traits
        and len(each.scope.type_parameters) == len(cls.scope.type_parameters)
        and project.files.remember(_project_folder, posixpath.dirname(each.path)) == home
    ]
    found.sort(key=lambda each: posixpath.basename(each.path).rpartition(".")[0] != cls.name)
    return tuple(found) or (cls,)


def _namesakes(project: Project, cls: Definition) -> Iterator[Declaration]:
    """In its namespace, or in every part of the class that it is nested in."""
    if cls.outer.is_class:
        for outer in parts(project, cls.outer):
            for each in names.bindings_of(project, outer, cls.name):
                if type(each.value) is Defined:
                    yield outer.file.definitions[each.value.scope]
    elif (namespace := _namespace_of(project, cls)) is not None:
        yield from declared_in(project, namespace, cls.name)


def global_imports(project: Project, file: LoadedFile, alias: str) -> list[Imported]:
    """What `global using`, or a project file's `<Using>`, binds to a name or to `*`."""
    if not file.language.checks_members:
        return []
    return _global_imports(project, posixpath.dirname(file.path), alias)


@remembered
def _global_imports(project: Project, folder: str, alias: str) -> list[Imported]:
    found = [
        each.value
        for file, each in _offers(project, EVERY_FILE, alias)
        if type(each.value) is Imported and f"{folder}/".startswith(_reach(project, file))
    ]
    return found + (project.files.remember(_listed_usings, folder) if alias == "*" else [])


def _reach(project: Project, file: LoadedFile) -> str:
    """How the paths of its project start."""
    own = posixpath.dirname(file.path)
    folder = project.files.remember(_project_folder, own) or own.removesuffix("Properties")
    return folder and f"{folder.rstrip('/')}/"


def _project_file(folder: str) -> str:
    return f"{folder}/{posixpath.basename(folder)}.csproj"


def _project_folder(files: Files, folder: str) -> str:
    """The nearest folder with a project file named after it, or else the root."""
    while folder and not files.exists(_project_file(folder)):
        folder = posixpath.dirname(folder)
    return folder


def _listed_usings(files: Files, folder: str) -> list[Imported]:
    paths = (_project_file(folder), posixpath.join(folder, "Directory.Build.props"))
    found = list(files.remember(_listed_usings, posixpath.dirname(folder))) if folder else []
    for target, options in _USING_ITEM.findall("".join(map(files.read, paths))):
        if "Alias" not in options:
            outer, _, name = target.rpartition(".")
            found.append(Imported(outer, name) if "Static" in options else Imported(target))
    return found
