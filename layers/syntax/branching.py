"""Which bindings are in force after the code has taken one of several branches."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

    from opora.layers.syntax.walker import Walker

# For each name, the positions in its scope's bindings of those that can reach this point.
Versions = dict[str, tuple[int, ...]]


class Fork:
    """Walk each branch in `with fork:`, then call `join()`."""

    def __init__(self, walker: Walker) -> None:
        self._walker = walker
        self._before = walker.versions
        self._ends: list[Versions] = []
        walker.versions = dict(walker.versions)

    def __enter__(self) -> None:
        # Whatever was bound since the last branch, as by a failed test, holds for the later ones.
        self._rest = self._walker.versions
        self._walker.versions = dict(self._rest)
        self._walker.conditions += 1

    def __exit__(self, *_: object) -> None:
        self.arrive()
        self._walker.conditions -= 1
        self._walker.versions, self._walker.has_left = self._rest, False

    def arrive(self) -> None:
        """The present point leads to the join, as the end of a branch or a `break` does."""
        if not self._walker.has_left:
            self._ends.append(self._walker.versions)

    def join(self, exhaustive: bool = False) -> None:
        """`exhaustive` says that one of the branches must be taken."""
        if not exhaustive:
            self.arrive()
        if not self._ends:
            self._walker.has_left = True
            return
        joined = dict(self._ends[0])
        for end in self._ends[1:]:
            for name in dict(end.items() ^ self._ends[0].items()):
                joined[name] = self._reaching(name)
        self._walker.versions = joined

    def _reaching(self, name: str) -> tuple[int, ...]:
        ends = [end.get(name, ()) for end in self._ends]
        versions = set().union(*ends)
        before = self._before.get(name, ())
        if before in ends:
            # One branch left the name alone, so what another only assumed of it no longer holds.
            bindings = self._walker.scope.bindings.get(name, [])
            versions = {each for each in versions if bindings[each].visible or each in before}
        return tuple(sorted(versions))


@contextmanager
def repeated(walker: Walker) -> Iterator[None]:
    """The body of a loop."""
    fork = Fork(walker)
    walker.loops.append(fork)
    with fork:
        yield
    walker.loops.pop()
    fork.join()


def jump(walker: Walker, _node: Node) -> None:
    """The handler of `break` and `continue`."""
    if walker.loops:
        walker.loops[-1].arrive()
    walker.has_left = True
