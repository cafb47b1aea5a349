"""The declaration of a framework: everything that sets it apart, read by shared code."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation.values import Arg

if TYPE_CHECKING:
    from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
    from opora.layers.code.c3_entrypoints.evaluation.values import Value
    from opora.layers.code.c3_entrypoints.graph import Finding, Node
    from opora.layers.code.c3_entrypoints.site import Site


class Rule(Protocol):
    """Reads the calls of some names. See rules.py."""

    @property
    def verbs(self) -> str:
        """The names of the methods or functions, separated by spaces."""

    @property
    def on_owner(self) -> bool:
        """Whether they are methods of an owner, as opposed to the library's functions."""

    def read(self, site: Site) -> Iterable[Finding]: ...


@dataclass(frozen=True)
class Owner:
    """A class or function of the library whose result owns routes."""

    prefix: Arg | None = None
    is_root: bool = False
    aliases: Arg | None = None
    may_be_subcommand: bool = False
    may_be_mounted: bool = False  # a root of the very class that is also used for sub-routers


@dataclass(frozen=True, eq=False)
class Framework:
    name: str
    kind: str  # of its entrypoints, unless a rule says otherwise
    # It is looked for only in a repository that imports one of these. With none it is looked for
    # everywhere, and its names are known by their spelling.
    packages: tuple[str, ...]
    languages: tuple[str, ...] = ("python",)
    rules: tuple[Rule, ...] = ()
    owners: Mapping[str, Owner] = field(default_factory=dict)  # by the last part of the name
    # Attributes of an owner that stand for the owner itself, and methods that return it.
    same_owner: str = ""
    receivers: str = "app router"  # what its owners are usually called
    # Whether it passes owners to functions that need not declare their parameter's type.
    has_plugins: bool = False
    # Finds the owner in a value that the fields above do not cover.
    other_owner: Callable[[Site, Value], Node | None] | None = None
    # Methods that run a command line. Calling the owner always does.
    runners: str = ""
    join: Callable[[Sequence[str]], str] = joining.url
    # Finds what is declared by convention and not by a call.
    conventions: Callable[[Framework, Codebase], Iterable[Finding]] | None = None
    helpers: str = ""  # other names of the library that the rules know

    @cached_property
    def rules_by_verb(self) -> dict[str, list[Rule]]:
        found: dict[str, list[Rule]] = {}
        for rule in self.rules:
            for verb in rule.verbs.split():
                found.setdefault(verb, []).append(rule)
        return found

    @cached_property
    def methods(self) -> frozenset[str]:
        """The verbs that are called on an owner."""
        return frozenset(verb for r in self.rules if r.on_owner for verb in r.verbs.split())

    @cached_property
    def library_names(self) -> frozenset[str]:
        functions = (verb for r in self.rules if not r.on_owner for verb in r.verbs.split())
        return frozenset([*self.owners, *functions, *self.helpers.split()])

    @cached_property
    def package_pattern(self) -> re.Pattern[str]:
        """Matches the start of a name in one of its packages, or in a vendored copy of one."""
        packages = "|".join(package.replace(".", r"\.") for package in self.packages)
        # No `\w`: Polars takes milliseconds to compile one, for each framework.
        return re.compile(rf"^(?:(?:[^./]+\.)*_?vendor(?:ed)?\.)?(?:{packages})(?:$|[./])")

    def own_name(self, dotted: str) -> str | None:
        """`Blueprint` for `flask.blueprints.Blueprint`, and None for another library's name."""
        is_its_own = not self.packages or self.package_pattern.match(dotted)
        return dotted.rpartition(".")[2] if is_its_own else None
