"""From what a callee may be, the definitions that the call is said to reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics.calling import unbind
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import overridden
from opora.layers.semantics.members import protocol_methods
from opora.layers.semantics.values import GUESSES, Instance, Values

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# With more unrelated candidates than this, the call is as good as unknown.
MAX_TARGETS = 3


def call_targets(frame: Frame, callees: Values) -> list[Definition]:
    found: list[Definition] = []
    for callee in callees:
        function, receiver = unbind(callee)
        if type(function) is Definition:
            # Where the class is only a sample or a likeness, its whole family is meant.
            is_guess = type(receiver) is Instance and receiver.basis in GUESSES
            found += (function, *(overridden(frame.project, function) if is_guess else ()))[-1:]
        else:
            found += protocol_methods(frame.project, callee, "call")
    for each in found:
        if "anonymous" in each.scope.traits:
            return []  # it has no symbol, and the one around it is not what is called
    if len(found) < 2:
        return found
    found = _generalised(frame.project, list(dict.fromkeys(found)))
    language = frame.scope.language
    # A compiler settles on one overload, so of several all but one are surely wrong.
    limit = 1 if language.checks_members and language.overloads else MAX_TARGETS
    return found if len(found) <= limit else []


def _generalised(project: Project, methods: list[Definition]) -> list[Definition]:
    """Overrides of one method give way to that method, which stands for them all."""
    chains: list[list[Definition]] = []
    for method in methods:
        chain = [method, *overridden(project, method)] if method.is_function else [method]
        for position, other in enumerate(chains):
            if shared := [each for each in other if each in chain]:
                chains[position] = shared
                break
        else:
            chains.append(chain)
    return [chain[0] for chain in chains]
