"""Declared types that several languages spell alike: arrays, generics and constraints."""

from collections.abc import Mapping
from typing import NamedTuple

from opora.layers.syntax.expressions import (
    Choice,
    Collection,
    Expr,
    Imported,
    Name,
    Operation,
    Subscript,
    Text,
)
from opora.layers.syntax.language import TypeForm

# Types that are spelt with syntax, such as `T[]`, are taken from a module that no file can be.
_SYNTAX = "<syntax>"
_FORMS: tuple[TypeForm, ...] = ("list", "dict", "tuple", "callable", "self", "class")
SYNTAX_FORMS: dict[str, TypeForm] = {f"{_SYNTAX}.{form}": form for form in _FORMS}


class LibraryTypes(NamedTuple):
    """What choosing an overload needs to know of a standard library. Types go by simple names."""

    top: str  # the type of every value
    text: str  # the type of a string
    # The types that a value converts to unasked, the nearest first. Any other listed type is wrong.
    supertypes: Mapping[str, tuple[str, ...]]
    primitives: frozenset[str]  # never null
    functions: Mapping[str, int | None]  # the types of lambdas, with their count of parameters
    results: Mapping[str, str]  # a member's type, by "Type.member" or, on any type, by "member"
    # Rules of semantics/library.py for the members of containers that are read and not called.
    properties: Mapping[str, str]


def type_form(form: TypeForm, *arguments: Expr) -> Expr:
    """`type_form("list", T)` for `T[]`. The language's `type_forms` must hold SYNTAX_FORMS."""
    return Subscript(Imported(_SYNTAX, form), Collection("tuple", list(arguments)), 0)


def is_type_form(type_: Expr) -> bool:
    """Whether `type_form` made it, which gives it no line."""
    return type(type_) is Subscript and not type_.line


def generic(head: Expr, arguments: list[Expr], line: int) -> Expr:
    return Subscript(head, Collection("tuple", arguments), line) if arguments else head


def constrained(annotation: Expr, constraints: dict[str, Expr]) -> Expr:
    """A `T extends Shape` has the members of a Shape."""
    constraint = constraints.get(annotation.id) if type(annotation) is Name else None
    return Choice([annotation, constraint]) if constraint else annotation


def unless_text(value: Expr, declared: Expr) -> Expr:
    """A variable's declared type, left out where its value is a string, which says more."""
    return None if isinstance(value, Text | Operation) else declared
