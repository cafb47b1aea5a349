"""Small expression trees, the same for every language.

An expression belongs to the scope that it was written in: `Result` and `Name.versions` count
within that scope. `None` stands for an expression that says nothing about its value.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct


class _Node(Struct, array_like=True, gc=False):
    pass


class Name(_Node, tag=0):
    id: str
    line: int
    # Which of the scope's bindings of this name can reach here. Empty if none is in force yet.
    versions: tuple[int, ...] = ()
    is_type: bool = False  # written where only a type can stand, so no member or variable hides it


class Attribute(_Node, tag=1):
    of: Expr
    name: str
    line: int
    # Set where this scope has assigned or narrowed this very attribute: Name("self.x").
    local: Name | None = None


class Subscript(_Node, tag=2):
    """`of[index]`: an item, a part of an unpacked value, or a generic type."""

    of: Expr
    index: Expr
    line: int


class Result(_Node, tag=3):
    """What a call returns. `call` is its position in the scope's `calls`."""

    call: int


class Text(_Node, tag=4):
    value: str


class Constant(_Node, tag=5):
    """A number, truth value or null, as it is written."""

    text: str


class Template(_Node, tag=6):
    """A string with values put into it."""

    parts: list[Expr]


class Operation(_Node, tag=7):
    """`a + b + c`, `a % b`, `a / b`."""

    operator: str
    operands: list[Expr]


class Collection(_Node, tag=8):
    """A tuple's items keep their places. A comprehension has one item, standing for all."""

    kind: Literal["list", "set", "tuple"]
    items: list[Expr]


class Pairs(_Node, tag=9):
    """A dictionary or object literal. A spread entry has no key."""

    keys: list[Expr]
    values: list[Expr]


class Choice(_Node, tag=10):
    """Any one of the options: `a or b`, `a if c else b`, or a union of types."""

    options: list[Expr]


class Derived(_Node, tag=11):
    """A value that the language derives from another.

    element: what iterating over it gives. entered: what `with` gives. spread: `*of` or `**of`.
    instance: a value of the type `of`. function: an inline function that returns `of`.
    super: the receiver `of`, seen as its base classes see it.
    first: the first of several results, or the only one.
    type: in an annotation, the type that the value `of` has. result: what calling it gives.
    parameters: a tuple of values of the types that the function `of` declares for them.
    """

    how: Literal[
        "element",
        "entered",
        "spread",
        "instance",
        "function",
        "super",
        "first",
        "parameters",
        "type",
        "result",
    ]
    of: Expr
    contents: Expr = None  # of an instance that a literal makes, where it may hold routes


class Defined(_Node, tag=12):
    """A function or class, by its position in the file's scopes."""

    scope: int


class Imported(_Node, tag=13):
    """A module as the source spells it, or one name from it. The name `*` takes them all."""

    module: str
    name: str | None = None


class Argument(_Node, tag=14):
    """Whatever was passed for the scope's parameter at this position."""

    position: int


Expr = (
    Name
    | Attribute
    | Subscript
    | Result
    | Text
    | Constant
    | Template
    | Operation
    | Collection
    | Pairs
    | Choice
    | Derived
    | Defined
    | Imported
    | Argument
    | None
)


def dotted_name(expression: Expr) -> str | None:
    """`a.b.c` for a chain of plain names, and None for anything else."""
    if type(expression) is Name:
        return expression.id
    if type(expression) is Attribute and (prefix := dotted_name(expression.of)):
        return f"{prefix}.{expression.name}"
    return None


def last_name(expression: Expr) -> str | None:
    """`c` for `c`, for `a.b().c` and for `a.c[T]`."""
    if type(expression) is Name:
        return expression.id
    if type(expression) is Attribute:
        return expression.name
    return last_name(expression.of) if type(expression) is Subscript else None


def simple_name(type_: Expr) -> str:
    """`Getter`, whether it is imported or is written as `lombok.Getter`."""
    return (type_.name if type(type_) is Imported else last_name(type_)) or ""
