"""What an expression stands for in one reading. `None` is a value that is not known.

The linker asks which types an expression may have. Routes need to know which very object or
string it is, for one caller and one turn of a loop, so these values keep their circumstances.
"""

from __future__ import annotations

from typing import NamedTuple

from msgspec import Struct

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import External, Module
from opora.layers.syntax.expressions import Defined, Expr
from opora.layers.syntax.facts import Call

# Stands in a string for a part that could not be worked out.
UNKNOWN = "…"


class _Value(Struct, frozen=True, cache_hash=True):
    pass


class Activation(_Value, frozen=True):
    """One execution of a scope. Without a `call`, a caller is picked when a parameter is read."""

    scope: Definition
    call: Invocation | None = None
    outer: Activation | None = None  # of the function that it is nested in
    receiver: Value = None

    def enclosing(self, scope: Definition) -> Activation:
        """The execution of `scope` whose variables this one sees."""
        each: Activation | None = self
        while each:
            if each.scope is scope:
                return each
            each = each.outer
        return Activation(scope)


class Invocation(_Value, frozen=True):
    """A call. A negative position, `~n`, hands the file's nth definition to a decorator."""

    caller: Activation
    position: int

    @property
    def written(self) -> Call:
        scope = self.caller.scope
        if self.position >= 0:
            return scope.scope.calls[self.position]
        line = scope.file.definitions[~self.position].scope.start_line
        return Call(None, [Defined(~self.position)], {}, line)


class Function(_Value, frozen=True):
    definition: Definition
    outer: Activation | None = None
    receiver: Value = None


class Made(_Value, frozen=True):
    """An object of a project's class, or whatever a library's function returned."""

    maker: Value
    call: Invocation | None = None  # None where only the type is known
    # The function whose first parameter it is, if no call to that is found: a library may pass it.
    received_by: Definition | None = None
    literal: Items | None = None  # the fields that a Go struct was written with


class Member(_Value, frozen=True):
    """An attribute that the project does not define."""

    of: Value
    name: str


class Plain(_Value, frozen=True):
    """A number, truth value or null, as it is written."""

    text: str


class Passed(_Value, frozen=True):
    """`*args` or `**kwargs`: a call's arguments from `start` on, and its keywords."""

    call: Invocation
    start: int


class Pair(_Value, frozen=True):
    key: Value
    value: Value


class Entry(NamedTuple):
    """One item of a list or dictionary, or another collection that is spread into it."""

    scope: Definition
    key: Expr
    value: Expr
    is_spread: bool = False


def spread_entries(scope: Definition, collections: list[Expr]) -> tuple[Entry, ...]:
    return tuple(Entry(scope, None, each, is_spread=True) for each in collections)


class Items(Struct, frozen=True, eq=False):
    """A list or dictionary. An entry is evaluated only when it is picked."""

    activation: Activation
    entries: tuple[Entry, ...]
    is_mapping: bool = False

    # A literal's entries are gathered once, and expressions cannot be hashed.
    def __eq__(self, other: object) -> bool:
        if type(other) is not Items:
            return False
        return other.entries is self.entries and other.activation == self.activation

    def __hash__(self) -> int:
        return hash((self.activation, id(self.entries)))


Value = (
    str
    | Definition  # a class
    | Module
    | External
    | Function
    | Made
    | Member
    | Plain
    | Passed
    | Pair
    | Items
    | None
)

# What an argument is when the call leaves it out.
ABSENT = Plain("")
_NULLS = frozenset({"", "None", "null", "nil", "undefined"})


def is_null(value: Value) -> bool:
    return type(value) is Plain and value.text in _NULLS


def as_text(value: Value) -> str:
    if type(value) is Plain and value.text.isdecimal():
        return value.text
    return value if isinstance(value, str) else UNKNOWN


class Arg(NamedTuple):
    """Where a call takes an argument. A negative position counts from the end."""

    position: int | None
    keywords: str = ""  # separated by spaces
    key: str = ""  # where the argument is an object of options, the names of the one that is meant
