"""What the standard library's functions do with the values passed to them.

A language names one of these rules for each function that passes project values on.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from opora.layers.semantics import calling, containers, members
from opora.layers.semantics.annotations import generic_bases, instances
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.values import (
    Container,
    External,
    Instance,
    Site,
    String,
    Super,
    Value,
    Values,
    list_of,
    simple_type,
    union,
)
from opora.layers.syntax.expressions import Attribute, Expr
from opora.layers.syntax.facts import Call
from opora.layers.syntax.language import Language

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame


_NO_CALL = Call(None, [], {}, 0)
# Of pydantic's models, and so of SQLModel's.
_MAKES_ITS_CLASS = (
    ".model_validate",
    ".model_validate_json",
    ".model_construct",
    ".parse_obj",
    ".from_orm",
)


class _Use(NamedTuple):
    frame: Frame
    call: Call
    receiver: Value | None

    def written(self, position: int) -> Expr:
        return self.call.arguments[position] if position < len(self.call.arguments) else None

    def argument(self, position: int) -> Values:
        return self.frame.evaluate(self.written(position))

    def elements(self, position: int) -> Values:
        return containers.elements(self.frame.project, self.argument(position))

    def made_by(self, position: int, passed: Values = ()) -> Values:
        project = self.frame.project
        return union(calling.applied(project, each, passed) for each in self.argument(position))

    def held(self, part: int = -1) -> Values:
        parts = self.receiver.parts if type(self.receiver) is Container else ()
        return parts[part] if parts else ()

    def stated(self) -> Values:
        """The type that is asked for, as `Get<Order>()` or as `get(id, Order.class)`."""
        if self.call.type_arguments:
            return calling.stated_types(self.frame, self.call)[0]
        given = (each for place in range(len(self.call.arguments)) for each in self.argument(place))
        classes = (e for e in given if type(e) is Instance and simple_type(e) == "Class")
        return union(each.type_arguments[0] for each in classes if each.type_arguments)

    def entity(self) -> Values:
        """What a repository holds: `Order` for one that extends `JpaRepository<Order, Long>`."""
        receiver = self.receiver
        if type(receiver) is not Instance:
            return ()
        for view in (receiver, *generic_bases(self.frame.project, receiver)):
            if type(view) is Instance and type(view.of) is External and view.type_arguments:
                # MyBatis-Plus puts the mapper first, in `ServiceImpl<OrderMapper, Order>`.
                return view.type_arguments[-1 if view.of.name.endswith("Impl") else 0]
        return ()


def result(frame: Frame, function: External, receiver: Value | None, site: Site) -> Values:
    language = frame.scope.language
    if rule := rule_for(language, function.name):
        values = RULES[rule](_Use(frame, site.call, receiver))
        if values or not language.library_types:
            return values
    if type(receiver) is Definition:
        # A class method inherited from a library may give an instance, or anything else.
        return (Instance(receiver),) if function.name.endswith(_MAKES_ITS_CLASS) else ()
    return (Instance(function, site=site),)


def rule_for(language: Language, name: str) -> str | None:
    """Where imports need not say what they give, `Type.member` or `*.member` will do."""
    rules = language.results
    if name in rules or not language.library_types:
        return rules.get(name)
    last_two = name.split(".")[-2:]
    return rules.get(".".join(last_two)) or rules.get(f"*.{last_two[-1]}")


def read(frame: Frame, receivers: Values, attribute: Attribute) -> Values:
    """A property of a library's container, such as `options.Value`."""
    types = frame.scope.language.library_types
    return union(
        RULES[rule](_Use(frame, _NO_CALL, each))
        for each in receivers
        if types
        and type(each) is Container
        and (rule := types.properties.get(f"{each.kind}.{attribute.name}"))
    )


def invoked(frame: Frame, function: Instance) -> Values:
    """What calling a `Func<A, R>` gives."""
    types = frame.scope.language.library_types
    has_result = types and types.functions.get(simple_type(function)) == -1
    return function.type_arguments[-1] if has_result and function.type_arguments else ()


def _pairs(*sides: Values) -> Values:
    return list_of((Container("tuple", sides),))


def _dictionary(use: _Use) -> Values:
    given = [each for each in use.argument(0) if type(each) is Container and each.kind == "dict"]
    pairs = [each for each in use.elements(0) if type(each) is Container and len(each.parts) == 2]
    keys, values = ([each.parts[side] for each in given or pairs] for side in (0, 1))
    values += map(use.frame.evaluate, use.call.keywords.values())
    return (Container("dict", (union(keys), union(values))),)


def _named_attribute(use: _Use) -> Values:
    names = [each.text for each in use.argument(1) if type(each) is String and each.complete]
    holders = use.argument(0) if names else ()
    project = use.frame.project
    found = [members.attribute(project, each, name) for each in holders for name in names]
    return union([*found, use.argument(2)]) if any(found) else ()


def _super(use: _Use) -> Values:
    after = [each for each in use.argument(0) if type(each) is Definition and each.is_class]
    if after and (receivers := use.argument(1)):
        return (Super(after[0], receivers[0]),)
    return use.frame.super_value()


def _new(use: _Use) -> Values:
    classes = [each for each in use.argument(0) if type(each) is Definition and each.is_class]
    return tuple(map(Instance, classes))


RULES: dict[str, Callable[[_Use], Values]] = {
    "same": lambda use: use.argument(0),
    "elements": lambda use: list_of(use.elements(0)),
    "chained": lambda use: list_of(union(map(use.elements, range(len(use.call.arguments))))),
    "filtered": lambda use: list_of(use.elements(1)),
    "mapped": lambda use: list_of(use.made_by(0, use.elements(1))),
    "one_element": lambda use: use.elements(0),
    "dictionary": _dictionary,
    "default_dictionary": lambda use: (Container("dict", ((), use.made_by(0))),),
    "numbered": lambda use: _pairs((), use.elements(0)),
    "zipped": lambda use: _pairs(*map(use.elements, range(len(use.call.arguments)))),
    "cast": lambda use: (
        instances(use.frame.project, use.frame.scope, use.written(0)) or use.argument(1)
    ),
    "class_of": lambda use: tuple(each.of for each in use.argument(0) if type(each) is Instance),
    "named_attribute": _named_attribute,
    "super": _super,
    "new": _new,
    "property": lambda use: (Container("property", (use.argument(0),)),),
    "entered": lambda use: containers.derive(use.frame, "entered", use.argument(0)),
    # Methods of containers.
    "receiver": lambda use: (use.receiver,) if use.receiver else (),
    "held": lambda use: union([use.held(), use.argument(1)]),
    "transformed": lambda use: list_of(use.made_by(0, use.held())),
    "one_held": lambda use: use.held(),
    "first_held": lambda use: use.held(0),
    "flattened": lambda use: list_of(
        containers.elements(use.frame.project, use.made_by(0, use.held()))
    ),
    "listed": lambda use: list_of(union(map(use.argument, range(len(use.call.arguments))))),
    "applied": lambda use: use.made_by(0),
    "keys": lambda use: list_of(use.held(0)),
    "values": lambda use: list_of(use.held()),
    "items": lambda use: _pairs(use.held(0), use.held()),
    # Methods of a library's generic holders, such as a queue or a context variable.
    "last_type_argument": lambda use: (
        union(use.receiver.type_arguments[-1:]) if type(use.receiver) is Instance else ()
    ),
    "of_type_argument": _Use.stated,
    "list_of_type_argument": lambda use: list_of(use.stated()),
    "entity": _Use.entity,
    "entities": lambda use: list_of(use.entity()),
    "type_argument": lambda use: (
        union(use.receiver.type_arguments) if type(use.receiver) is Instance else ()
    ),
}
