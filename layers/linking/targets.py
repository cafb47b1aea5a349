"""From what a callee may be, the definitions that the call is said to reach."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.languages.expressions import Expr
from opora.layers.languages.facts import Call
from opora.layers.linking.annotations import instances
from opora.layers.linking.calling import explicit_parameters, unbind
from opora.layers.linking.definitions import Definition
from opora.layers.linking.hierarchy import (
    class_of,
    lineage,
    overridden,
    own_member,
    project_lineage,
)
from opora.layers.linking.members import protocol_methods
from opora.layers.linking.values import GUESSES, External, Instance, String, Value, Values

if TYPE_CHECKING:
    from opora.layers.linking.frame import Frame
    from opora.layers.linking.project import Project

# With more unrelated candidates than this, the call is as good as unknown.
MAX_TARGETS = 3


def call_targets(frame: Frame, callees: Values, call: Call | None) -> list[Definition]:
    found: list[Definition] = []
    for callee in callees:
        function, receiver = unbind(callee)
        if type(function) is Definition:
            # Where the class is only a sample or a likeness, its whole family is meant.
            is_guess = type(receiver) is Instance and receiver.basis in GUESSES
            found += (function, *(overridden(frame.project, function) if is_guess else ()))[-1:]
        else:
            found += protocol_methods(frame.project, callee, "call")
    if any("anonymous" in each.scope.traits for each in found):
        return []  # it has no symbol, and the one around it is not what is called
    if call and frame.scope.language.overloads:
        found = _with_inherited(frame.project, found)
    if len(found) < 2:
        return found
    found = list(dict.fromkeys(found))
    if call and frame.scope.language.overloads:
        found = _best_overloads(frame, found, call)
    found = _generalised(frame.project, found)
    return found if len(found) <= MAX_TARGETS else []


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


def _with_inherited(project: Project, methods: list[Definition]) -> list[Definition]:
    """A class's own overloads hide only those of its ancestors that they override."""
    first = methods[0] if methods and methods[0].is_function else None
    if not first or first.name in first.language.constructors:
        return methods
    cls = class_of(project, first)
    found = list(methods)
    for ancestor in project_lineage(project, cls)[1:] if cls else ():
        if inherited := own_member(project, ancestor, first.name):
            hidden = {base for each in found for base in overridden(project, each)}
            found += [
                each
                for each in inherited
                if type(each) is Definition and each.is_function and each not in hidden
            ]
    return found


def _best_overloads(frame: Frame, functions: list[Definition], call: Call) -> list[Definition]:
    fits = {function: _fit(frame, function, call) for function in functions}
    best = max(fits.values())
    return [function for function, fit in fits.items() if fit == best]


def _fit(frame: Frame, function: Definition, call: Call) -> tuple[bool, int]:
    """Whether it takes so many arguments, and how well their types agree."""
    frame.project.memo.depend_on(function.key)
    parameters = explicit_parameters(function, is_bound=True)
    required = sum(each.kind == "plain" and each.default is None for each in parameters)
    given = len(call.arguments) + len(call.keywords)
    has_room = given <= len(parameters) or any(each.kind == "rest" for each in parameters)
    agreement = sum(
        _agreement(frame, function, parameter.annotation, passed)
        for parameter, passed in zip(parameters, call.arguments, strict=False)
    )
    return required <= given and has_room, agreement


def _agreement(frame: Frame, function: Definition, annotation: Expr, passed: Expr) -> int:
    wanted = list(instances(frame.project, function.outer, annotation))
    given = frame.evaluate(passed)
    if not wanted or not given:
        return 0
    return 1 if any(_is_a(frame.project, a, b) for a in given for b in wanted) else -1


def _is_a(project: Project, value: Value, declared: Value) -> bool:
    if type(declared) is not Instance:
        return type(value) is type(declared)
    if type(value) is String:
        return type(declared.of) is External and "str" in declared.of.name.lower()
    if type(value) is Instance and type(value.of) is Definition:
        return declared.of in lineage(project, value.of)
    return type(value) is Instance and value.of == declared.of
