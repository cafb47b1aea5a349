"""Classes: their bases, the order in which members are sought, overrides and subclasses."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.keys import name_key, outline_key
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import (
    declared,
    imported,
    look_up,
    offered,
    visible_bindings,
)
from opora.layers.semantics.namespaces import parts
from opora.layers.semantics.values import Declaration, Declarations, External, Module, Slot
from opora.layers.syntax.expressions import (
    Attribute,
    Defined,
    Expr,
    Imported,
    Name,
    last_name,
)
from opora.layers.syntax.facts import Binding
from opora.layers.syntax.type_syntax import generic_head, type_arguments_of

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

Class = Definition | External
Named = TypeVar("Named")
MAX_ALIASES = 4
MAX_ANCESTORS = 100
MAX_OVERRIDERS = 24


def resolve(project: Project, scope: Definition, expression: Expr) -> Declarations:
    """What a name or a dotted chain is declared as. No variable is evaluated."""
    if type(expression) is Name:
        return look_up(project, scope, expression)
    if type(expression) is Imported:
        return imported(project, scope.file, expression)
    if type(expression) is Defined:
        return (scope.file.definitions[expression.scope],)
    if type(expression) is not Attribute:
        return ()
    found: list[Declaration] = []
    for holder in resolve(project, scope, expression.of):
        if type(holder) is Module:
            found += in_module(project, holder, expression.name)
        elif type(holder) is External:
            found.append(External(f"{holder.name}.{expression.name}"))
        elif type(holder) is Definition and holder.is_class:
            found += own_member(project, holder, expression.name)
    return tuple(found)


def in_module(project: Project, module: Module, name: str) -> Declarations:
    """A library may have names in a namespace that the project adds to."""
    found = offered(project, module, name)
    is_open = not found and module.language.declared_namespaces
    return (External(f"{module.namespace.place}.{name}"),) if is_open else found


def types_named(project: Project, scope: Definition, written: Expr) -> Declarations:
    """`resolve` for a type, which may also be nested in an ancestor of a class around."""
    found = resolve(project, scope, written)
    if type(written) is Name and written.is_type and Definition not in map(type, found):
        while scope.parent:
            inherited = member(project, scope, written.id) if scope.is_class else ()
            if classes := tuple(d for d in inherited if type(d) is Definition and d.is_class):
                return classes
            scope = scope.parent
    return found


def with_arity(found: Sequence[Named], count: int) -> Sequence[Named | Definition | External]:
    """`Result` and `Result<T>` are two types, and a library may have the one that is meant."""
    classes = [each for each in found if isinstance(each, Definition) and each.is_class]
    if not classes or not classes[0].language.declared_namespaces:
        return found
    fitting = [each for each in classes if len(each.scope.type_parameters) == count]
    return fitting or ([External(classes[0].name)] if count else found)


def classes_named(
    project: Project, scope: Definition, expression: Expr, aliases: int = 0
) -> list[Class]:
    """The classes that a base stands for, through type arguments and `Alias = Class`."""
    count = len(type_arguments_of(expression))
    expression = generic_head(expression)
    found: list[Class] = []
    named = resolve(project, scope, expression)
    if not named and type(expression) is Name and expression.is_type:
        return [External(expression.id)]  # from one of several wildcard imports
    for each in with_arity(named, count):
        if type(each) is External or (type(each) is Definition and each.is_class):
            found.append(each)
        elif type(each) is Slot and aliases < MAX_ALIASES:
            for binding in visible_bindings(project, each.owner, each.name):
                written_in = each.owner.file.definitions[binding.scope]
                found += classes_named(project, written_in, binding.value, aliases + 1)
    return found


@remembered
def bases(project: Project, cls: Definition) -> tuple[Class, ...]:
    project.memo.depend_on(cls.key)
    named = (classes_named(project, cls.outer, base) for base in cls.scope.bases)
    # The other parts of a partial type give it members as a base would.
    others = parts(project, cls) if "partial" in cls.scope.traits else ()
    return tuple(base for options in (others, *named) for base in options if base is not cls)


@remembered
def lineage(project: Project, cls: Definition) -> tuple[Class, ...]:
    """The class, then its ancestors: left to right, and each before its own bases."""
    order: list[Class] = []
    _list_bases_first(project, cls, order, set())
    return tuple(reversed(order))


def _list_bases_first(project: Project, cls: Class, order: list[Class], seen: set[Class]) -> None:
    if cls not in seen and len(seen) < MAX_ANCESTORS:
        seen.add(cls)
        for base in reversed(bases(project, cls)) if type(cls) is Definition else ():
            _list_bases_first(project, base, order, seen)
        order.append(cls)


@remembered
def project_lineage(project: Project, cls: Definition) -> list[Definition]:
    return [each for each in lineage(project, cls) if type(each) is Definition]


def own_member(project: Project, cls: Definition, name: str) -> Declarations:
    if bindings := visible_bindings(project, cls, name):
        return declared(project, cls, name, bindings)
    if cls.language.detached_methods:
        return look_up(project, cls.outer, Name(f"{cls.name}.{name}", 0))
    return ()


def field_bindings(project: Project, cls: Definition, name: str) -> list[Binding]:
    project.memo.depend_on(name_key(cls.path, name.lower()))
    return cls.scope.fields.get(name, [])


def has_member(cls: Definition, name: str) -> bool:
    """Whether the class itself may declare it.

    This notes no dependency: a caller that relies on a no must depend on the `members` outline key.
    """
    scope = cls.scope
    return name in scope.bindings or name in scope.fields or cls.language.detached_methods


@remembered
def member(
    project: Project, cls: Definition, name: str, after: Definition | None = None
) -> Declarations:
    """The nearest declaration of a member, among the classes that come `after` one if given."""
    classes = project_lineage(project, cls)
    if after:
        start = classes if after in classes else project_lineage(project, after)
        classes = start[start.index(after) + 1 :]
    if not any(has_member(each, name) for each in classes):
        project.memo.depend_on(outline_key("members", name))
        return ()
    for each in classes:
        if found := own_member(project, each, name):
            return found
    # own_member has tracked the name in each of these files. The first class to assign it owns it.
    return next(((Slot(each, name),) for each in classes[::-1] if name in each.scope.fields), ())


@remembered
def outside_base(project: Project, cls: Definition) -> External | None:
    """The first library class that it inherits members from."""
    forms = cls.language.type_forms
    for each in lineage(project, cls):
        if type(each) is External and forms.get(each.name) not in ("any", "marker"):
            return each
    return None


def class_of(project: Project, function: Definition) -> Definition | None:
    """The class that a function is a method of."""
    if function.scope.owner:
        name = Name(function.scope.owner, function.scope.line)
        found = classes_named(project, function.outer, name)
        return next((each for each in found if type(each) is Definition), None)
    return function.outer if function.outer.is_class else None


def enclosing_class(project: Project, scope: Definition) -> Definition | None:
    while scope.parent and not scope.is_class:
        scope = class_of(project, scope) or scope.parent
    return scope if scope.is_class else None


def overridden(project: Project, method: Definition) -> tuple[Definition, ...]:
    """The methods of the same name in the ancestors of its class, the nearest first."""
    if "test" in method.scope.traits and method.outer.is_class:
        # Tests are many and their names rare: one key serves in place of one for each ancestor.
        project.memo.depend_on(outline_key("members", method.name))
        ancestors = project_lineage(project, method.outer)[1:]
        if all(method.name not in each.scope.bindings for each in ancestors):
            return ()
    return _overridden(project, method)


@remembered
def _overridden(project: Project, method: Definition) -> tuple[Definition, ...]:
    cls = class_of(project, method)
    ancestors = project_lineage(project, cls)[1:] if cls else []
    if cls and "partial" in cls.scope.traits:
        ancestors = [each for each in ancestors if each not in parts(project, cls)]
    return tuple(
        found
        for ancestor in ancestors
        for found in own_member(project, ancestor, method.name)
        if type(found) is Definition and found.is_function and has_signature(method, found)
    )


def has_signature(method: Definition, base: Definition) -> bool:
    """Whether it takes what its namesake does, as an override must where there are overloads."""
    language, own, others = method.language, method.scope.parameters, base.scope.parameters
    if not language.overloads:
        return True
    if len(own) != len(others) or method.name in language.constructors:
        return False
    if not language.checks_members or base.language is not language:
        return True
    variables = {*base.scope.type_parameters, *base.outer.scope.type_parameters}
    pairs = zip(own, others, strict=True)
    return all(_is_same_type(a.annotation, b.annotation, variables) for a, b in pairs)


def _is_same_type(own: Expr, other: Expr, variables: set[str]) -> bool:
    names = last_name(own) or "", last_name(other) or ""
    if names[1] in variables:
        return True
    held, other_held = type_arguments_of(own), type_arguments_of(other)
    if held and other_held and len(held) != len(other_held):
        return False
    pairs = zip(held, other_held, strict=False)
    is_alike = names[0].lower() == names[1].lower()
    return is_alike and all(_is_same_type(a, b, variables) for a, b in pairs if a and b)


@remembered
def subclasses(project: Project, cls: Definition) -> tuple[Definition, ...]:
    """The direct ones: outside the tests, or for a class among the tests, in its own file."""
    project.memo.depend_on(outline_key("bases", cls.name))
    own = cls.file
    files = [own] if own.is_test else project.files_with("bases", cls.name, own.large_folder)
    return tuple(
        each
        for file in files
        for each in file.heirs.get(cls.name, ())
        if cls in bases(project, each)
    )


@remembered
def descendants(project: Project, cls: Definition, limit: int) -> list[Definition]:
    """The nearest first."""
    found = dict.fromkeys(subclasses(project, cls))
    queue = list(found)
    for each in queue:
        if len(queue) >= limit:
            break
        fresh = [child for child in subclasses(project, each) if child not in found]
        found |= dict.fromkeys(fresh)
        queue += fresh
    return queue[:limit]


def overriders(project: Project, method: Definition) -> list[Definition]:
    cls = class_of(project, method)
    return [
        found
        for each in (descendants(project, cls, MAX_OVERRIDERS) if cls else ())
        for found in own_member(project, each, method.name)
        if type(found) is Definition and found.is_function
    ]
