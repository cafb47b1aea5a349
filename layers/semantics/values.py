"""What an expression can stand for. A tuple of values is any one of them; an empty one, unknown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from opora.layers.semantics.definitions import Definition
from opora.layers.syntax.facts import Call
from opora.layers.syntax.language import Language, Namespace
from opora.layers.syntax.type_syntax import ARRAY

# More alternatives than this add work and no knowledge.
MAX_VALUES = 12

# How an instance's class is known. It becomes a relation's `resolved_by`.
Basis = Literal["self", "annotation", "constructor", "callers", "fixture", "shape"]
GUESSES = ("callers", "shape")


class _Value(Struct, frozen=True, gc=False, cache_hash=True):
    pass


class Module(_Value, frozen=True):
    namespace: Namespace
    language: Language


class External(_Value, frozen=True):
    """Something outside the project, by its dotted name: `flask.Blueprint`."""

    name: str


class Site(_Value, frozen=True):
    """A call, as the place where an object was made."""

    scope: Definition
    position: int

    @property
    def call(self) -> Call:
        return self.scope.scope.calls[self.position]


class Instance(_Value, frozen=True):
    """An object of a class. For an external callable, whatever it returned."""

    of: Definition | External
    basis: Basis = "constructor"
    type_arguments: tuple[Values, ...] = ()
    site: Site | None = None


class Bound(_Value, frozen=True):
    """A method with its receiver. An external attribute is one too: `flask.Flask.route`."""

    function: Definition | External
    receiver: Value


class Super(_Value, frozen=True):
    after: Definition
    receiver: Value


class String(_Value, frozen=True):
    """Where it is not `complete`, `{}` stands for each unknown part."""

    text: str
    complete: bool = True


class Container(_Value, frozen=True):
    """A built-in holder of values.

    `parts` is (elements,) for a list, which stands for every iterable; one for each place of a
    tuple; (keys, values) for a dict; (result,) for a callable, a context manager or a property.
    """

    kind: Literal["list", "tuple", "dict", "callable", "context", "property"]
    parts: tuple[Values, ...]
    members: tuple[tuple[str, Values], ...] = ()  # an object's values; a callable's parameters
    name: str = ""  # its declared type, in a language that has overloads


class Slot(_Value, frozen=True):
    """A variable or field, before its value is worked out."""

    owner: Definition
    name: str


Value = Definition | Module | External | Instance | Bound | Super | String | Container
Values = tuple[Value, ...]
# What a name is declared as, which takes no inference to find.
Declaration = Definition | Module | External | Slot
Declarations = tuple[Declaration, ...]


def union(alternatives: Iterable[Values]) -> Values:
    found: Values = ()
    for values in alternatives:
        if not found:
            found = values
        elif values and values != found:
            found = tuple(dict.fromkeys(found + values))[:MAX_VALUES]
    return found


def list_of(elements: Values) -> Values:
    return (Container("list", (elements,)),)


def plain(value: Value) -> Value:
    """The value without its origin, so that objects of one class share remembered answers."""
    if type(value) is Instance and (value.site or value.basis != "self"):
        return Instance(value.of, "self", value.type_arguments)
    return value


def simple_type(value: Value) -> str:
    """The name of an object's or a container's type, without its package. `[]` for an array."""
    name = (
        value.of.name if type(value) is Instance else value.name if type(value) is Container else ""
    )
    return "[]" if name == ARRAY else name.rpartition(".")[2]


def known_by(basis: Basis, values: Values) -> Values:
    return tuple(
        Instance(each.of, basis, each.type_arguments, each.site) if type(each) is Instance else each
        for each in values
    )
