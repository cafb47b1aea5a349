"""Evaluating expressions within one scope."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from opora.layers.semantics import (
    calling,
    containers,
    library,
    members,
    overloads,
    parameters,
    shapes,
    variables,
)
from opora.layers.semantics.annotations import instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    class_of,
    enclosing_class,
    member,
    types_named,
    with_arity,
)
from opora.layers.semantics.languages.java_properties import getters
from opora.layers.semantics.names import bindings_of, imported, look_up
from opora.layers.semantics.values import (
    Declarations,
    External,
    Instance,
    Site,
    Slot,
    String,
    Super,
    Value,
    Values,
    union,
)
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Binding

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

# Of variables and calls that lead on to one another within a scope. It protects Python's stack.
MAX_CHAIN = 12


class Frame:
    """A scope, with what is known of one call to it. What it works out lives as long as it does.

    With `arguments`, parameters take their values from there, and `wanted` collects those that
    were needed and missing. Without, they stand for whatever any caller passes.
    """

    __slots__ = (
        "_chain",
        "_known",
        "_last_receivers",
        "arguments",
        "guesses",
        "project",
        "receiver",
        "scope",
        "wanted",
    )

    def __init__(
        self,
        project: Project,
        scope: Definition,
        receiver: Value | None = None,
        arguments: Mapping[str, Values] | None = None,
    ) -> None:
        self.project: Project = project
        self.scope: Definition = scope
        self.receiver, self.arguments = receiver, arguments
        self.wanted: tuple[str, ...] = ()
        self.guesses = 0  # how often a type was sought by shape, which depends on the whole scope
        self._known: dict[object, Values] = {}
        self._last_receivers: tuple[ex.Expr, Values] = None, ()  # C2 asks again, for its reason
        self._chain = 0
        project.memo.depend_on(scope.key)

    def evaluate(self, expression: ex.Expr) -> Values:
        return _EVALUATORS[type(expression)](self, expression)

    def receivers(self, attribute: ex.Attribute) -> Values:
        """What an attribute is taken from. Failing a type, its other uses may show the class."""
        last, values = self._last_receivers
        if last is not attribute:
            of = attribute.of
            values = _EVALUATORS[type(of)](self, of)
            if not values or shapes.lacks(self.project, values, attribute.name):
                self.guesses += 1
                values = shapes.by_shape(self, attribute) or values
            self._last_receivers = attribute, values
        return values

    def callees(self, position: int) -> Values:
        if self.scope.language.overloads:
            return self._once(~position, overloads.callees, self.scope.scope.calls[position])
        callee = self.scope.scope.calls[position].callee
        return self._once(~position, _EVALUATORS[type(callee)], callee)

    def self_value(self) -> Values:
        if self.receiver:
            return (self.receiver,)
        cls = enclosing_class(self.project, self.scope)
        if cls is None:
            return ()
        return (cls if "classmethod" in self.scope.scope.traits else Instance(cls, "self"),)

    def binding(self, binding: Binding) -> Values:
        """A binding of this scope, or one that another scope made in it."""
        if binding.scope != self.scope.position:
            return Frame(self.project, self.scope.file.definitions[binding.scope]).binding(binding)
        declared = binding.annotation and instances(self.project, self.scope, binding.annotation)
        if not declared:
            return self.evaluate(binding.value)
        if type(first := declared[0]) is Instance and type(binding.value) is ex.Result:
            # The same class either way, and the constructed value also knows where it was made.
            made = self.evaluate(binding.value)
            if len(made) == 1 and type(made[0]) is Instance and made[0].of == first.of:
                return declared if first.type_arguments else made
        return declared

    def values_of(self, declarations: Declarations) -> Values:
        if len(declarations) == 1 and not isinstance(declarations[0], Slot):
            return (declarations[0],)
        return union(
            variables.variable(self.project, each) if isinstance(each, Slot) else (each,)
            for each in declarations
        )

    def _once(self, key: object, work: Callable[[Frame, Any], Values], subject: object) -> Values:
        values = self._known.get(key)
        if values is None:
            if self._chain >= MAX_CHAIN:
                return ()
            self._chain += 1
            values = self._known[key] = work(self, subject)
            self._chain -= 1
        return values

    def _name(self, name: ex.Name) -> Values:
        key = name.id, name.versions, name.is_type
        if (known := self._known.get(key)) is not None:
            return known
        return self._once(key, Frame._local if name.versions else Frame._free, name)

    def _free(self, name: ex.Name) -> Values:
        project, scope = self.project, self.scope
        if name.is_type:
            return self.values_of(types_named(project, scope, name) or (External(name.id),))
        if scope.language.implicit_members and (cls := self._class_with(name.id)):
            is_own = cls is enclosing_class(project, scope)
            receivers = self.self_value() if is_own else (Instance(cls, "self"),)
            return union(members.attribute(project, each, name.id) for each in receivers)
        return self.values_of(tuple(with_arity(look_up(project, scope, name), 0)))

    def _class_with(self, name: str) -> Definition | None:
        """The nearest class around that has such a member, unless a variable hides it."""
        project, scope = self.project, self.scope
        while scope.parent:
            is_undeclared = scope is self.scope and scope.language.declares_before_use
            if scope.is_function and not is_undeclared and bindings_of(project, scope, name):
                return None
            cls = scope if scope.is_class else class_of(project, scope)
            if cls and member(project, cls, name):
                return cls
            scope = scope.parent
        return None

    def _local(self, name: ex.Name) -> Values:
        bindings = bindings_of(self.project, self.scope, name.id)
        if len(bindings) == 1:
            return self.binding(bindings[0])
        reaching = [bindings[version] for version in name.versions]
        if values := union(map(self.binding, reaching)):
            return values
        # A declared type holds for later values too. After `x = None`, a loop may come round.
        is_placeholder = all(type(each.value) is ex.Constant for each in reaching)
        return union(
            self.binding(each)
            for version, each in enumerate(bindings)
            if version not in name.versions
            and each.visible
            and (is_placeholder or self._is_declared(each))
        )

    def _is_declared(self, binding: Binding) -> bool:
        if type(binding.value) is ex.Argument:
            return self.scope.scope.parameters[binding.value.position].annotation is not None
        return binding.annotation is not None

    def _attribute(self, attribute: ex.Attribute) -> Values:
        if attribute.local and (values := self._name(attribute.local)):
            return values
        receivers = self.receivers(attribute)
        if self.scope.language.library_types and (read := self._property(receivers, attribute)):
            return read
        if len(receivers) == 1:
            return members.attribute(self.project, receivers[0], attribute.name)
        return union([members.attribute(self.project, each, attribute.name) for each in receivers])

    def _property(self, receivers: Values, attribute: ex.Attribute) -> Values:
        """One that no class of the project declares as such."""
        found = getters(self, receivers, attribute.name)
        results = union(calling.returned(self.project, *each) for each in found)
        return results or library.read(self, receivers, attribute)

    def _result(self, result: ex.Result) -> Values:
        return self._once(result.call, Frame._returned, result.call)

    def _returned(self, position: int) -> Values:
        site = Site(self.scope, position)
        return union([calling.result(self, callee, site) for callee in self.callees(position)])

    def _derived(self, derived: ex.Derived) -> Values:
        if derived.how == "instance":
            return instances(self.project, self.scope, derived.of)
        if derived.how == "parameters":
            return union(parameters.declared(self.project, f) for f in self.evaluate(derived.of))
        if derived.how == "result":
            return union(calling.applied(self.project, f) for f in self.evaluate(derived.of))
        if derived.how == "super":
            return self.super_value()
        return containers.derive(self, derived.how, self.evaluate(derived.of))

    def super_value(self) -> Values:
        cls = enclosing_class(self.project, self.scope)
        return tuple(Super(cls, each) for each in self.self_value()) if cls else ()


_EVALUATORS: dict[type, Callable[[Frame, Any], Values]] = {
    ex.Name: Frame._name,
    ex.Attribute: Frame._attribute,
    ex.Result: Frame._result,
    ex.Derived: Frame._derived,
    ex.Argument: lambda frame, argument: parameters.parameter(frame, argument.position),
    ex.Subscript: containers.item,
    ex.Collection: containers.collection,
    ex.Pairs: containers.dictionary,
    ex.Operation: containers.operation,
    ex.Template: lambda frame, template: containers.joined(frame, template.parts),
    ex.Text: lambda frame, text: (String(text.value),),
    ex.Choice: lambda frame, choice: union(map(frame.evaluate, choice.options)),
    ex.Defined: lambda frame, defined: (frame.scope.file.definitions[defined.scope],),
    ex.Imported: lambda frame, what: frame.values_of(
        imported(frame.project, frame.scope.file, what)
    ),
    ex.Constant: lambda frame, constant: (),
    type(None): lambda frame, nothing: (),
}
