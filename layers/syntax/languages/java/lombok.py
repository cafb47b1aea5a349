"""The methods that Lombok's annotations have the compiler write."""

from typing import NamedTuple

from opora.layers.syntax import braces
from opora.layers.syntax.expressions import (
    Attribute,
    Constant,
    Defined,
    Expr,
    Result,
    last_name,
    simple_name,
)
from opora.layers.syntax.facts import Scope
from opora.layers.syntax.type_syntax import generic_head, type_form
from opora.layers.syntax.walker import Walker

Options = dict[str, dict[str, Expr]]  # each annotation's keywords, by its name
_ITSELF = type_form("self")


class Field(NamedTuple):
    name: str
    type_: Expr
    line: int


def bind_accessors(walker: Walker, field: Field, annotations: list[Expr], is_static: bool) -> None:
    """Its getter, setter and wither, as its own annotations and those of its class ask."""
    own = _options(walker.scope, annotations)
    own.pop("Value", None)  # on a field, that is Spring's
    asked = own if is_static else _class_options(walker) | own
    style = asked.get("Accessors", {})
    is_fluent = style.get("fluent") == Constant("true")
    is_chained = is_fluent or style.get("chain") == Constant("true")
    stem = field.name[:1].upper() + field.name[1:]
    getter = f"get{stem}"
    if last_name(field.type_) == "boolean":
        stem = stem[2:] if stem.startswith("Is") and stem[2:3].isupper() else stem
        getter = f"is{stem}"
    served = Attribute(Defined(walker.position), field.name, field.line)
    if asked.keys() & {"Getter", "Data", "Value"}:
        braces.bind_accessor(walker, field.name if is_fluent else getter, served, field.type_)
    if asked.keys() & {"Setter", "Data"} and not is_fluent:
        braces.bind_accessor(walker, f"set{stem}", served, _ITSELF if is_chained else None)
    if "With" in asked:
        braces.bind_accessor(walker, f"with{stem}", served, _ITSELF)


def bind_builder(walker: Walker) -> None:
    """At the end of a class: its builder, which has a method for each field."""
    cls, owner, asked = walker.scope, Defined(walker.position), _class_options(walker)
    makers = [each for each in walker.scopes[walker.position :] if each.parent == owner.scope]
    on_constructor = any("Builder" in _options(cls, each.decorators) for each in makers)
    name = f"{cls.name}Builder"
    if name in cls.bindings or not (on_constructor or asked.keys() & {"Builder", "SuperBuilder"}):
        return
    builder = Scope("class", name, owner.scope, cls.line, cls.line, cls.line, traits=("anonymous",))
    if "SuperBuilder" in asked:
        builder.bases = [
            Attribute(generic_head(e), f"{last_name(e)}Builder", cls.line) for e in cls.bases[:1]
        ]
    fields = {each.name: each.line for each in cls.variables}
    fields |= {each.name: each.line for each in makers if cls.kind == "record"}
    with walker.inside(builder) as defined:
        for field, line in fields.items():
            braces.bind_accessor(walker, field, Attribute(owner, field, line), _ITSELF)
        walker.bind("build", None, cls.line, type_form("callable", owner))
    for maker in ("builder", "toBuilder"):
        braces.bind_member(walker, maker, None, cls.line, type_form("callable", defined))


def _class_options(walker: Walker) -> Options:
    return _options(walker.scopes[walker.scope.parent or 0], walker.scope.decorators)


def _options(written_in: Scope, annotations: list[Expr]) -> Options:
    found: Options = {}
    for each in annotations:
        call = written_in.calls[each.call] if type(each) is Result else None
        found[simple_name(call.callee if call else each)] = call.keywords if call else {}
    return found
