"""The attributes of a value."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics import calling, variables
from opora.layers.semantics.annotations import held_by
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import (
    descendants,
    has_member,
    in_module,
    member,
    outside_base,
    project_lineage,
)
from opora.layers.semantics.keys import outline_key
from opora.layers.semantics.memo import inferred, remembered
from opora.layers.semantics.values import (
    Bound,
    Container,
    Declaration,
    Declarations,
    External,
    Instance,
    Module,
    Slot,
    String,
    Super,
    Value,
    Values,
    union,
)

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

MAX_SUBCLASSES = 60
MAX_HOLDERS = 12
MAX_NAME_CHARS = 200


def declarations(project: Project, value: Value, name: str) -> Declarations:
    """Where `value.name` is declared in the project."""
    if type(value) is Module:
        return in_module(project, value, name)
    if type(value) is Super:
        cls = value.receiver.of if type(value.receiver) is Instance else value.receiver
        found = member(project, cls if type(cls) is Definition else value.after, name, value.after)
        return found or _after_mixin(project, value.after, name)
    cls = value.of if type(value) is Instance else value
    if type(cls) is not Definition or not cls.is_class:
        return ()
    found = member(project, cls, name)
    if len(found) > 1 and cls.language.keys_are_members:
        # `Lexer.lex` and `lexer.lex` may be two methods.
        found = tuple(each for each in found if _is_static(each) in (None, value is cls)) or found
    is_exact = type(value) is Instance and value.basis == "constructor"
    if found or is_exact or cls.language.checks_members:
        return found
    if outside_base(project, cls) or _is_universal(cls, name):
        return found
    return _in_subclasses(project, cls, name)


def _is_static(found: Declaration) -> bool | None:
    return "classmethod" in found.scope.traits if type(found) is Definition else None


def _is_universal(cls: Definition, name: str) -> bool:
    """A class that does not declare its constructor still has one."""
    return name in cls.language.constructors or name.startswith("__")


@remembered
def _in_subclasses(project: Project, cls: Definition, name: str) -> Declarations:
    """A mixin or an abstract base uses members that only the classes built on it have."""
    project.memo.depend_on(outline_key("members", name))
    holders = [each for each in _kin(project, cls) if has_member(each, name)]
    return tuple(
        dict.fromkeys(d for each in holders[:MAX_HOLDERS] for d in member(project, each, name))
    )


@remembered
def _kin(project: Project, cls: Definition) -> list[Definition]:
    """Its descendants, with their other ancestors."""
    users = descendants(project, cls, MAX_SUBCLASSES)
    return list(dict.fromkeys(each for user in users for each in project_lineage(project, user)))


@remembered
def _after_mixin(project: Project, mixin: Definition, name: str) -> Declarations:
    """`super()` in a mixin leads to whatever follows it among the bases of its users."""
    users = [] if outside_base(project, mixin) else descendants(project, mixin, MAX_HOLDERS)
    return tuple(dict.fromkeys(d for each in users for d in member(project, each, name, mixin)))


def attribute(project: Project, value: Value, name: str) -> Values:
    if found := declarations(project, value, name):
        receiver = value.receiver if type(value) is Super else value
        if len(found) == 1:
            return _taken_from(project, receiver, found[0])
        return union([_taken_from(project, receiver, each) for each in found])
    if type(value) is External:
        return (_extended(value, name),)
    if type(value) is Container and value.kind == "dict" and value.members:
        return next((values for key, values in value.members if key == name), ())
    if type(value) is Container or type(value) is String:
        kind = value.kind if type(value) is Container else "str"
        return (Bound(External(f"{kind}.{name}"), value),)
    if type(value) is Bound and type(value.function) is External:
        return (Bound(_extended(value.function, name), value.receiver),)
    if type(value) is Definition and value.is_function and value.scope.decorators:
        return union(attribute(project, each, name) for each in _decorated(project, value))
    return _inherited_from_outside(project, value, name)


def _extended(external: External, name: str) -> External:
    return External(f"{external.name[:MAX_NAME_CHARS]}.{name}")


def _inherited_from_outside(project: Project, value: Value, name: str) -> Values:
    receiver = value.receiver if type(value) is Super else value
    cls = receiver.of if type(receiver) is Instance else receiver
    if type(cls) is External:
        return (Bound(_extended(cls, name), receiver),)
    if type(cls) is not Definition or not cls.is_class:
        return ()
    if name in cls.language.protocols.get("class", ()):
        return (cls,)
    base = outside_base(project, cls)
    if base and type(receiver) is Instance and (held := held_by(project, receiver)):
        return attribute(project, held[0], name)
    return (Bound(_extended(base, name), receiver),) if base else ()


def _taken_from(project: Project, receiver: Value, found: Declaration) -> Values:
    if isinstance(found, Slot):
        return _stored(project, receiver, found)
    if type(found) is not Definition or not found.is_function or type(receiver) is Module:
        return (found,)
    traits = found.scope.traits
    if "property" in traits:
        return calling.returned(project, found, receiver)
    if "extension" in traits:
        return (found,)  # called as the static method that it is
    if "classmethod" in traits:
        return (Bound(found, receiver.of if type(receiver) is Instance else receiver),)
    return (Bound(found, receiver) if type(receiver) is Instance else found,)


def _stored(project: Project, receiver: Value, slot: Slot) -> Values:
    cls = receiver.of if type(receiver) is Instance else receiver
    if type(cls) is not Definition:
        return variables.variable(project, slot)
    arguments = receiver.type_arguments if type(receiver) is Instance else ()
    values = variables.field(project, Instance(cls, "self", arguments), slot.name)
    if slot.name not in slot.owner.scope.bindings:
        return values
    return union([_through_descriptor(project, receiver, each) for each in values])


def _through_descriptor(project: Project, receiver: Value, value: Value) -> Values:
    if type(value) is Container and value.kind == "property":
        getters = [each for each in value.parts[0] if type(each) is Definition]
        return union(calling.returned(project, each, receiver) for each in getters)
    if type(value) is Definition and value.scope.kind == "method" and type(receiver) is Instance:
        return (Bound(value, receiver),)
    return by_protocol(project, value, "get") or (value,)


def protocol_methods(project: Project, value: Value, protocol: str) -> list[Definition]:
    """The methods that a piece of syntax runs on an object: `__enter__` for "entered"."""
    if type(value) is not Instance or type(cls := value.of) is not Definition:
        return []
    return [
        method
        for name in cls.language.protocols.get(protocol, ())
        for method in member(project, cls, name)
        if type(method) is Definition and method.is_function
    ]


def by_protocol(project: Project, value: Value, protocol: str) -> Values:
    methods = protocol_methods(project, value, protocol)
    return union(calling.returned(project, method, value) for method in methods)


@inferred(cost=2)
def _decorated(project: Project, function: Definition) -> Values:
    """The object that decorators have made of a function, such as a command or a task."""
    frame = project.frame(function.outer)
    values: Values = (function,)
    for decorator in reversed(function.scope.decorators):
        made = union(calling.applied(project, each, values) for each in frame.evaluate(decorator))
        values = tuple(each for each in made if type(each) is Instance) or values
    return tuple(each for each in values if each is not function)
