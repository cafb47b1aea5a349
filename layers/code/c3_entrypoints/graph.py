"""Composes whole routes from the things that own routes, the mounts between them, and handlers."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation.values import UNKNOWN
from opora.layers.semantics.definitions import Definition

# A router that is mounted twice at each of ten levels has a thousand prefixes.
MAX_PREFIXES = 64
MAX_MOUNTS_VISITED = 2_000


class Node(NamedTuple):
    """Something that owns routes: an application, a router, a group of commands."""

    key: Hashable  # the call that makes it, its class, or the function that it is made of
    trail: tuple[Hashable, ...] = ()  # the calls that led there, which tell a factory's apart
    prefix: str | None = ""  # None if a Naming gives it
    is_root: bool = False  # whether it is served without being mounted
    in_test: bool = False
    is_assumed: bool = False  # known only by its type or name: it may be some other program's
    may_be_subcommand: bool = False  # a command line that is as fit to be added to another
    program: str = ""  # how the file that makes it is run, for a command line with no name
    family: str = ""  # the framework, if it is a root that a lost mount might put under a prefix
    turn: str = ""  # a branch's prefix where it is known, which tells apart those of one loop
    is_tentative: bool = False  # an untyped parameter, which is an owner only if it is mounted

    def is_same(self, other: Node) -> bool:
        """For nodes with one key. A shorter trail left the caller open, and so stands for any."""
        if self.turn and other.turn and self.turn != other.turn:
            return False
        return all(mine == its for mine, its in zip(self.trail, other.trail, strict=False))


ROOT = Node("root", is_root=True)
UNKNOWN_OWNER = Node("unknown")


class Handler(NamedTuple):
    definition: Definition
    action: str | None = None  # the method that serves, where the handler is a class
    lines: tuple[int, int] | None = None  # where it is only a part of its symbol


class Place(NamedTuple):
    path: str
    line: int


class Registration(NamedTuple):
    owner: Node
    text: str
    method: str | None
    handler: Handler | None
    kind: str
    framework: str
    place: Place
    join: Callable[[Sequence[str]], str]
    is_fallback: bool = False  # counts only if nothing else is registered on its owner
    is_program_if_alone: bool = False  # a program's only command is run without its name


def standalone(
    route: str, handler: Handler | None, kind: str, framework: str, place: Place
) -> Registration:
    """An entrypoint whose route is whole as it is given, with nothing mounted above it."""
    return Registration(ROOT, route, None, handler, kind, framework, place, joining.words)


class Mount(NamedTuple):
    parent: Node
    child: Node
    text: str | None
    replaces: bool = False  # whether the text stands in place of the child's own prefix
    in_test: bool = False


class Naming(NamedTuple):
    """The name that a decorator gives a command, or a prefix that a router is given later."""

    node: Node
    text: str


class LostMount(NamedTuple):
    """A mount, under a prefix, of something that could not be traced."""

    parent: Node
    family: str


Finding = Registration | Mount | Naming | LostMount


class Graph:
    def __init__(self, findings: Iterable[Finding]) -> None:
        self._registrations: list[Registration] = []
        self._mounts: dict[Hashable, list[Mount]] = defaultdict(list)
        self._names: dict[Hashable, str] = {}
        self._prefixes: dict[Node, list[tuple[str, ...]]] = {}
        self._lost: list[LostMount] = []
        for each in dict.fromkeys(findings):
            if isinstance(each, Registration):
                self._registrations.append(each)
            elif isinstance(each, Naming):
                self._names.setdefault(each.node.key, each.text)
            elif isinstance(each, LostMount):
                self._lost.append(each)
            # A mount in a test does not move the product's routes.
            elif each.child.in_test or not each.in_test:
                self._mounts[each.child.key].append(each)

    def routes(self) -> Iterator[tuple[Registration, str]]:
        served = Counter(each.owner.key for each in self._registrations if not each.is_fallback)
        for each in self._registrations:
            key = each.owner.key
            if (each.is_fallback and served[key]) or (
                each.owner.is_tentative and key not in self._mounts
            ):
                continue
            is_program = each.is_program_if_alone and served[key] == 1 and self._stands_alone(key)
            for prefix in self._prefixes_of(each.owner):
                parts = prefix if is_program and any(prefix) else (*prefix, each.text)
                yield each, each.join(parts)

    def _stands_alone(self, key: Hashable) -> bool:
        inner_mounts = (each for each in self._all_mounts() if each.parent != ROOT)
        return not any(key in (each.parent.key, each.child.key) for each in inner_mounts)

    def _all_mounts(self) -> Iterator[Mount]:
        return chain.from_iterable(self._mounts.values())

    def _prefixes_of(self, node: Node) -> list[tuple[str, ...]]:
        if node not in self._prefixes:
            found = list(islice(self._climb(node), MAX_PREFIXES))
            self._prefixes[node] = found or [(UNKNOWN, self._own_prefix(node))]
        return self._prefixes[node]

    def _climb(self, start: Node) -> Iterator[tuple[str, ...]]:
        """The parts of each way from a root down to the node. No way passes a mount twice."""
        pending: list[tuple[Node, tuple[str, ...], tuple[Node, ...]]] = [(start, (), ())]
        for _ in range(MAX_MOUNTS_VISITED):
            if not pending:
                return
            node, below, passed = pending.pop()
            own, passed = self._own_prefix(node), (*passed, node)
            mounts = [
                each
                for each in self._mounts.get(node.key, ())
                if each.child.is_same(node) and not _is_among(each.parent, passed)
            ]
            is_doubtful = all(each.parent.is_assumed and each.parent.is_root for each in mounts)
            if not mounts or (node.is_root and is_doubtful):
                top = (own or node.program,) if self._is_served(node) else (UNKNOWN, own)
                yield (*top, *below)
            for each in reversed(mounts):
                parts = [own] if each.text is None else [each.text, "" if each.replaces else own]
                pending.append((each.parent, (*parts, *below), passed))

    def _is_served(self, node: Node) -> bool:
        """Whether a node is reached as it is, with no unknown prefix.

        In a repository whose console scripts run command lines, one that no script leads to is
        taken for a subcommand that is added at run time. Likewise, where some mount was lost, a
        router that has nothing under it may be what was mounted there.
        """
        if any(each.family == node.family for each in self._lost) and not node.in_test:
            return node.is_root and node.key in self._parents
        is_left_over = node.may_be_subcommand and not (node.program or node.in_test)
        return node.is_root and not (is_left_over and self._has_scripts)

    @cached_property
    def _parents(self) -> set[Hashable]:
        """The owners that a router of its own, or a lost one, is mounted on, at any depth."""
        pending = [m.parent for m in self._all_mounts() if m.child.family]
        pending += (each.parent for each in self._lost)
        found = set()
        for node in pending:
            if node.key not in found:
                found.add(node.key)
                pending += (each.parent for each in self._mounts.get(node.key, ()))
        return found

    @cached_property
    def _has_scripts(self) -> bool:
        return any(m.parent == ROOT and m.child.may_be_subcommand for m in self._all_mounts())

    def _own_prefix(self, node: Node) -> str:
        return self._names.get(node.key, UNKNOWN if node.prefix is None else node.prefix)


def _is_among(node: Node, others: tuple[Node, ...]) -> bool:
    return any(each.key == node.key and each.trail == node.trail for each in others)
