"""Which of the functions that share a name a call means, by the types of its arguments.

Each argument costs something to pass for a parameter, and the cheapest function is chosen. An
argument of unknown type costs nothing anywhere, so functions that differ only there stay tied.
"""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.semantics import calling, generics, library
from opora.layers.semantics.conversions import (
    UNLIKELY,
    WRONG,
    Costs,
    function_of,
    is_function,
    library_of,
    static_types,
)
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    class_of,
    enclosing_class,
    has_signature,
    outside_base,
    overridden,
    own_member,
    project_lineage,
    with_arity,
)
from opora.layers.semantics.keys import text_key
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import in_all_imports, look_up
from opora.layers.semantics.values import (
    Bound,
    Container,
    External,
    Instance,
    Module,
    Value,
    Values,
    simple_type,
)
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Call, Parameter
from opora.layers.syntax.namespaces import extension_key
from opora.layers.syntax.type_syntax import type_arguments_of

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# For spreading arguments over `T...`, which Java does only when nothing else applies.
SPREAD_LAST = 150

_UNTYPED = Instance(External("?"))  # stands in for a receiver of which nothing is known


class _Fit(NamedTuple):
    """The lower the better. Those after `cost` are the compilers' ways to settle a tie."""

    cost: float
    is_spread: bool = False
    is_generic: bool = False
    uses_defaults: bool = False


def callees(frame: Frame, call: Call) -> Values:
    """What a call reaches. A field that shares a method's name is not among them."""
    values = frame.evaluate(call.callee)
    functions = _functions(frame.project, values)
    functions = tuple(each for each in functions if _is_in_reach(frame.scope, function_of(each)))
    others = tuple(each for each in values if not is_function(each))
    if len(functions) == 1 and not frame.scope.language.declared_namespaces:
        is_possible = _pairs(functions[0], call) is not None
        return functions if is_possible or not frame.scope.language.checks_members else others
    ranked = _ranked(frame, functions, call)
    if not ranked or ranked[0][0].cost >= WRONG:
        if extended := _extensions(frame, call, values):
            return extended
        if not ranked and (frame.scope.language.checks_members or not functions):
            return tuple(with_arity(others, len(call.type_arguments))) or _inherited_rule(
                frame, call
            )
    return _cheapest(frame, ranked, call) or functions


def best(frame: Frame, functions: Values, call: Call) -> Values:
    return _cheapest(frame, _ranked(frame, functions, call), call)


# Candidates.


def _functions(project: Project, values: Values) -> Values:
    found: dict[Definition, Value] = {}
    for callee in filter(is_function, values):
        found.setdefault(function_of(callee), callee)
    if found:
        receiver = calling.unbind(next(iter(found.values())))[1]
        cls = receiver.of if type(receiver) is Instance else None
        for each in _inherited(project, tuple(found), cls if type(cls) is Definition else None):
            found[each] = Bound(each, receiver) if receiver else each
    return tuple(found.values())


@remembered
def _inherited(
    project: Project, methods: tuple[Definition, ...], receiver: Definition | None
) -> list[Definition]:
    """A class's own overloads hide only those of its ancestors that they override."""
    name, language = methods[0].name, methods[0].language
    cls = None if name in language.constructors else class_of(project, methods[0])
    ancestors = project_lineage(project, receiver or cls) if cls else []
    found = list(methods)
    for ancestor in ancestors[ancestors.index(cls) + 1 :] if cls in ancestors else ():
        if namesakes := own_member(project, ancestor, name):
            hidden = {*found, *(base for each in found for base in overridden(project, each))}
            found += [
                each
                for each in namesakes
                if type(each) is Definition and each.is_function and each not in hidden
            ]
    return found[len(methods) :]


def _is_in_reach(caller: Definition, method: Definition) -> bool:
    is_private = "private" in method.scope.traits and method.language.checks_members
    return not is_private or method.file is caller.file or "partial" in method.outer.scope.traits


def _extensions(frame: Frame, call: Call, members: Values) -> Values:
    """The extension methods in sight that take this receiver and these arguments."""
    project, scope, callee = frame.project, frame.scope, call.callee
    if type(callee) is not ex.Attribute or not scope.language.declared_namespaces:
        return ()
    methods = _extensions_named(project, scope.file.module, callee.name)
    is_field = any(type(each) in (Instance, Container) for each in members)
    if not methods or is_field or _is_a_type(frame, callee):
        return ()
    receivers = static_types(frame, callee.of)
    is_common = callee.name in library_of(frame).common_members
    if is_common and (not receivers or _has_its_own(frame, receivers[0], callee.name)):
        return ()
    bound = tuple(Bound(each, receivers[0] if receivers else _UNTYPED) for each in methods)
    ranked = _ranked(frame, bound, call)
    limit = UNLIKELY if is_common else WRONG
    return _cheapest(frame, [each for each in ranked if each[0].cost < limit], call)


def _has_its_own(frame: Frame, receiver: Value, name: str) -> bool:
    """A library's method comes before the project's extension, which is often a mere stand-in."""
    type_ = simple_type(receiver)
    if type(receiver) is not Container:
        return type_ == library_of(frame).text
    is_class = type_.isidentifier() and not type_[:2].isupper()  # not an array or an interface
    return is_class or f"list.{name}" in frame.scope.language.results


@remembered
def _extensions_named(project: Project, module: Definition, name: str) -> list[Definition]:
    found = in_all_imports(project, module, extension_key(name))
    if not module.language.checks_members:  # Kotlin's are functions, and may be imported by name
        found += look_up(project, module, ex.Name(name, 0))
    functions = [each for each in found if type(each) is Definition]
    for each in functions:
        project.memo.depend_on(each.key)
    return [each for each in dict.fromkeys(functions) if "extension" in each.scope.traits]


def _is_a_type(frame: Frame, callee: ex.Attribute) -> bool:
    """A bare name that is a library's is a class, unless a library's base may have given it."""
    holders = frame.receivers(callee)
    if any(type(each) in (Definition, Module) for each in holders):
        return True
    if type(callee.of) is not ex.Name or External not in map(type, holders):
        return False
    cls = enclosing_class(frame.project, frame.scope)
    return not (cls and outside_base(frame.project, cls))


def _inherited_rule(frame: Frame, call: Call) -> Values:
    """A bare `getById(id)`, where the library's base class is known to have it."""
    cls = type(call.callee) is ex.Name and enclosing_class(frame.project, frame.scope)
    base = cls and outside_base(frame.project, cls)
    name = base and f"{base.name}.{ex.last_name(call.callee)}"
    is_known = name and library.rule_for(frame.scope.language, name) in ("entity", "entities")
    return tuple(Bound(External(name), me) for me in frame.self_value() if name and is_known)


# Ranking.


def _pairs(callee: Value, call: Call) -> list[tuple[Parameter, ex.Expr]] | None:
    """Each argument with its parameter, or None if the function cannot be called so."""
    function = function_of(callee)
    is_bound = type(callee) is Bound or "extension" not in function.scope.traits
    parameters = calling.explicit_parameters(function, is_bound)
    rest = next((place for place, each in enumerate(parameters) if each.kind == "rest"), None)
    places = (
        parameters if rest is None else parameters[:rest] + [parameters[rest]] * len(call.arguments)
    )
    pairs = list(zip(places, call.arguments, strict=False))
    pairs += [(each, call.keywords[each.name]) for each in parameters if each.name in call.keywords]
    given = {each.name for each, _ in pairs}
    is_complete = all(e.name in given or e.default or e.kind == "rest" for e in parameters)
    stated = len(call.type_arguments)
    is_possible = len(pairs) == len(call.arguments) + len(call.keywords)
    is_possible &= stated in (0, len(function.scope.type_parameters))
    return pairs if is_complete and is_possible else None


def _ranked(frame: Frame, functions: Values, call: Call) -> list[tuple[_Fit, Value]]:
    """Those that take so many arguments, the best first."""
    for each in functions:
        frame.project.memo.depend_on(function_of(each).key)
    possible = [(each, pairs) for each in functions if (pairs := _pairs(each, call)) is not None]
    ranked = [(_fit(frame, callee, call, pairs), callee) for callee, pairs in possible]
    return sorted(ranked, key=lambda each: each[0])


def _fit(frame: Frame, callee: Value, call: Call, pairs: list[tuple[Parameter, ex.Expr]]) -> _Fit:
    function, types = function_of(callee), library_of(frame)
    costs = Costs(frame.project, types, function)
    parameters = function.scope.parameters
    is_spread = any(each.kind == "rest" for each in parameters)
    total = 0.0
    if type(callee) is Bound and "extension" in function.scope.traits:
        is_known = callee.receiver is not _UNTYPED
        total += costs.passing((callee.receiver,) if is_known else (), parameters[0].annotation)
    for parameter, written in pairs:
        given = static_types(frame, written)
        cost = costs.passing(given, parameter.annotation)
        if parameter.kind == "rest":
            is_alone = sum(each is parameter for each, _ in pairs) == 1
            if is_alone and Container in map(type, given) and cost < UNLIKELY:
                is_spread = False  # an array stands for all the rest
            else:
                cost = costs.passing(given, item_type(function, parameter))
        total += cost
    if not types.erases_generics and not call.type_arguments and _lacks_a_type(function, pairs):
        total += UNLIKELY
    named = {each.name for each, _ in pairs}
    return _Fit(
        total + (SPREAD_LAST if is_spread and types.erases_generics else 0),
        is_spread,
        bool(function.scope.type_parameters) and not types.erases_generics,
        any(each.default and each.name not in named for each in parameters),
    )


def _lacks_a_type(function: Definition, pairs: list[tuple[Parameter, ex.Expr]]) -> bool:
    """Whether a type variable is only that of a lambda's parameter, and so must be stated."""
    given = [each.annotation for each in function.scope.parameters if each.kind == "receiver"]
    for parameter, written in pairs:
        is_action = type(written) is ex.Defined and ex.last_name(parameter.annotation) == "Action"
        given += [] if is_action else [parameter.annotation]
    return not all(
        any(generics.mentions(e, name) for e in given) for name in function.scope.type_parameters
    )


def item_type(function: Definition, parameter: Parameter) -> ex.Expr:
    """Of each argument for a parameter. One that takes all the rest may be declared as an array."""
    is_array = parameter.kind == "rest" and function.language.library_types
    return (
        next(iter(type_arguments_of(parameter.annotation)), None)
        if is_array
        else parameter.annotation
    )


def _cheapest(frame: Frame, ranked: list[tuple[_Fit, Value]], call: Call) -> Values:
    # A compiler's rules for a tie need like parameters, and a lambda of unknown result hides
    # whether they are. Then only the cost counts.
    if any(type(each) is ex.Defined for each in call.arguments) and _differ_in_result(ranked):
        tied = [callee for fit, callee in ranked if fit.cost == ranked[0][0].cost]
    else:
        tied = [callee for fit, callee in ranked if fit == ranked[0][0]]
    if len(tied) < 2 or not frame.scope.language.library_types:
        return tuple(tied)
    if _is_written_twice(frame.project, list(map(function_of, tied))):
        return (tied[-1],)  # of an `#if`, the branch that holds when no symbol is set
    best = (a for a in tied if all(_is_narrower(frame, a, b, call) for b in tied if b is not a))
    return tuple(islice(best, 1)) or tuple(tied)


def _differ_in_result(ranked: list[tuple[_Fit, Value]]) -> bool:
    cheapest = [fit for fit, _ in ranked if fit.cost == ranked[0][0].cost]
    return len({fit.is_generic for fit in cheapest}) > 1


def _is_written_twice(project: Project, functions: list[Definition]) -> bool:
    project.memo.depend_on(text_key(functions[0].path))  # no finer key covers a signature
    return len({(each.outer, each.scope.signature.partition("(")[2]) for each in functions}) == 1


def _is_narrower(frame: Frame, callee: Value, other: Value, call: Call) -> bool:
    """Where they differ, it takes a subtype, and what is passed there is `null` or is known."""
    function, rival = function_of(callee), function_of(other)
    is_apart = "extension" not in function.scope.traits and function.outer is not rival.outer
    if is_apart and has_signature(function, rival):
        return True  # two interfaces ask for the same method
    own, theirs = (Costs(frame.project, library_of(frame), each) for each in (function, rival))
    differs = False
    for (mine, written), (its, _) in zip(
        _pairs(callee, call) or (), _pairs(other, call) or (), strict=False
    ):
        declared = own.declared(mine.annotation)
        if declared != theirs.declared(its.annotation):
            given, differs = static_types(frame, written), True
            if not given or not declared or is_function(given[0]):
                return False
            if theirs.passing(declared, its.annotation) >= UNLIKELY:
                return False
    return differs
