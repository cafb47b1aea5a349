"""Handlers for Python's modules, classes and functions."""

from __future__ import annotations

from inspect import cleandoc
from typing import TYPE_CHECKING

from opora.layers.syntax.expressions import Attribute, Expr, Result, Text, last_name
from opora.layers.syntax.facts import Parameter, Scope, Trait
from opora.layers.syntax.languages.python.values import call_arguments
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_DECORATOR_TRAITS: dict[str, Trait] = {
    "staticmethod": "static",
    "classmethod": "classmethod",
    "abstractclassmethod": "classmethod",
    "contextmanager": "context",
    "asynccontextmanager": "context",
    "reify": "property",
}
_IMPLICIT_CLASSMETHODS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
# `@fixture(name="x")` also binds its function under this and x, which no code can spell.
RENAMED_FIXTURE = "fixture "
_ACCESSORS = frozenset({"setter", "deleter"})


def module(walker: Walker, node: Node) -> None:
    walker.scope.doc = _docstring(walker, node)
    walker.visit_children(node)


def decorated_definition(walker: Walker, node: Node) -> None:
    decorators = [
        walker.unread(walker.visit(part.named_child(0)))
        for part in parts_of(node)
        if part.type == "decorator"
    ]
    if inner := node.child_by_field_name("definition"):
        _define(walker, inner, decorators).start_line = line_of(node)


def definition(walker: Walker, node: Node) -> None:
    _define(walker, node, [])


def _define(walker: Walker, node: Node, decorators: list[Expr]) -> Scope:
    body = node.child_by_field_name("body")
    colon = next((child for child in reversed(node.children) if child.type == ":"), body)
    name = walker.text(node.child_by_field_name("name"))
    scope = walker.new_scope("class", name, node, colon)
    scope.decorators = decorators
    scope.doc = _docstring(walker, body)
    if variables := node.child_by_field_name("type_parameters"):
        names = (walker.text(each).partition(":")[0] for each in parts_of(variables))
        scope.type_parameters = tuple(name.strip("* ") for name in names)
    if node.type == "class_definition":
        _class_header(walker, node, scope)
    else:
        _function_header(walker, node, scope)
    # `@x.setter` adds to the property x, whose name goes on meaning the getter.
    is_accessor = any(type(each) is Attribute and each.name in _ACCESSORS for each in decorators)
    with walker.inside(scope, bind=not is_accessor) as defined:
        walker.visit(body)
    for call in [walker.scope.calls[each.call] for each in decorators if type(each) is Result]:
        if last_name(call.callee) == "fixture" and type(alias := call.keywords.get("name")) is Text:
            walker.bind(RENAMED_FIXTURE + alias.value, defined, scope.line)
    return scope


def _class_header(walker: Walker, node: Node, scope: Scope) -> None:
    start = len(walker.scope.reads)
    bases, _ = call_arguments(walker, node.child_by_field_name("superclasses"))
    for base in bases:
        walker.unread_since(start, base)  # it has its `inherits` row, and is no reference as well
        call = walker.scope.calls[base.call] if type(base) is Result else None
        hides_bases = call and last_name(call.callee) == "with_metaclass"
        scope.bases += call.arguments[1:] if call and hides_bases else [base]


def _function_header(walker: Walker, node: Node, scope: Scope) -> None:
    scope.kind = "method" if walker.scope.kind == "class" else "function"
    scope.traits = _traits(walker, scope)
    scope.parameters = _parameters(walker, node.child_by_field_name("parameters"))
    scope.annotation = walker.field(node, "return_type")
    has_receiver = scope.kind == "method" and "static" not in scope.traits
    if has_receiver and scope.parameters and scope.parameters[0].kind == "plain":
        scope.parameters[0].kind = "receiver"


def _traits(walker: Walker, scope: Scope) -> tuple[Trait, ...]:
    names = scope.decorator_names(walker.scope)
    traits = [_DECORATOR_TRAITS[name] for name in names if name in _DECORATOR_TRAITS]
    # Projects write their own: cached_property, lazyproperty, memoized_property.
    if any(name.lower().endswith("property") for name in names):
        traits.append("property")
    if scope.name in _IMPLICIT_CLASSMETHODS:
        traits.append("classmethod")
    if scope.name.startswith("test") and "fixture" not in names and _is_collected(walker):
        traits.append("test")
    return tuple(traits)


def _is_collected(walker: Walker) -> bool:
    """Test runners look in modules and classes, never inside a function."""
    scope = walker.scope
    while scope.kind == "class":
        scope = walker.scopes[scope.parent or 0]
    return scope.kind == "module"


def _parameters(walker: Walker, node: Node | None) -> list[Parameter]:
    parameters = []
    keyword_only = False
    for part in parts_of(node):
        if part.type == "identifier":
            parameter = Parameter(walker.text(part))
        else:
            name = walker.text(part.child(0) if part.type.endswith("parameter") else part)
            parameter = Parameter(name, walker.field(part, "type"), walker.field(part, "value"))
        if parameter.name.startswith("*"):
            parameter.kind = "options" if parameter.name.startswith("**") else "rest"
            parameter.name = parameter.name.lstrip("* ")
            keyword_only = True
        elif keyword_only:
            parameter.kind = "keyword"
        if parameter.name not in ("", "/"):
            parameters.append(parameter)
    return parameters


def _docstring(walker: Walker, body: Node | None) -> str | None:
    first = body.named_child(0) if body and body.named_child_count else None
    while first and first.is_extra:
        first = first.next_named_sibling
    return _bare_string(walker, first)


def _bare_string(walker: Walker, statement: Node | None) -> str | None:
    string = statement.child(0) if statement and statement.type == "expression_statement" else None
    if not string or string.type != "string":
        return None
    text = "".join(map(walker.text, string.named_children[1:-1]))
    return (cleandoc(text) if "\n" in text else text).strip() or None


def variable_doc(walker: Walker, assignment: Node) -> str | None:
    """The comment lines just above a variable, or else the string just below it."""
    source = walker.source
    lines: list[bytes] = []
    end = assignment.start_byte - assignment.start_point[1] - 1
    while end > 0:
        start = source.rfind(b"\n", 0, end) + 1
        if not (line := source[start:end].strip()).startswith(b"#"):
            break
        lines.append(line.lstrip(b"#:").strip())
        end = start - 1
    # Finding a sibling means searching down from the root, so first see if a string follows.
    following = source[assignment.end_byte : assignment.end_byte + 40].lstrip()
    if following.startswith((b'"""', b"'''")) and assignment.parent:
        return _bare_string(walker, assignment.parent.next_named_sibling)
    return b"\n".join(reversed(lines)).decode().strip() or None
