"""Lists, dictionaries and strings: making them, and taking values out again."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics import calling, members
from opora.layers.semantics.annotations import held_by
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import (
    Container,
    External,
    Instance,
    String,
    Value,
    Values,
    list_of,
    union,
)
from opora.layers.syntax.expressions import (
    Collection,
    Constant,
    Derived,
    Expr,
    Operation,
    Pairs,
    Subscript,
    Text,
)

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# The first items of a long literal show its type well enough.
MAX_ITEMS = 12
MAX_MEMBERS = 200
MAX_STRING_CHARS = 2_000


def collection(frame: Frame, literal: Collection) -> Values:
    parts = tuple(map(frame.evaluate, literal.items[:MAX_ITEMS]))
    keeps_places = len(literal.items) <= MAX_ITEMS and Derived not in map(type, literal.items)
    if literal.kind == "tuple" and keeps_places:
        return (Container("tuple", parts),)
    return list_of(union(parts))


def dictionary(frame: Frame, literal: Pairs) -> Values:
    keys = union(map(frame.evaluate, literal.keys[:1]))
    values = union(map(frame.evaluate, literal.values[:MAX_ITEMS]))
    if not frame.scope.language.keys_are_members:
        return (Container("dict", (keys, values)),)
    # `{ ...defaults }` also has the members of an object of a class that is spread into it.
    spread = (each.of for each in literal.values if type(each) is Derived and each.how == "spread")
    copied = union(map(frame.evaluate, spread))
    typed = (each for each in copied if type(each) is Instance and type(each.of) is Definition)
    return (Container("dict", (keys, values), _members(frame, literal)), *typed)


def _members(frame: Frame, literal: Pairs) -> tuple[tuple[str, Values], ...]:
    found: dict[str, Values] = {}
    for key, value in zip(literal.keys[:MAX_MEMBERS], literal.values, strict=False):
        if type(key) is Text:
            found[key.value] = frame.evaluate(value)
        elif type(value) is Derived and value.how == "spread":
            for each in frame.evaluate(value.of):
                found.update(each.members if type(each) is Container else ())
    return tuple(found.items())


def elements(project: Project, values: Values) -> Values:
    """What iterating gives."""
    return union([_elements(project, each) for each in values])


def _elements(project: Project, value: Value) -> Values:
    if type(value) is Container and value.kind == "dict" and value.name:
        return (Container("tuple", value.parts),)  # outside Python, its entries and not its keys
    if type(value) is Container:
        return union(value.parts) if value.kind == "tuple" else value.parts[0]
    if type(value) is not Instance:
        return ()
    iterators = (
        members.by_protocol(project, value, "element") or held_by(project, value) or (value,)
    )
    return union(
        _elements(project, each)
        if type(each) is Container
        else members.by_protocol(project, each, "next")
        for each in iterators
    )


def contents(value: Container) -> Values:
    """What indexing gives."""
    return value.parts[1] if value.kind == "dict" else union(value.parts)


def item(frame: Frame, subscript: Subscript) -> Values:
    return union([_item(frame, each, subscript) for each in frame.evaluate(subscript.of)])


def _item(frame: Frame, value: Value, subscript: Subscript) -> Values:
    if type(value) is Container:
        index = subscript.index.text if type(subscript.index) is Constant else ""
        if value.kind == "tuple" and index.removeprefix("-").isdecimal() and len(index) < 4:
            return (
                value.parts[int(index)]
                if -len(value.parts) <= int(index) < len(value.parts)
                else ()
            )
        return contents(value)
    if type(value) is not Instance:
        # A class or a generic function is itself with type arguments too.
        if type(value) is Definition:
            frame.project.memo.depend_on(value.key)
            return (value,) if value.is_class or value.scope.type_parameters else ()
        is_generic = type(value) is External and frame.scope.language.overloads
        return (value,) if is_generic or type(value) is String else ()

    def key(_name: str) -> Values:
        return frame.evaluate(subscript.index)

    methods = members.protocol_methods(frame.project, value, "item")
    found = union(calling.returned(frame.project, each, value, key) for each in methods)
    return found or union(_item(frame, each, subscript) for each in held_by(frame.project, value))


def derive(frame: Frame, how: str, values: Values) -> Values:
    if how == "function":
        return (Container("callable", (values,)),)
    if how == "first":
        return union(
            each.parts[0] if type(each) is Container and each.kind == "tuple" else (each,)
            for each in values
        )
    if how == "entered":
        return union(entered(frame.project, each) for each in values)
    if how == "spread":
        return union(contents(each) for each in values if type(each) is Container)
    return elements(frame.project, values)


def entered(project: Project, value: Value) -> Values:
    if type(value) is Container and value.kind == "context":
        return value.parts[0]
    if members.protocol_methods(project, value, "entered"):
        return members.by_protocol(project, value, "entered")
    return (value,)  # as nearly every library's context manager does


def operation(frame: Frame, applied: Operation) -> Values:
    first = frame.evaluate(applied.operands[0])
    if applied.operator == "slice":
        return union(
            list_of(union(each.parts))
            if type(each) is Container and each.kind == "tuple"
            else _sliced(each)
            for each in first
        )
    if applied.operator == "add":
        return tuple(each for each in first if type(each) is Container)
    if frame.scope.language.overloads and any(type(each) is Text for each in applied.operands):
        return joined(frame, applied.operands)
    if first and type(first[0]) is Instance:
        return union(_overloaded(frame, each, applied.operator) for each in first)
    if applied.operator == "%":
        return tuple(String(each.text, complete=False) for each in first if type(each) is String)
    if applied.operator not in ("+", "|", "*"):
        return ()
    others = union(map(frame.evaluate, applied.operands[1:MAX_ITEMS]))
    if applied.operator == "+" and String in map(type, first + others):
        return joined(frame, applied.operands)
    held = tuple(each for each in first + others if type(each) is Container)
    return union(
        _sliced(each) if each.kind != "tuple" else list_of(union(each.parts)) for each in held
    )


def _sliced(value: Value) -> Values:
    return (String("{}", complete=False) if type(value) is String else value,)


def _overloaded(frame: Frame, value: Value, operator: str) -> Values:
    if type(value) is Instance and type(value.of) is External:
        return (value,)  # a path joined to a name is a path
    if type(value) is Instance and type(value.of) is Definition and value.of.scope.kind == "enum":
        return (value,)
    return members.by_protocol(frame.project, value, operator)


def joined(frame: Frame, parts: list[Expr]) -> Values:
    texts, complete = [], True
    for values in map(frame.evaluate, parts):
        known = values[0] if len(values) == 1 and type(values[0]) is String else String("{}", False)
        texts.append(known.text)
        complete = complete and known.complete
    text = "".join(texts)
    return (String(text[:MAX_STRING_CHARS], complete and len(text) <= MAX_STRING_CHARS),)
