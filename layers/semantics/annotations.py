"""The values that a declared type allows."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    enclosing_class,
    project_lineage,
    types_named,
    with_arity,
)
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import bindings_of, visible_bindings
from opora.layers.semantics.values import (
    Container,
    Declaration,
    External,
    Instance,
    Slot,
    Values,
    list_of,
    union,
)
from opora.layers.syntax.expressions import (
    Choice,
    Collection,
    Constant,
    Derived,
    Expr,
    Name,
    Operation,
    Result,
    Subscript,
    Text,
    last_name,
)
from opora.layers.syntax.language import TypeForm
from opora.layers.syntax.type_syntax import generic_head, type_arguments_of, variable_key

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

# Gives the values of a type variable, or of the receiver for SELF; none if it does not know.
Solver = Callable[[str], Values]
SELF = "<self>"
MAX_ALIASES = 4


def _unsolved(_name: str) -> Values:
    return ()


def instances(
    project: Project, scope: Definition, annotation: Expr, solve: Solver = _unsolved
) -> Values:
    return _Reader(project, scope, solve, 0).read(annotation) if annotation else ()


def bounds_of(project: Project, scope: Definition) -> Solver:
    """Gives for a type variable what its declaration, here or further out, asks of it."""

    def solve(name: str) -> Values:
        home, bound = _type_variable(project, scope, name) or (scope, None)
        # `T extends Comparable<T>` must not be read for ever.
        return _Reader(project, home, _unsolved, MAX_ALIASES).read(bound) if bound else ()

    return solve


def _type_variable(
    project: Project, scope: Definition, name: str
) -> tuple[Definition, Expr] | None:
    while not (bindings := bindings_of(project, scope, variable_key(name))):
        if not scope.parent:
            return None
        scope = scope.parent
    return scope, bindings[0].value


class _Reader(NamedTuple):
    project: Project
    scope: Definition
    solve: Solver
    aliases: int

    def read(self, annotation: Expr) -> Values:
        if type(annotation) is Choice:
            return union(map(self.read, annotation.options))
        if type(annotation) is Collection:
            return union(map(self.read, annotation.items))
        if type(annotation) is Operation:
            return union(map(self.read, annotation.operands))
        if type(annotation) is Derived:  # the type of a value, as in `typeof settings`
            return self.project.frame(self.scope).evaluate(annotation.of)
        if type(annotation) is Text:
            annotation = Name(annotation.value, 0)
        arguments = type_arguments_of(annotation)
        head = generic_head(annotation)
        found = types_named(self.project, self.scope, head)
        if type(head) is Name and head.is_type and Definition not in map(type, found):
            if _type_variable(self.project, self.scope, head.id):
                bounds = bounds_of(self.project, self.scope)
                return self.solve(head.id) or (bounds(head.id) if not self.aliases else ())
            found = found or (External(head.id),)
        if not found and type(head) is Name:
            return self.solve(head.id)  # a type parameter, which nothing binds
        return union([self._named(each, arguments) for each in with_arity(found, len(arguments))])

    def _named(self, declaration: Declaration, arguments: list[Expr]) -> Values:
        if type(declaration) is Slot:
            return self._alias(declaration) if self.aliases < MAX_ALIASES else ()
        if type(declaration) is External:
            form = self.scope.language.type_forms.get(declaration.name)
            # A bare `Task` holds nothing, and is another type than `Task<T>`.
            if form and (arguments or form != "context" or not self.scope.language.overloads):
                values = self._form(form, arguments)
                if self.scope.language.overloads and form in ("list", "dict", "tuple", "context"):
                    return tuple(
                        replace(e, name=declaration.name) for e in values if type(e) is Container
                    )
                return values
        elif not (type(declaration) is Definition and declaration.is_class):
            return ()
        return (Instance(declaration, "annotation", tuple(map(self.read, arguments))),)

    def _alias(self, slot: Slot) -> Values:
        found = []
        for binding in visible_bindings(self.project, slot.owner, slot.name):
            scope = slot.owner.file.definitions[binding.scope]
            reader = _Reader(self.project, scope, self.solve, self.aliases + 1)
            if type(binding.value) is Result:
                # A type variable: what it stands for here, or else its bound.
                bound = scope.scope.calls[binding.value.call].keywords.get("bound")
                found.append(self.solve(slot.name) or reader.read(bound))
            else:
                found.append(reader.read(binding.value))
        return union(found)

    def _form(self, form: TypeForm, arguments: list[Expr]) -> Values:
        if form == "self":
            cls = enclosing_class(self.project, self.scope)
            return self.solve(SELF) or ((Instance(cls, "annotation"),) if cls else ())
        parts = tuple(map(self.read, arguments))
        first, last = (parts[0], parts[-1]) if parts else ((), ())
        match form:
            case "union":
                return union(parts)
            case "first":
                return first
            case "class":
                return tuple(each.of for each in first if type(each) is Instance)
            case "tuple" if parts and arguments[-1] != Constant("..."):
                return (Container("tuple", parts),)
            case "list" | "tuple":
                return list_of(first)
            case "dict":
                return (Container("dict", (first, last)),)
            case "callable":
                passed = tuple((str(place), each) for place, each in enumerate(parts[:-1]))
                return (Container(form, (last,), passed),)
            case "context":
                return (Container(form, (first,)),)
        return ()


def type_parameters(project: Project, cls: Definition) -> list[str]:
    project.memo.depend_on(cls.key)
    # `Generic[K, V]` fixes their order, and is written last.
    written = [
        last_name(argument) or ""
        for base in reversed(cls.scope.bases)
        for argument in type_arguments_of(base)
    ]
    return list(cls.scope.type_parameters or dict.fromkeys(written))


def solver_for(project: Project, instance: Instance, owner: Definition) -> Solver:
    """Solves the type variables of `owner`, one of the instance's classes."""

    def solve(name: str) -> Values:
        if name == SELF:
            return (instance,)
        if name not in (names := type_parameters(project, owner)):
            return ()
        seen = seen_as(project, instance, owner)
        return dict(zip(names, seen.type_arguments, strict=False)).get(name, ()) if seen else ()

    return solve


def seen_as(project: Project, instance: Instance, ancestor: Definition) -> Instance | None:
    views = (instance, *generic_bases(project, instance))
    return next((each for each in views if type(each) is Instance and each.of is ancestor), None)


def held_by(project: Project, instance: Instance) -> Values:
    """The built-in containers that its class extends."""
    return tuple(each for each in generic_bases(project, instance) if type(each) is Container)


def generic_bases(project: Project, instance: Instance) -> Values:
    """The instance as each base with type arguments sees it: `Orders` as a `list[Order]`."""
    if type(instance.of) is not Definition:
        return ()
    return _generic_bases(project, instance.of, instance.type_arguments)


@remembered
def _generic_bases(project: Project, start: Definition, given: tuple[Values, ...]) -> Values:
    arguments = {start: given}
    found: Values = ()
    for cls in project_lineage(project, start):
        known = dict(zip(type_parameters(project, cls), arguments.get(cls, ()), strict=False))
        for base in cls.scope.bases:
            if type(base) is Subscript:
                views = instances(project, cls.outer, base, lambda name: known.get(name, ()))  # noqa: B023
                found += views
                for view in views:
                    if type(view) is Instance and type(view.of) is Definition:
                        arguments.setdefault(view.of, view.type_arguments)
    return found
