"""The attributes of modules, classes and objects."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from opora.layers.code.c3_entrypoints.evaluation import calls, collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    ABSENT,
    Activation,
    Function,
    Items,
    Made,
    Member,
    Value,
)
from opora.layers.semantics import hierarchy, names
from opora.layers.semantics.definitions import Definition, LoadedFile
from opora.layers.semantics.values import External, Module, Slot
from opora.layers.syntax.expressions import Expr
from opora.layers.syntax.facts import Call
from opora.layers.syntax.language import Namespace
from opora.layers.syntax.languages.javascript.exports import EXPORTS

if TYPE_CHECKING:
    from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading

# A class-based view is its class, whatever function this method builds around it.
AS_VIEW = "as_view"
# Attributes that hold an application's settings.
SETTINGS = frozenset({"config", "conf", "settings"})
_METHOD_CONSTANT = re.compile(r"(?:net/http\.Method|http\.HTTPMethod\.)(\w+)")


def attribute(reading: Reading, value: Value, name: str) -> Value:
    if type(value) is Module:
        return reading.declared(None, names.offered(reading.project, value, name))
    if type(value) is External:
        return _library_attribute(reading, value, name)
    if type(value) is Function and name == "__name__":
        return value.definition.name
    if isinstance(value, str) and name == "value":  # of an enumeration's member
        return value
    if type(value) is Items and value.is_mapping:
        found = collections.item(reading, value, name, ABSENT)
        return Member(value, name) if found is ABSENT else found
    cls = value.maker if type(value) is Made else value
    if type(cls) is Definition and name != AS_VIEW:
        if declarations := hierarchy.member(reading.project, cls, name):
            return _own_member(reading, value, declarations[-1])
        if name == "__name__":
            return cls.name
    return None if value is None and name not in SETTINGS else Member(value, name)


def module_of(file: LoadedFile) -> Module:
    return Module(Namespace(file.path, (file.path,)), file.language)


def exported(reading: Reading, module: Module, name: str) -> Value:
    """A JavaScript module's export. `module.exports = x` is its default one."""
    value = attribute(reading, module, name)
    is_missing = value is None and name == EXPORTS.default
    return attribute(reading, module, EXPORTS.whole) if is_missing else value


def _library_attribute(reading: Reading, holder: External, name: str) -> Value:
    dotted = f"{holder.name}.{name}"
    if method := _METHOD_CONSTANT.fullmatch(dotted):
        return method[1].upper()
    is_setting = holder.name.endswith(".settings") and name.isupper()
    return setting(reading, name) if is_setting else External(dotted)


def _own_member(reading: Reading, value: Value, member: object) -> Value:
    if type(member) is Slot:
        return _field(reading, value, member)
    if type(member) is not Definition or member.is_class:
        return member if isinstance(member, Definition) else None
    method = Function(member, None, value)
    return calls.returned(reading, method, None) if "property" in member.scope.traits else method


def _field(reading: Reading, value: Value, slot: Slot) -> Value:
    """What a method assigns to it, or else what the object was made with, or else the class's."""
    cls, name, project = slot.owner, slot.name, reading.project
    if type(value) is Made:
        if value.literal and (found := _in_literal(reading, value.literal, slot)) is not ABSENT:
            return found
        made_by = value.call
        if assigned := hierarchy.field_bindings(project, cls, name):
            method = cls.file.definitions[assigned[0].scope]
            call = made_by if method.name in method.language.constructors else None
            found = reading.bound(Activation(method, call, None, value), assigned)
            if found is not None:
                return found
        if made_by and name in (given := _given_fields(cls, made_by.written)):
            return reading.evaluate(made_by.caller, given[name])
    declared = reading.bound(Activation(cls), names.visible_bindings(project, cls, name))
    is_library_object = type(declared) is Made and type(declared.maker) is External
    if is_library_object and (stored := reading.code.stores_of(cls, name)):
        scope, written = reading.pick((slot, "store"), stored)
        found = reading.evaluate(Activation(scope), written)
        return found if type(found) is Made else declared
    return declared


def _in_literal(reading: Reading, literal: Items, field: Slot) -> Value:
    if literal.is_mapping:
        return collections.item(reading, literal, field.name, ABSENT)
    return collections.nth(reading, literal, list(field.owner.scope.bindings).index(field.name))


def _given_fields(cls: Definition, call: Call) -> dict[str, Expr]:
    """By keyword, and by position for a data class or named tuple, which has no constructor."""
    bindings = cls.scope.bindings
    if not call.arguments or any(each in bindings for each in cls.language.constructors):
        return call.keywords
    fields = (each for each in bindings if bindings[each][0].annotation)
    return dict(zip(fields, call.arguments, strict=False)) | call.keywords


def setting(reading: Reading, name: str) -> Value:
    """The default that the repository gives a setting."""
    slots = reading.code.settings_named(name)
    return reading.declared(None, tuple(slots))


def named(reading: Reading, at: Activation, dotted: str) -> Value:
    """What `package.module`, `package.module.name` or `package.module:name` names."""
    module, _, rest = dotted.partition(":")
    parts = rest.split(".") if rest else []
    while module:
        if found := names.locate(reading.project, at.scope.file, module):
            value: Value = found
            for part in parts:
                value = attribute(reading, value, part)
            return value
        module, _, last = module.rpartition(".")
        parts.insert(0, last)
    return External(dotted)
