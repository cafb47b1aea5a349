"""What one parse of a file gives, in terms that no language owns.

Facts depend on a file's text alone, never on its path, so they are cached by content.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import msgspec
from msgspec import Struct, field

from opora.layers.syntax.expressions import (
    Attribute,
    Expr,
    Name,
    Result,
    Subscript,
    dotted_name,
    last_name,
    simple_name,
)

# Scopes of these kinds hold members, are inherited from, and make instances when called.
CLASS_KINDS = frozenset({"class", "interface", "struct", "enum", "trait", "record", "type"})
FUNCTION_KINDS = frozenset({"function", "method"})

# static: takes no receiver. classmethod: its receiver is the class. property: runs when read.
# context: a generator that is entered with `with`. test: a test case. anonymous: not in C1.
# private: a top-level definition that other files cannot reach.
# extension: its receiver is of the type that its first parameter declares.
# partial: one part of a type.
Trait = Literal[
    "static",
    "classmethod",
    "property",
    "context",
    "test",
    "anonymous",
    "private",
    "extension",
    "partial",
]
# A module binds "Shop.Billing::Ledger" for what it puts in a namespace that it declares.
IN_NAMESPACE = "::"


class _Record(Struct, array_like=True, gc=False):
    pass


class Call(_Record):
    callee: Expr
    arguments: list[Expr]
    keywords: dict[str, Expr]  # a spread dictionary is under "**"
    line: int  # of the called name, which in a chain is not where the expression starts
    conditions: int = 0  # the branches and loops around it, and one more after an early return
    type_arguments: tuple[Expr, ...] = ()  # as in `Get<Order>()`


class Binding(_Record):
    """One place where a name gets a value."""

    value: Expr
    annotation: Expr
    scope: int  # where the two are written: for `self.x = ...`, the method and not the class
    line: int
    visible: bool = True  # to other scopes; false once it is surely overwritten, or if temporary


class Parameter(_Record):
    """Its annotation and default are written in the scope around the function."""

    name: str
    annotation: Expr = None
    default: Expr = None
    # The receiver is `self` or `this`; `rest` and `options` are `*args` and `**kwargs`.
    kind: Literal["plain", "receiver", "keyword", "rest", "options"] = "plain"


class Variable(_Record):
    """A variable or constant of a module or class, as C1 lists it."""

    name: str
    line: int
    end_line: int
    signature: str
    doc: str | None = None


class Import(_Record):
    module: str
    name: str | None
    line: int


class Store(_Record):
    """An assignment to an attribute or an item."""

    target: Attribute | Subscript
    value: Expr


class Raise(_Record):
    value: Expr
    line: int


class Implicit(_Record):
    """Syntax that runs a method of a value, by its key in the language's `protocols`."""

    protocol: str
    value: Expr
    line: int


class ScopeSummary(_Record):
    """The first fields of a `Scope`: all that C0 and C1 need, and far quicker to unpack."""

    kind: str
    name: str
    parent: int | None
    line: int
    start_line: int
    end_line: int
    signature: str = ""
    doc: str | None = None
    traits: tuple[Trait, ...] = ()
    owner: str | None = None  # the type of a method that is written outside it, as in Go
    variables: list[Variable] = field(default_factory=list)


class Scope(ScopeSummary):
    """A module, class or function. A file's first scope is its module; parents come first."""

    # The header, written in the parent scope.
    decorators: list[Expr] = field(default_factory=list)
    bases: list[Expr] = field(default_factory=list)
    type_parameters: tuple[str, ...] = ()
    parameters: list[Parameter] = field(default_factory=list)
    annotation: Expr = None  # of the result
    # The body.
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    fields: dict[str, list[Binding]] = field(default_factory=dict)  # a class's `self.x = ...`
    imports: list[Import] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)  # inner calls before outer ones
    # Each use but a callee or a function's own variable: `a.b[c]` gives a, a.b, c and a.b[c].
    reads: list[Name | Attribute | Subscript] = field(default_factory=list)
    implicit_calls: list[Implicit] = field(default_factory=list)
    stores: list[Store] = field(default_factory=list)
    returns: list[Expr] = field(default_factory=list)
    yields: list[Expr] = field(default_factory=list)
    raises: list[Raise] = field(default_factory=list)
    main_lines: tuple[int, int] | None = None  # of `if __name__ == "__main__":` and its block

    def callee_of(self, written: Expr) -> Expr:
        """`f` for `f(x)` written in this scope, and any other expression as it is."""
        return self.calls[written.call].callee if type(written) is Result else written

    def decorator_names(self, parent: "Scope") -> list[str]:
        """The last name of each, called or not: `fixture` for `@pytest.fixture()`."""
        return [simple_name(parent.callee_of(each)) for each in self.decorators]

    def members_used(self) -> dict[str, set[str]]:
        """{"self.log": {"write"}} for `self.log.write`, whether it is read or called."""
        used: dict[str, set[str]] = {}
        for use in (*self.reads, *[call.callee for call in self.calls]):
            if type(use) is Attribute and (subject := dotted_name(use.of)):
                used.setdefault(subject, set()).add(use.name)
        return used


class Outline(_Record):
    """The names by which a search of the whole repository finds the file."""

    called: list[str]
    members: list[str]
    bases: list[str]
    offered: list[str]


class FileFacts(Struct, array_like=True, dict=True):
    """Scopes stay packed until read, so that every file's outline can be had cheaply."""

    language: str
    problem: str | None
    outline: Outline
    packed_scopes: bytes

    @cached_property
    def scopes(self) -> list[Scope]:
        return _SCOPES.decode(self.packed_scopes)

    @cached_property
    def summaries(self) -> Sequence[ScopeSummary]:
        return vars(self).get("scopes") or _SUMMARIES.decode(self.packed_scopes)


_SCOPES = msgspec.msgpack.Decoder(list[Scope])
_SUMMARIES = msgspec.msgpack.Decoder(list[ScopeSummary])
_FACTS = msgspec.msgpack.Decoder(FileFacts)


def pack_facts(language: str, scopes: list[Scope], problem: str | None = None) -> FileFacts:
    facts = FileFacts(language, problem, _outline(scopes), msgspec.msgpack.encode(scopes))
    facts.__dict__["scopes"] = scopes
    return facts


def encode_facts(facts: FileFacts) -> bytes:
    return msgspec.msgpack.encode(facts)


def decode_facts(encoded: bytes) -> FileFacts:
    return _FACTS.decode(encoded)


def _outline(scopes: list[Scope]) -> Outline:
    classes = [scope for scope in scopes if scope.kind in CLASS_KINDS]
    called = {
        last_name(call.callee)
        for scope in scopes
        for call in scope.calls
        if call.arguments or call.keywords
    }
    members = {name for scope in classes for name in (*scope.bindings, *scope.fields)}
    bases = {last_name(base) for scope in classes for base in scope.bases}
    offered = sorted(
        name for scope in scopes[:1] for name in scope.bindings if IN_NAMESPACE in name
    )
    return Outline(
        sorted(filter(None, called)), sorted(members), sorted(filter(None, bases)), offered
    )
