"""The type of an argument as a compiler sees it, and what passing it for a parameter costs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.semantics import calling
from opora.layers.semantics.annotations import bounds_of, instances, solver_for
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage, project_lineage
from opora.layers.semantics.keys import text_key
from opora.layers.semantics.memo import inferred
from opora.layers.semantics.values import (
    Container,
    External,
    Instance,
    String,
    Value,
    Values,
    simple_type,
    union,
)
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Binding
from opora.layers.syntax.type_syntax import LibraryTypes, ancestry

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# A supertype costs its distance. A library's hierarchy is known only in part, so two of its types
# may be merely UNLIKELY to agree.
TYPE_VARIABLE, BOXED, TOP, UNLIKELY, WRONG = 0.5, 20, 40, 200, 10_000

_NO_LIBRARY = LibraryTypes("", "string", "bool", ancestry("string>string_view"))
VOID = "void"
_NULL = Instance(External("null"), "annotation")
_NUMBER = re.compile(r"(?:0[xb][\da-f_]+|(?P<digits>[\d_.]+(?:e[+-]?\d+)?))(?P<suffix>[a-z]*)")
_SUFFIXES = {"l": "long", "f": "float", "d": "double", "m": "decimal", "u": "uint", "ul": "ulong"}


def library_of(frame: Frame) -> LibraryTypes:
    return frame.scope.language.library_types or _NO_LIBRARY


def is_function(callee: Value) -> bool:
    function = calling.unbind(callee)[0]
    return type(function) is Definition and function.is_function


def function_of(callee: Value) -> Definition:
    function = calling.unbind(callee)[0]
    assert type(function) is Definition
    return function


def static_types(frame: Frame, written: ex.Expr) -> Values:
    """What is known of an expression's type. What a library's function returns mostly is not."""
    types = library_of(frame)
    if type(written) is ex.Constant:
        return _typed(_literal_type(types, written.text))
    if type(written) is ex.Choice:
        options = union(static_types(frame, each) for each in written.options)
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
            tuple(e for e in static_types(frame, first.value) if e != _NULL) if is_literal else ()
        )
    written = frame.scope.scope.callee_of(written)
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
        elif type(value) in (Instance, Container) or is_function(value):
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


def _is_own(value: Value) -> bool:
    return type(value) is Instance and type(value.of) is Definition


@inferred(cost=2)
def _results(project: Project, function: Definition) -> Values:
    """The types that a lambda returns whatever it is given, since that is yet to be chosen."""
    frame = project.frame(function, arguments={each.name: () for each in function.scope.parameters})
    return union(static_types(frame, each) for each in function.scope.returns[:2])


class Costs(NamedTuple):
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
                has_no_type = is_free and (_NULL in given or is_function(given[0]))
                return UNLIKELY if has_no_type else cost if cost >= UNLIKELY else TYPE_VARIABLE
            return cost if wanted else self._least(given, _typed(self.types.top))
        return cost

    def _least(self, given: Values, wanted: Values) -> float:
        return min((self._cost(a, b) for a in given for b in wanted), default=0)

    def _cost(self, value: Value, wanted: Value) -> float:
        types, name, target = self.types, simple_type(value), simple_type(wanted)
        if value == _NULL:
            return UNLIKELY if target in types.primitives else 0
        if is_function(value):
            return self._lambda_cost(function_of(value), wanted)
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
            is_same = simple_type(value) == simple_type(wanted) and not _is_own(value)
            is_task_of = simple_type(value) not in self.types.functions and not asked
            return 0 if not is_same else 1 if is_task_of else WRONG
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
        taken = parameters_of(self.project, self.types, wanted)
        if taken is None:
            is_open = type(wanted) is Instance and type(wanted.of) is External
            return (
                UNLIKELY if is_open and simple_type(wanted) not in self.types.supertypes else WRONG
            )
        self.project.memo.depend_on(function.key)
        own = calling.explicit_parameters(function, is_bound=True)
        is_lambda = "anonymous" in function.scope.traits
        if len(taken) != len(own):
            # `Order::total` takes its receiver as an argument.
            return WRONG if is_lambda or not self.types.erases_generics else 1
        takes = self._replace(function=function)
        cost = sum(takes.passing(a, b.annotation) for a, b in zip(taken, own, strict=True)) / 100
        more = self.types.functions.get(simple_type(wanted))
        if more is None or type(wanted) is not Instance:
            return cost
        asked = wanted.type_arguments[-1] if more == -1 and wanted.type_arguments else None
        if is_lambda:
            return cost + self._result_cost(function, asked)
        return cost + self._returning(takes.declared(function.scope.annotation), asked)

    def _result_cost(self, function: Definition, asked: Values | None) -> float:
        """`asked` is None where no result is wanted."""
        scope = function.scope
        results = _results(self.project, function) if any(scope.returns) else _typed(VOID)
        if scope.returns == [None] or (scope.raises and not scope.returns):
            results = ()
        if not scope.annotation:
            return self._returning(results, asked)
        # An asynchronous lambda returns a task of what its body gives.
        if asked is None:
            return UNLIKELY
        tasks = [
            each
            for each in asked
            if simple_type(each).endswith(ex.last_name(scope.annotation) or "")
        ]
        held = tasks[0].parts[0] if tasks and type(tasks[0]) is Container else None
        return self._returning(results, held) if tasks else WRONG if asked else 1

    def _returning(self, results: Values, asked: Values | None) -> float:
        if not results:
            return 0
        if simple_type(results[0]) == VOID:
            return 0 if asked is None else WRONG
        if asked is None:
            return BOXED  # a result may be dropped, if nothing takes it
        return self._least(results, asked) if asked else TYPE_VARIABLE


def parameters_of(
    project: Project, library: LibraryTypes, type_: Value
) -> tuple[Values, ...] | None:
    """Of a type that a lambda can have: a library's, a delegate, or an interface of one method."""
    if type(type_) is Container and type_.kind == "callable":
        return tuple(values for _, values in type_.members)
    if type(type_) is not Instance:
        return None
    if isinstance(type_.of, External):
        more = library.functions.get(simple_type(type_))
        given = type_.type_arguments
        return None if more is None else (*given, *given)[: max(len(given) + more, 0)]
    if type_.of.scope.kind == "interface" and not library.erases_generics:
        return None  # where there are delegates, a lambda is only ever one of those
    for cls in project_lineage(project, type_.of):
        if method := _abstract_method(project, cls):
            solve = solver_for(project, type_, cls)
            declared = calling.explicit_parameters(method, is_bound=True)
            return tuple(instances(project, cls, each.annotation, solve) for each in declared)
    return None


def _abstract_method(project: Project, cls: Definition) -> Definition | None:
    project.memo.depend_on(text_key(cls.path))  # no finer key covers all of a class's members
    if cls.scope.kind not in ("interface", "type"):
        return None
    methods = (each for each in cls.file.definitions if each.parent is cls and each.is_function)
    return next((e for e in methods if not e.scope.calls and not e.scope.returns), None)
