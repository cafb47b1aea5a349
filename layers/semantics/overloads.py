"""Which of the functions that share a name a call means, by the types of its arguments.

Each argument costs something to pass for a parameter, and the cheapest function is chosen. An
argument of unknown type costs nothing anywhere, so functions that differ only there stay tied.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.semantics import calling, generics, lambdas, library
from opora.layers.semantics.annotations import bounds_of, instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    class_of,
    enclosing_class,
    has_signature,
    lineage,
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
    String,
    Value,
    Values,
    simple_type,
    union,
)
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Binding, Call, Parameter
from opora.layers.syntax.namespaces import extension_key
from opora.layers.syntax.type_syntax import LibraryTypes, ancestry, type_arguments_of

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# A supertype costs its distance. A library's hierarchy is known only in part, so two of its types
# may be merely UNLIKELY to agree.
TYPE_VARIABLE, BOXED, TOP, UNLIKELY, WRONG = 0.5, 20, 40, 200, 10_000
# For spreading arguments over `T...`, which Java does only when nothing else applies.
SPREAD_LAST = 150

_NO_LIBRARY = LibraryTypes("", "string", "bool", ancestry("string>string_view"))
_NULL = Instance(External("null"), "annotation")
_UNTYPED = Instance(External("?"))  # stands in for a receiver of which nothing is known
_NUMBER = re.compile(r"(?:0[xb][\da-f_]+|(?P<digits>[\d_.]+(?:e[+-]?\d+)?))(?P<suffix>[a-z]*)")
_SUFFIXES = {"l": "long", "f": "float", "d": "double", "m": "decimal", "u": "uint", "ul": "ulong"}


class _Fit(NamedTuple):
    """The lower the better. Those after `cost` are the compilers' ways to settle a tie."""

    cost: float
    is_spread: bool = False
    is_generic: bool = False
    uses_defaults: bool = False


def library_of(frame: Frame) -> LibraryTypes:
    return frame.scope.language.library_types or _NO_LIBRARY


def callees(frame: Frame, call: Call) -> Values:
    """What a call reaches. A field that shares a method's name is not among them."""
    values = frame.evaluate(call.callee)
    functions = _functions(frame.project, values)
    functions = tuple(each for each in functions if _is_in_reach(frame.scope, _function(each)))
    others = tuple(each for each in values if not _is_function(each))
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


def _is_function(callee: Value) -> bool:
    function = calling.unbind(callee)[0]
    return type(function) is Definition and function.is_function


def _function(callee: Value) -> Definition:
    function = calling.unbind(callee)[0]
    assert type(function) is Definition
    return function


# Candidates.


def _functions(project: Project, values: Values) -> Values:
    found: dict[Definition, Value] = {}
    for callee in filter(_is_function, values):
        found.setdefault(_function(callee), callee)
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
    receivers = _static_types(frame, callee.of)
    is_common = callee.name in library_of(frame).common_members
    is_the_librarys = (
        Container in map(type, receivers) and f"list.{callee.name}" in scope.language.results
    )
    if is_the_librarys or (is_common and not receivers):
        return ()
    bound = tuple(Bound(each, receivers[0] if receivers else _UNTYPED) for each in methods)
    ranked = _ranked(frame, bound, call)
    limit = UNLIKELY if is_common else WRONG
    return _cheapest(frame, [each for each in ranked if each[0].cost < limit], call)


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
    function = _function(callee)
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
        frame.project.memo.depend_on(_function(each).key)
    possible = [(each, pairs) for each in functions if (pairs := _pairs(each, call)) is not None]
    ranked = [(_fit(frame, callee, call, pairs), callee) for callee, pairs in possible]
    return sorted(ranked, key=lambda each: each[0])


def _fit(frame: Frame, callee: Value, call: Call, pairs: list[tuple[Parameter, ex.Expr]]) -> _Fit:
    function, types = _function(callee), library_of(frame)
    costs = _Costs(frame.project, types, function)
    parameters = function.scope.parameters
    is_spread = any(each.kind == "rest" for each in parameters)
    total = 0.0
    if type(callee) is Bound and "extension" in function.scope.traits:
        is_known = callee.receiver is not _UNTYPED
        total += costs.passing((callee.receiver,) if is_known else (), parameters[0].annotation)
    for parameter, written in pairs:
        given = _static_types(frame, written)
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
    tied = [callee for fit, callee in ranked if fit == ranked[0][0]]
    if len(tied) < 2 or not frame.scope.language.library_types:
        return tuple(tied)
    if _is_written_twice(frame.project, list(map(_function, tied))):
        return (tied[-1],)  # of an `#if`, the branch that holds when no symbol is set
    best = (a for a in tied if all(_is_narrower(frame, a, b, call) for b in tied if b is not a))
    return tuple(islice(best, 1)) or tuple(tied)


def _is_written_twice(project: Project, functions: list[Definition]) -> bool:
    project.memo.depend_on(text_key(functions[0].path))  # no finer key covers a signature
    return len({(each.outer, each.scope.signature.partition("(")[2]) for each in functions}) == 1


def _is_narrower(frame: Frame, callee: Value, other: Value, call: Call) -> bool:
    """Where they differ, it takes a subtype, and what is passed there is `null` or is known."""
    function, rival = _function(callee), _function(other)
    is_apart = "extension" not in function.scope.traits and function.outer is not rival.outer
    if is_apart and has_signature(function, rival):
        return True  # two interfaces ask for the same method
    own, theirs = (_Costs(frame.project, library_of(frame), each) for each in (function, rival))
    differs = False
    for (mine, written), (its, _) in zip(
        _pairs(callee, call) or (), _pairs(other, call) or (), strict=False
    ):
        declared = own.declared(mine.annotation)
        if declared != theirs.declared(its.annotation):
            given, differs = _static_types(frame, written), True
            if not given or not declared or _is_function(given[0]):
                return False
            if theirs.passing(declared, its.annotation) >= UNLIKELY:
                return False
    return differs


# The types of arguments.


def _static_types(frame: Frame, written: ex.Expr) -> Values:
    """What is known of an expression's type. What a library's function returns mostly is not."""
    types = library_of(frame)
    if type(written) is ex.Constant:
        return _typed(_literal_type(types, written.text))
    if type(written) is ex.Choice:
        options = union(_static_types(frame, each) for each in written.options)
        return tuple(each for each in options if each != _NULL)
    values = frame.evaluate(written)
    if known := tuple(_known(types, values)):
        return known
    if type(written) is ex.Name and written.versions and not values:
        first = frame.scope.scope.bindings[written.id][written.versions[0]]
        if variable := _declared_type(frame, first):
            return _typed(ex.last_name(variable))  # a type variable, which is a type of its own
        is_literal = type(first.value) is ex.Constant and not first.annotation
        return (
            tuple(e for e in _static_types(frame, first.value) if e != _NULL) if is_literal else ()
        )
    if type(written) is ex.Result:
        written = frame.scope.scope.calls[written.call].callee
    is_member = type(written) is ex.Attribute and not values
    return _typed(types.results.get(ex.last_name(written) or "") if is_member else None)


def _declared_type(frame: Frame, binding: Binding) -> ex.Expr:
    value, parameters = binding.value, frame.scope.scope.parameters
    declared = parameters[value.position] if type(value) is ex.Argument else binding
    return declared.annotation if frame.scope.language.checks_members else None


def _known(types: LibraryTypes, values: Values) -> Iterator[Value]:
    for value in values:
        if type(value) is String:
            yield from _typed(types.text)
        elif (outside := _outside_member(value)) is not None:
            last_two = outside.name.split(".")[-2:]
            yield from _typed(
                types.results.get(".".join(last_two)) or types.results.get(last_two[-1])
            )
        elif type(value) in (Instance, Container) or _is_function(value):
            yield value


def _outside_member(value: Value) -> External | None:
    """The library's field or function that a value was taken from, and that is not its type."""
    if type(value) is Instance:
        is_result = value.site and not calling.is_construction(value.site.call)
        return value.of if is_result and type(value.of) is External else None
    function = calling.unbind(value)[0]
    return function if type(function) is External else None


def _typed(name: str | None) -> Values:
    return (Instance(External(name), "annotation"),) if name else ()


def _literal_type(types: LibraryTypes, text: str) -> str | None:
    if number := _NUMBER.fullmatch(text.lower()):
        is_whole = (number["digits"] or "0").replace("_", "").isdecimal()
        return _SUFFIXES.get(number["suffix"], "int" if is_whole else "double")
    words = {"true": types.truth, "false": types.truth, "null": "null"}
    return "char" if text.startswith("'") else words.get(text)


class _Costs(NamedTuple):
    """Of passing values for the parameters of one function."""

    project: Project
    types: LibraryTypes
    function: Definition

    def declared(self, annotation: ex.Expr) -> Values:
        bounds = bounds_of(self.project, self.function)
        return instances(self.project, self.function.outer, annotation, bounds)

    def passing(self, given: Values, annotation: ex.Expr) -> float:
        if not given or not annotation:
            return 0
        wanted = self.declared(annotation)
        cost = self._least(given, wanted)
        scopes = self.function.scope, self.function.outer.scope
        if type(annotation) is ex.Name and any(annotation.id in e.type_parameters for e in scopes):
            if not self.types.erases_generics:
                is_free = annotation.id in scopes[0].type_parameters
                has_no_type = is_free and (_NULL in given or _is_function(given[0]))
                return UNLIKELY if has_no_type else cost if cost >= UNLIKELY else TYPE_VARIABLE
            return cost if wanted else self._least(given, _typed(self.types.top))
        return cost

    def _least(self, given: Values, wanted: Values) -> float:
        return min((self._cost(a, b) for a in given for b in wanted), default=0)

    def _cost(self, value: Value, wanted: Value) -> float:
        types, name, target = self.types, simple_type(value), simple_type(wanted)
        if value == _NULL:
            return UNLIKELY if target in types.primitives else 0
        if _is_function(value):
            return self._lambda_cost(_function(value), wanted)
        cls = value.of if type(value) is Instance else None
        own = wanted.of if type(wanted) is Instance and type(wanted.of) is Definition else None
        if own is None and target == types.top and name != target:
            return TOP
        ancestors = lineage(self.project, cls) if type(cls) is Definition else ()
        if own:
            return (
                ancestors.index(own) + self._held_cost(value, wanted) if own in ancestors else WRONG
            )
        if ancestors:
            outside = [
                (n, e.name.rpartition(".")[2])
                for n, e in enumerate(ancestors)
                if type(e) is External
            ]
            is_enum = type(cls) is Definition and cls.scope.kind == "enum"
            outside += [(1, "Enum")] if is_enum else []
            return min((n + self._between(each, target) for n, each in outside), default=WRONG)
        if type(value) is Container and not name:  # made by a library or a literal
            is_alike = type(wanted) is Container and wanted.kind == value.kind
            return (target != "[]") + self._held_cost(value, wanted) if is_alike else UNLIKELY
        return self._between(name, target) + self._held_cost(value, wanted)

    def _between(self, name: str, target: str) -> float:
        """Two of a library's types."""
        supertypes = self.types.supertypes
        if name == target or name.lower() == target.lower() == self.types.text.lower():
            return 0
        if distance := supertypes.get(name, {}).get(target):
            primitives = self.types.primitives
            return distance + (BOXED if (name in primitives) != (target in primitives) else 0)
        if target[:1].isupper() and name.endswith(target.removeprefix("I")):
            return 2  # a FileReader is a Reader, and a ServiceCollection an IServiceCollection
        is_closed = {name, target} & {self.types.text, self.types.top, *self.types.primitives}
        return WRONG if is_closed or (name in supertypes and target in supertypes) else UNLIKELY

    def _held_cost(self, value: Value, wanted: Value) -> float:
        """`byte[]` is no `char[]`. What is held counts for less than what holds it."""
        if self.types.erases_generics and simple_type(wanted) != "[]":
            return 0
        held, asked = (
            e.parts if type(e) is Container else getattr(e, "type_arguments", ())
            for e in (value, wanted)
        )
        if len(held) != len(asked):
            return 0
        costs = [
            self._least(a, b) if b else TYPE_VARIABLE for a, b in zip(held, asked, strict=True) if a
        ]
        # An `int[]` is no `object[]`, though an `int` is an `object`.
        is_boxed = (
            any(simple_type(e) in self.types.primitives for each in held for e in each)
            and TOP in costs
        )
        return UNLIKELY if is_boxed or WRONG in costs else sum(costs) / 100

    def _lambda_cost(self, function: Definition, wanted: Value) -> float:
        taken = lambdas.parameters_of(self.project, self.types, wanted)
        if taken is None:
            is_open = type(wanted) is Instance and type(wanted.of) is External
            return (
                UNLIKELY if is_open and simple_type(wanted) not in self.types.supertypes else WRONG
            )
        if "anonymous" not in function.scope.traits:
            return 0  # a method that is passed by name may have overloads of its own
        if len(taken) != len(function.scope.parameters):
            return WRONG
        more, results = self.types.functions.get(simple_type(wanted)), function.scope.returns
        if more == -1:
            return 0 if any(results) or function.scope.raises else 1
        return (
            1
            if more is not None and any(type(e) not in (ex.Result, type(None)) for e in results)
            else 0
        )
