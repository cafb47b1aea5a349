"""One reading of some code: every expression has a single value, by the choices made so far."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import msgspec

from opora.layers.code.c3_entrypoints.evaluation import attributes, calls, collections, strings
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices
from opora.layers.code.c3_entrypoints.evaluation.codebase import Caller, Codebase, Gathered
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Activation,
    Function,
    Invocation,
    Items,
    Made,
    Member,
    Plain,
    Value,
)
from opora.layers.semantics import names
from opora.layers.semantics.annotations import instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import Declaration, Declarations, External, Instance, Slot
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Binding

# How deep one evaluation may lead into others. It ends cycles and protects Python's stack.
MAX_DEPTH = 48
MAX_STEPS = 600


class Reading:
    __slots__ = ("_choices", "_depth", "asked", "callers", "code", "has_plugins", "pick", "project")

    def __init__(self, code: Codebase, choices: Choices, has_plugins: bool = False) -> None:
        self.code, self.project = code, code.project
        self.has_plugins = has_plugins  # see Framework
        self.pick = choices.pick
        self.callers: dict[Activation, Caller | None] = {}  # those picked so far
        self.asked: set[Activation] = set()  # whose arguments have been needed
        self._choices = choices
        self._depth = 0

    @classmethod
    def first(cls, code: Codebase) -> Reading:
        """The reading that takes the first option of every choice, for when one is enough."""
        return cls(code, Choices({}, []))

    def anew(self, choices: Choices) -> Reading:
        """Another reading, for a question that this one has. It goes on from the same depth."""
        other = Reading(self.code, choices)
        other._depth = self._depth
        return other

    def evaluate(self, at: Activation, expression: ex.Expr) -> Value:
        return self.step(_EVALUATORS[type(expression)], at, expression)

    def step(self, work: Callable[..., Value], *arguments: Any) -> Value:
        """Do some work that may lead back to itself, unless the reading has gone too far."""
        self._choices.steps += 1
        if self._depth >= MAX_DEPTH or self._choices.steps > MAX_STEPS:
            return None
        self._depth += 1
        value = work(self, *arguments)
        self._depth -= 1
        return value

    def declared(self, at: Activation | None, declarations: Declarations) -> Value:
        if not declarations:
            return None
        found = self.pick(declarations, declarations)
        if library := self._as_library(found):
            return library
        if isinstance(found, Slot):
            bindings = names.visible_bindings(self.project, found.owner, found.name)
            return self.bound(
                at.enclosing(found.owner) if at else Activation(found.owner), bindings
            )
        if not isinstance(found, Definition) or found.is_class:
            return found
        return Function(found, at.enclosing(found.outer) if at and found.outer.parent else None)

    def bound(self, at: Activation, bindings: Sequence[Binding]) -> Value:
        """The value of a variable that has these bindings."""
        if not bindings:
            return None
        key = tuple(map(id, bindings))
        definitions = at.scope.file.definitions
        written = ((definitions[each.scope], each.value) for each in bindings)
        if gathered := self.code.entries(key, written):
            return self._framework_object(at, gathered) or Items(at, *gathered)
        # `app = None` and a bare annotation only keep a place for the real value.
        real = [each for each in bindings if each.value and type(each.value) is not ex.Constant]
        binding = self.pick((at, key), real or bindings)
        at = at.enclosing(definitions[binding.scope])
        value = self.evaluate(at, binding.value)
        return value if value is not None else self.instance_of(at, binding.annotation)

    def _framework_object(self, at: Activation, gathered: Gathered) -> Made | None:
        """After `app["db"] = db`, a framework's object is still no dictionary."""
        first = gathered.entries[0] if gathered.is_mapping and gathered.entries else None
        if not first or not first.is_spread:
            return None
        value = self.evaluate(at.enclosing(first.scope), first.value)
        if type(value) is Made and type(value.maker) is External:
            return value if self.code.is_library(value.maker.name) else None
        return None

    def instance_of(self, at: Activation, annotation: ex.Expr) -> Value:
        typed = instances(self.project, at.scope, annotation) if annotation else ()
        return next((Made(each.of) for each in typed if type(each) is Instance), None)

    def _name(self, at: Activation, name: ex.Name) -> Value:
        key = at.scope, name.id, name.versions
        if (known := self.code.constants.get(key)) is not None:
            return known
        found = names.look_up(self.project, at.scope, name)
        if name.versions and Slot(at.scope, name.id) in found:
            bindings = at.scope.scope.bindings[name.id]
            return self.bound(at, [bindings[version] for version in name.versions])
        if name.id in ("__name__", "__package__"):
            module = at.scope.file.module
            is_package = name.id == "__name__" or module.path.endswith("__init__.py")
            return module.qualified_name if is_package else module.qualified_name.rpartition(".")[0]
        value = self.declared(at, found)
        # Most names are imports, which no choice affects.
        if len(found) == 1 and (value is found[0] or self._as_library(found[0])):
            self.code.constants[key] = value
        return value

    def _as_library(self, found: Declaration) -> External | None:
        """A framework's own name is the framework's even in its own repository."""
        if not isinstance(found, Slot | Definition):
            return None
        holder = found.owner if isinstance(found, Slot) else found.outer
        dotted = f"{holder.qualified_name}.{found.name}"
        return External(dotted) if not holder.parent and self.code.is_library(dotted) else None

    def _attribute(self, at: Activation, attribute: ex.Attribute) -> Value:
        if attribute.local and (value := self._name(at, attribute.local)) is not None:
            return value
        return attributes.attribute(self, self.evaluate(at, attribute.of), attribute.name)

    def _collection(self, at: Activation, written: ex.Expr) -> Value:
        gathered = self.code.entries(id(written), [(at.scope, written)])
        return Items(at, *gathered) if gathered else None

    def _operation(self, at: Activation, operation: ex.Operation) -> Value:
        if operation.operator != "%" and (items := self._collection(at, operation)):
            return items
        return strings.operation(self, at, operation)

    def _choice(self, at: Activation, choice: ex.Choice) -> Value:
        options = [each for each in choice.options if type(each) is not ex.Constant]
        value = self.evaluate(at, self.pick((at, id(choice)), options or choice.options))
        # In `prefix or "/api"`, a null prefix is never the result.
        return self.evaluate(at, choice.options[-1]) if type(value) is Plain else value

    def _element(self, at: Activation, of: ex.Expr, view: str) -> Value:
        # `for a, b in pairs` repeats the expression for each name, so its text is the key.
        loop: Hashable = (at, msgspec.msgpack.encode(of))
        return collections.element(self, self.evaluate(at, of), loop, view)

    def _item(self, at: Activation, item: ex.Subscript) -> Value:
        if item.index is None and not item.line:  # the second variable of Go's `range`
            return self._element(at, item.of, "values")
        return collections.item(self, self.evaluate(at, item.of), self.evaluate(at, item.index))

    def _literal(self, at: Activation, derived: ex.Derived) -> Value:
        """A literal of a struct is an object, and one of a slice or a map its items."""
        made, items = self.instance_of(at, derived.of), self.evaluate(at, derived.contents)
        cls = made.maker if type(made) is Made else None
        if type(cls) is Definition and cls.scope.kind == "struct" and type(items) is Items:
            return Made(cls, literal=items)
        return made if type(cls) is External else items

    def _derived(self, at: Activation, derived: ex.Derived) -> Value:
        if derived.how == "element":
            return self._element(at, derived.of, "keys")
        if derived.how == "instance":
            return (
                self._literal(at, derived) if derived.contents else self.instance_of(at, derived.of)
            )
        if derived.how == "super":
            return Member(calls.receiver(self, at), "super")
        return None if derived.how == "function" else self.evaluate(at, derived.of)


_EVALUATORS: dict[type, Callable[[Reading, Activation, Any], Value]] = {
    ex.Name: Reading._name,
    ex.Attribute: Reading._attribute,
    ex.Collection: Reading._collection,
    ex.Pairs: Reading._collection,
    ex.Operation: Reading._operation,
    ex.Choice: Reading._choice,
    ex.Derived: Reading._derived,
    ex.Result: lambda reading, at, result: calls.result(reading, Invocation(at, result.call)),
    ex.Argument: lambda reading, at, argument: calls.parameter(reading, at, argument.position),
    ex.Subscript: Reading._item,
    ex.Template: lambda reading, at, template: strings.joined(reading, at, template.parts),
    ex.Text: lambda reading, at, text: text.value,
    ex.Constant: lambda reading, at, constant: Plain(constant.text),
    ex.Defined: lambda reading, at, defined: reading.declared(
        at, (at.scope.file.definitions[defined.scope],)
    ),
    ex.Imported: lambda reading, at, what: reading.declared(
        None, names.imported(reading.project, at.scope.file, what)
    ),
    type(None): lambda reading, at, nothing: None,
}
