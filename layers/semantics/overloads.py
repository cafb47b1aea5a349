"""Which of the functions that share a name a call means, by its arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics import calling
from opora.layers.semantics.annotations import instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    class_of,
    lineage,
    overridden,
    own_member,
    project_lineage,
)
from opora.layers.semantics.values import (
    Bound,
    Container,
    External,
    Instance,
    String,
    Value,
    Values,
)
from opora.layers.syntax.facts import Call, Parameter

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# How well an argument agrees with a parameter. A library's hierarchy is not known, so two of
# its types are only UNLIKELY to agree.
EXACT, SUBTYPE, UNKNOWN, UNLIKELY, WRONG = 2, 1, 0, -1, -4


def chosen(frame: Frame, callees: Values, call: Call) -> Values:
    """The callees that fit best. A field that shares a method's name is not among them."""
    functions: dict[Definition, Value] = {}
    for callee in callees:
        function, _ = calling.unbind(callee)
        if type(function) is Definition and function.is_function:
            functions.setdefault(function, callee)
    if not functions:
        return callees
    _, receiver = calling.unbind(next(iter(functions.values())))
    for each in _inherited(frame.project, list(functions)):
        functions[each] = Bound(each, receiver) if receiver else each
    if len(functions) == 1:
        return tuple(functions.values())
    fits = {function: _fit(frame, function, call) for function in functions}
    best = max(fits.values())
    return tuple(callee for function, callee in functions.items() if fits[function] == best)


def _inherited(project: Project, methods: list[Definition]) -> list[Definition]:
    """A class's own overloads hide only those of its ancestors that they override."""
    name, language = methods[0].name, methods[0].language
    cls = None if name in language.constructors else class_of(project, methods[0])
    found = list(methods)
    for ancestor in project_lineage(project, cls)[1:] if cls else ():
        if namesakes := own_member(project, ancestor, name):
            hidden = {*found, *(base for each in found for base in overridden(project, each))}
            found += [
                each
                for each in namesakes
                if type(each) is Definition and each.is_function and each not in hidden
            ]
    return found[len(methods) :]


def _fit(frame: Frame, function: Definition, call: Call) -> tuple[bool, int, bool]:
    """Whether it takes so many arguments, how well they agree, and whether their count is fixed."""
    frame.project.memo.depend_on(function.key)
    parameters = calling.explicit_parameters(function, is_bound=True)
    required = sum(each.kind == "plain" and each.default is None for each in parameters)
    given = len(call.arguments) + len(call.keywords)
    takes_more = any(each.kind == "rest" for each in parameters)
    if given < required or (given > len(parameters) and not takes_more):
        return False, 0, False
    agreement = sum(
        _agreement(frame.project, function, parameter, frame.evaluate(passed))
        for parameter, passed in zip(parameters, call.arguments, strict=False)
    )
    return True, agreement, not takes_more


def _agreement(project: Project, function: Definition, parameter: Parameter, given: Values) -> int:
    wanted = instances(project, function.outer, parameter.annotation)
    if parameter.kind == "rest" and Container in map(type, given):
        return UNKNOWN  # an array may stand for all the rest
    return max((_likeness(project, a, b) for a in given for b in wanted), default=UNKNOWN)


def _likeness(project: Project, value: Value, declared: Value) -> int:
    if type(declared) is not Instance:
        return EXACT if type(value) is type(declared) else UNLIKELY
    cls = value.of if type(value) is Instance else None
    if cls == declared.of:
        return EXACT
    if type(value) is String or (type(cls) is External and _is_text(cls)):
        if type(declared.of) is Definition:
            return WRONG
        return EXACT if _is_text(declared.of) else SUBTYPE if _holds_text(declared.of) else WRONG
    if type(cls) is Definition:
        return SUBTYPE if declared.of in lineage(project, cls) else WRONG
    if type(cls) is External and type(value) is Instance and value.basis == "annotation":
        return WRONG if type(declared.of) is Definition or _is_text(declared.of) else UNLIKELY
    is_text = type(declared.of) is External and _is_text(declared.of)
    return WRONG if is_text and isinstance(value, Container | Definition) else UNKNOWN


def _is_text(type_: Definition | External) -> bool:
    return type_.name.rpartition(".")[2].lower() in ("string", "str")


def _holds_text(type_: Definition | External) -> bool:
    return type_.name.endswith(("CharSequence", "string_view"))
