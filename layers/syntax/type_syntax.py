"""Declared types that several languages spell alike: arrays, generics and constraints."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.syntax.expressions import (
    Choice,
    Collection,
    Derived,
    Expr,
    Imported,
    Name,
    Operation,
    Result,
    Subscript,
    Template,
    Text,
    last_name,
)
from opora.layers.syntax.language import TypeForm

if TYPE_CHECKING:
    from opora.layers.syntax.walker import Walker


# Types that are spelt with syntax, such as `T[]`, are taken from a module that no file can be.
_SYNTAX = "<syntax>"
_FORMS: tuple[TypeForm, ...] = ("list", "dict", "tuple", "callable", "self", "class")
SYNTAX_FORMS: dict[str, TypeForm] = {f"{_SYNTAX}.{form}": form for form in _FORMS}
ARRAY = f"{_SYNTAX}.list"


class LibraryTypes(NamedTuple):
    """What choosing an overload needs to know of a standard library. Types go by simple names."""

    top: str  # the type of every value
    text: str
    truth: str
    # The types that a value converts to unasked, each with its distance. `[]` is any array.
    supertypes: Mapping[str, Mapping[str, int]]
    primitives: frozenset[str] = frozenset()  # never null
    # The types of lambdas, with how many more parameters they take than type arguments.
    functions: Mapping[str, int] = {}
    results: Mapping[str, str] = {}  # a member's type, by "Type.member" or else by "member"
    # Rules of semantics/library.py for the members of containers that are read and not called.
    properties: Mapping[str, str] = {}
    # On a value of unknown type, these are not taken for the project's extension methods.
    common_members: frozenset[str] = frozenset()
    erases_generics: bool = True  # a type variable fits no better than its bound


def ancestry(chains: str) -> dict[str, dict[str, int]]:
    """Each type's supertypes, with their distances.

    >>> ancestry("int>long>double  bool")
    {'int': {'long': 1, 'double': 2}, 'long': {'double': 1}, 'double': {}, 'bool': {}}
    """
    found: dict[str, dict[str, int]] = {name: {} for name in chains.replace(">", " ").split()}
    steps = [step for chain in chains.split() for step in pairwise(chain.split(">"))]
    for name, distances in found.items():
        reached = [(name, 0)]
        for lower, distance in reached:
            for upper in (upper for start, upper in steps if start == lower):
                if upper != name and upper not in distances:
                    distances[upper] = distance + 1
                    reached.append((upper, distance + 1))
    return found


def type_form(form: TypeForm, *arguments: Expr) -> Expr:
    """`type_form("list", T)` for `T[]`. The language's `type_forms` must hold SYNTAX_FORMS."""
    return Subscript(Imported(_SYNTAX, form), Collection("tuple", list(arguments)), 0)


def is_type_form(type_: Expr) -> bool:
    """Whether `type_form` made it, which gives it no line."""
    return type(type_) is Subscript and not type_.line


def generic(head: Expr, arguments: list[Expr], line: int) -> Expr:
    return Subscript(head, Collection("tuple", arguments), line) if arguments else head


def generic_head(type_: Expr) -> Expr:
    """`Box` for `Box<Order>`, and for `Box` itself."""
    return type_.of if type(type_) is Subscript else type_


def constrained(annotation: Expr, constraints: dict[str, Expr]) -> Expr:
    """A `T extends Shape` has the members of a Shape."""
    constraint = constraints.get(annotation.id) if type(annotation) is Name else None
    return Choice([annotation, constraint]) if constraint else annotation


def unless_text(value: Expr, declared: Expr) -> Expr:
    """A variable's declared type, left out where its value is a string, which says more."""
    return None if isinstance(value, Text | Operation) else declared


def unless_string(value: Expr, declared: Expr) -> Expr:
    """The same where overloads are chosen by type, so that `Object o = "a"` stays an Object."""
    is_text = isinstance(value, Text | Template | Operation)
    return None if is_text and (last_name(declared) or "").lower() == "string" else declared


def type_arguments_of(annotation: Expr) -> list[Expr]:
    if type(annotation) is not Subscript:
        return []
    return annotation.index.items if type(annotation.index) is Collection else [annotation.index]


def type_name(walker: Walker, name: str, line: int) -> Name:
    """A name where only a type can stand. It is recorded as used."""
    read = Name(name, line, is_type=True)
    walker.scope.reads.append(read)
    return read


def value_of_type(name: str, *arguments: Expr) -> Expr:
    return Derived("instance", generic(Name(name, 0, is_type=True), list(arguments), 0))


def variable_key(name: str) -> str:
    """What a type variable is bound under. The binding's value is its bound, if it has one."""
    return f"<{name}>"


def construct(
    walker: Walker, type_: Expr, arguments: list[Expr], keywords: dict[str, Expr], line: int
) -> Expr:
    """`new Box<Order>(...)` calls the class."""
    return construct_as(walker, walker.call(None, arguments, keywords, line), type_)


def construct_as(walker: Walker, value: Expr, type_: Expr) -> Expr:
    """If the value is a `new` with no type yet, as C#'s `new()` is, make it one of this type."""
    if type(value) is Result and (call := walker.scope.calls[value.call]).callee is None:
        call.callee = generic_head(type_)
        call.type_arguments = tuple(type_arguments_of(type_))
    return value
