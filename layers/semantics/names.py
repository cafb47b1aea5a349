"""What a name is declared as: through scopes, imports, re-exports and star imports."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.semantics import namespaces
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.keys import name_key
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.values import Declaration, Declarations, External, Module, Slot
from opora.layers.syntax.expressions import (
    Collection,
    Defined,
    Expr,
    Imported,
    Name,
    Operation,
    Text,
)
from opora.layers.syntax.facts import Binding
from opora.layers.syntax.language import Language, Namespace

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

MAX_REEXPORTS = 24


class Trail(NamedTuple):
    """One search through imports. Modules may all import one another, so none is searched twice."""

    depth: int
    least_depths: dict[tuple[Definition, str], int]


def bindings_of(project: Project, scope: Definition, name: str) -> Sequence[Binding]:
    """All the bindings of a name in one scope. Reading them this way tracks the dependency."""
    key = scope.key if scope.is_function else name_key(scope.file.path, name.lower())
    project.memo.depend_on(key)
    return scope.scope.bindings.get(name, ())


def visible_bindings(project: Project, scope: Definition, name: str) -> list[Binding]:
    return [binding for binding in bindings_of(project, scope, name) if binding.visible]


def look_up(project: Project, scope: Definition, name: Name) -> Declarations:
    """A name where it is written."""
    if name.versions:
        bindings = bindings_of(project, scope, name.id)
        return declared(project, scope, name.id, [bindings[each] for each in name.versions])
    if name.is_type:
        return _type(project, scope, name.id)
    implicit_members = scope.language.implicit_members
    is_undeclared = scope.is_function and scope.language.declares_before_use
    if is_undeclared or (scope.is_class and not implicit_members):
        scope = scope.outer
    while scope.parent:
        if scope.is_function and name.id not in scope.scope.bindings:
            project.memo.depend_on(scope.key)
        elif (scope.is_function or implicit_members) and (
            bindings := visible_bindings(project, scope, name.id)
        ):
            return declared(project, scope, name.id, bindings)
        scope = scope.parent
    return _global(project, scope, name.id)


def _type(project: Project, scope: Definition, name: str) -> Declarations:
    """In `Address Address { get; }` the property does not hide the class."""
    while scope.parent:
        bound = (each.value for each in bindings_of(project, scope, name))
        defined = (scope.file.definitions[each.scope] for each in bound if type(each) is Defined)
        if classes := tuple(each for each in defined if each.is_class):
            return classes
        scope = scope.parent
    return _global(project, scope, name)


def declared(
    project: Project,
    scope: Definition,
    name: str,
    bindings: Iterable[Binding],
    trail: Trail | None = None,
) -> Declarations:
    found: list[Declaration] = []
    for binding in bindings:
        value = binding.value
        if type(value) is Defined:
            found.append(scope.file.definitions[value.scope])
        elif type(value) is Imported:
            found += imported(project, scope.file, value, trail)
        elif type(value) is Name and _is_export(scope, name):
            found += _top_level(project, scope, value.id, trail)
        else:
            found.append(Slot(scope, name))
    return tuple(dict.fromkeys(found) if len(found) > 1 else found)


def _is_export(scope: Definition, name: str) -> bool:
    exports = scope.language.exports
    return exports is not None and name.startswith(exports.prefix)


def imported(
    project: Project, file: LoadedFile, what: Imported, trail: Trail | None = None
) -> Declarations:
    module = locate(project, file, what.module)
    if (exports := file.language.exports) and what.name in (None, exports.default):
        if module is None:
            return (External(what.module),)
        default = _offered(project, module, what.name, trail) if what.name else ()
        return default or _offered(project, module, exports.whole, trail) or (module,)
    if module is None and (cls := _class_as_module(project, file, what.module)):
        name = what.name or "*"
        members = declared(project, cls, name, visible_bindings(project, cls, name))
        return (cls,) if name == "*" else members or (External(f"{what.module}.{name}"),)
    if what.name in (None, "*"):
        return (module or External(what.module),)
    if module is None:
        return (External(f"{what.module}.{what.name}"),)
    if file.language.declared_namespaces:
        # A library may have names in a namespace that the project adds to.
        found = namespaces.nearest(project, file.path, offered(project, module, what.name))
        return found or (External(f"{what.module}.{what.name}"),)
    name = what.name.lower() if file.language.ignores_case else what.name
    return _offered(project, module, name, trail) if trail else offered(project, module, name)


def _class_as_module(project: Project, file: LoadedFile, module: str) -> Definition | None:
    """Kotlin and C# import from a class as they do from a namespace."""
    outer, _, name = module.rpartition(".")
    if not (file.language.declared_namespaces and outer and name[:1].isupper()):
        return None
    found = imported(project, file, Imported(outer, name))
    return next((each for each in found if type(each) is Definition and each.is_class), None)


@remembered
def locate(project: Project, file: LoadedFile, module: str) -> Module | None:
    namespace = file.language.locate(project.files, file.path, module)
    if file.language.declared_namespaces:
        namespace = (
            Namespace(module, namespace.paths) if namespace else namespaces.located(project, module)
        )
    return namespace and Module(namespace, file.language)


@remembered
def offered(project: Project, module: Module, name: str) -> Declarations:
    """`module.name`."""
    return _offered(project, module, name, None)


def _offered(project: Project, module: Module, name: str, trail: Trail | None) -> Declarations:
    if module.language.declared_namespaces and (found := _in_namespace(project, module, name)):
        return found
    exports = module.language.exports
    bound = exports.prefix + name if exports else name
    trail = trail or Trail(1, {})
    for path in _holders(module.language, module.namespace.paths, name):
        file = project.load(path)
        found = _top_level(project, file.module, bound, trail) if file else ()
        if found := found if module.namespace.shows_private else _public(found):
            return found
    find = module.language.submodule
    inner = find and find(project.files, module.namespace, name)
    return (Module(inner, module.language),) if inner else ()


def _in_namespace(project: Project, module: Module, name: str) -> Declarations:
    place = module.namespace.place
    if found := namespaces.declared_in(project, place, name):
        return found
    # Where only a compiler's rules decide, the name of a namespace can start a longer one.
    is_nested = module.language.checks_members
    inner = is_nested and namespaces.located(project, f"{place}.{name}".lstrip("."))
    return (Module(inner, module.language),) if inner else ()


def _holders(language: Language, paths: Sequence[str], name: str) -> Sequence[str]:
    """Those of a package's files that may hold a top-level name."""
    if not language.file_per_name:
        return paths
    return [path for path in paths if path.rpartition("/")[2].partition(".")[0] == name]


def _public(found: Declarations) -> Declarations:
    return tuple(d for d in found if type(d) is not Definition or "private" not in d.scope.traits)


def _top_level(
    project: Project, module: Definition, name: str, trail: Trail | None
) -> Declarations:
    if trail:
        if trail.least_depths.get((module, name), MAX_REEXPORTS + 1) <= trail.depth:
            return ()
        trail.least_depths[module, name] = trail.depth
        limit = module.language.reexports
        if limit is not None and trail.depth > limit:
            return _defined_in(project, module, name)
        trail = Trail(trail.depth + 1, trail.least_depths)
    if bindings := visible_bindings(project, module, name):
        return declared(project, module, name, bindings, trail)
    if exports := module.language.exports:
        # `export *` passes names on without bringing them into scope.
        if not name.startswith(exports.prefix):
            return ()
        name = name.removeprefix(exports.prefix)
        if name in (exports.whole, exports.default):
            return ()
    for source in _star_sources(project, module):
        if type(source) is Definition and (bindings := visible_bindings(project, source, name)):
            return declared(project, source, name, bindings)  # the static members of a class
        if type(source) is not Module or not _is_exported(project, source, name):
            continue
        found = _offered(project, source, name, trail) if trail else offered(project, source, name)
        if found:
            return found
    return ()


def _defined_in(project: Project, module: Definition, name: str) -> Declarations:
    """What a file defines, and not what it imports."""
    bindings = visible_bindings(project, module, name)
    own = [each for each in bindings if type(each.value) is not Imported]
    return declared(project, module, name, own) if own else ()


@remembered
def _global(project: Project, module: Definition, name: str) -> Declarations:
    language, files = module.language, project.files
    if language.declared_namespaces:
        return _among_namespaces(project, module, name)
    if found := _top_level(project, module, name, None):
        return found
    neighbours = language.neighbours(files, module.path) if language.neighbours else ()
    for path in _holders(language, neighbours, name):
        file = project.load(path)
        if file and (found := _public(_defined_in(project, file.module, name))):
            return found
    if name in language.builtins:
        return (External(language.builtins[name]),)
    if language.ambient and (namespace := language.ambient(files, module.path, name)):
        whole, exports = Module(namespace, language), language.exports
        named = exports and (
            offered(project, whole, name) or offered(project, whole, exports.default)
        )
        return named or (whole,)
    outside = [each for each in _star_sources(project, module) if type(each) is External]
    return (External(f"{outside[0].name}.{name}"),) if len(outside) == 1 else ()


def _among_namespaces(project: Project, module: Definition, name: str) -> Declarations:
    language = module.language
    if bindings := visible_bindings(project, module, name):
        return declared(project, module, name, bindings)
    if name in language.builtins and name.islower():
        return (External(language.builtins[name]),)
    for alias in namespaces.global_imports(project, module.file, name):
        return imported(project, module.file, alias)
    found = in_all_imports(project, module, name)
    # An import brings in a namespace's types, and not the namespaces within it.
    found = tuple(each for each in found if type(each) is not Module) or found[:1]
    if found:
        return namespaces.nearest(project, module.path, found)
    # What a compiler has accepted and the project does not declare is a library's.
    is_outside = name in language.builtins or (language.checks_members and name[:1].isupper())
    return (External(language.builtins.get(name, name)),) if is_outside else ()


def in_all_imports(project: Project, module: Definition, name: str) -> Declarations:
    """What each namespace or class whose names the file sees has under this name."""
    found: list[Declaration] = []
    for source in _star_sources(project, module):
        if type(source) is Module:
            found += offered(project, source, name)
        elif type(source) is Definition:
            found += declared(project, source, name, visible_bindings(project, source, name))
    return tuple(dict.fromkeys(found))


@remembered
def _star_sources(project: Project, module: Definition) -> Declarations:
    """The last import first, since it overwrites the others."""
    stars = [binding.value for binding in reversed(bindings_of(project, module, "*"))]
    if module.language.declared_namespaces:
        stars += namespaces.global_imports(project, module.file, "*")
    return tuple(
        source
        for star in stars
        if type(star) is Imported
        for source in imported(project, module.file, star)
    )


def _is_exported(project: Project, module: Module, name: str) -> bool:
    listed, private = _export_list(project, module), module.language.private_prefix
    return name in listed if listed is not None else not (private and name.startswith(private))


@remembered
def _export_list(project: Project, module: Module) -> frozenset[str] | None:
    """None unless the list is there and written out in full."""
    variable, paths = module.language.export_list, module.namespace.paths
    file = project.load(paths[0]) if variable and paths else None
    bindings = bindings_of(project, file.module, variable) if file and variable else ()
    names = set()
    pending: list[Expr] = [binding.value for binding in bindings]
    while pending:
        part = pending.pop()
        if type(part) is Text:
            names.add(part.value)
        elif type(part) is Collection:
            pending += part.items
        elif type(part) is Operation:
            pending += part.operands
        elif not (type(part) is Name and part.id == variable):
            return None
    return frozenset(names) if bindings else None
