"""The declaration of a language: everything that sets it apart, read by shared code."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, TypeVar

if TYPE_CHECKING:
    from tree_sitter import Node

    from opora.layers.syntax.expressions import Expr
    from opora.layers.syntax.type_syntax import LibraryTypes
    from opora.layers.syntax.walker import Walker

    # Records what a node says through the walker, and returns the node's value if it has one.
    Handler = Callable[[Walker, Node], Expr]

# How a library's generic type is read. `first` is its first argument, as in Final[T];
# a `marker` is a base class that brings no members.
TypeForm = Literal[
    "any",
    "marker",
    "union",
    "first",
    "class",
    "self",
    "callable",
    "list",
    "tuple",
    "dict",
    "context",
]

Answer = TypeVar("Answer")
Meaning = TypeVar("Meaning")


class Files(Protocol):
    """The repository, as import rules see it. Every look-up is tracked for incremental work."""

    repo: str

    def exists(self, path: str) -> bool: ...

    def ending(self, tail: str) -> Sequence[str]:
        """The files whose last path components are `tail`."""

    def folders_named(self, name: str) -> Sequence[str]: ...

    def sources_in(self, folder: str) -> Sequence[str]:
        """The files of parsed languages directly in a folder. The root is ""."""

    def read(self, path: str) -> str:
        """A manifest's text, or "" if there is no such file."""

    def remember(self, step: Callable[..., Answer], *arguments: str) -> Answer:
        """`step(files, *arguments)`, worked out once: for an index of paths, or a manifest."""


class Namespace(NamedTuple):
    """An imported module or package: the files whose top-level names it offers."""

    place: str  # its folder, or its file without the suffix
    paths: tuple[str, ...]
    shows_private: bool = False  # the importer is a part of it


class Exports(NamedTuple):
    """For a language whose modules offer only what they export."""

    prefix: str  # other files see as `x` what is bound under `prefix + "x"`; a Name is an alias
    whole: str  # the export that stands in for the module itself
    default: str  # the export that is the module itself, if nothing else is


def by_name(names: Mapping[Meaning, str]) -> dict[str, Meaning]:
    """
    >>> by_name({"list": "Set Queue", "dict": "Map"})
    {'Set': 'list', 'Queue': 'list', 'Map': 'dict'}
    """
    return {name: meaning for meaning, listed in names.items() for name in listed.split()}


def dotted_path(path: str) -> str:
    return path.rpartition(".")[0].replace("/", ".") or path


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    suffixes: tuple[str, ...]
    grammar: str  # "package:function", imported when the first such file is parsed
    handlers: Mapping[str, Handler]  # by node type; any other node only has its children visited
    # Turns the text into what the grammar reads, keeping every line in its place.
    prepare: Callable[[str], str] | None = None
    # Reads the walker's source itself, for a language that has no grammar and no handlers.
    scan: Callable[[Walker], None] | None = None
    interpreters: tuple[str, ...] = ()  # a script with no suffix names one in its `#!` line

    # Naming.
    # What a file's qualified names start with, given its path. Empty means the repository's name.
    module_name: Callable[[str], str] = dotted_path
    declares_before_use: bool = False  # a function's variable hides nothing until it is declared
    ignores_case: bool = False  # names are then bound and looked up in lower case

    # Tests.
    test_globs: tuple[str, ...] = ()  # of file names; with a slash, of whole paths
    inline_tests: bool = False  # test cases count outside test files too
    set_up_methods: tuple[str, ...] = ()  # run before each test of their class
    pytest_fixtures: bool = False  # a test's parameter is the result of the fixture that it names

    # Imports. `locate` takes the importing path and the module as spelt; None means external.
    locate: Callable[[Files, str, str], Namespace | None] = lambda files, path, module: None
    submodule: Callable[[Files, Namespace, str], Namespace | None] | None = None
    # The files whose top-level names a file sees without importing them.
    neighbours: Callable[[Files, str], Sequence[str]] | None = None
    # The module that a name stands for when nothing binds it.
    ambient: Callable[[Files, str, str], Namespace | None] | None = None
    exports: Exports | None = None
    declared_namespaces: bool = False  # files say what they put in which: syntax/namespaces.py
    file_per_name: bool = False  # a package's top-level name is in the file named after it
    reexports: int | None = None  # through how many files an import passes on, if that is limited
    export_list: str | None = None  # the variable that limits what `*` imports
    private_prefix: str | None = None  # of names that `*` leaves out
    builtins: Mapping[str, str] = field(default_factory=dict)  # name -> external dotted name

    # Classes.
    implicit_members: bool = False  # a bare name may be a member of the enclosing class
    detached_methods: bool = False  # some methods are written outside their class: Scope.owner
    overloads: bool = False  # functions may share a name, and their arguments tell them apart
    checks_members: bool = False  # at compile time, so none is sought in a type's subclasses
    keys_are_members: bool = False  # `{a: 1}.a`
    structural_interfaces: bool = False  # a type fits an interface without naming it
    constructors: tuple[str, ...] = ()
    # The methods behind syntax, for: call, element, next, entered, left, item, set_item,
    # get, class, and operators such as +.
    protocols: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    # Libraries, by external dotted name. `results` names rules of semantics/library.py.
    type_forms: Mapping[str, TypeForm] = field(default_factory=dict)
    results: Mapping[str, str] = field(default_factory=dict)
    library_types: LibraryTypes | None = None  # what choosing an overload needs to know of them
    # Members of the standard library's types. Using one says nothing about a receiver's class.
    common_members: Callable[[], frozenset[str]] | None = None
