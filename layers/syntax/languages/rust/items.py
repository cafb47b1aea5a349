"""Modules, types, functions and `use`."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from opora.layers.syntax import braces, outlining
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import Expr, Imported, Name, last_name
from opora.layers.syntax.facts import CLASS_KINDS, Parameter, Scope, Trait
from opora.layers.syntax.walker import Walker, line_of, parts_of

_TEST = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case)\b")
_RESULT = re.compile(r"^(?:\w+::)*Result<")
_KINDS = {
    "struct_item": "struct",
    "union_item": "struct",
    "enum_item": "enum",
    "trait_item": "trait",
}


def use(walker: Walker, node: Node) -> None:
    for path, alias in _used(walker, node.child_by_field_name("argument"), []):
        if path[0] == "super" and node.start_point[1] and walker.position == 0:
            path[0] = "self"  # within an inline module, which is read as a part of its file
        if len(path) == 1:
            walker.bind_import(alias, path[0], None, line_of(node))
        elif alias == "*":
            if path[:-1] != ["self"]:
                walker.bind_import(alias, ".".join(path[:-1]), None, line_of(node))
        elif path[:-1] != ["self"] or alias not in walker.scope.bindings:
            walker.bind_import(alias, ".".join(path[:-1]), path[-1], line_of(node))


def _used(walker: Walker, node: Node | None, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    if node is None:
        return
    if node.type in ("use_list", "scoped_use_list"):
        inner = [*prefix, *filter(None, field_text(walker, node, "path").split("::"))]
        for each in parts_of(node.child_by_field_name("list") or node):
            yield from _used(walker, each, inner)
        return
    alias = field_text(walker, node, "alias")
    written = field_text(walker, node, "path") if alias else walker.text(node)
    path = prefix if written == "self" else [*prefix, *filter(None, written.split("::"))]
    if path:
        yield list(path), alias or path[-1]


def module(walker: Walker, node: Node) -> None:
    name = field_text(walker, node, "name")
    if body := node.child_by_field_name("body"):
        walker.bind(name, Imported("self"), line_of(node))
        walker.visit(body)
    else:
        walker.bind_import(name, f"self.{name}", None, line_of(node))


def _definition(walker: Walker, kind: str, node: Node) -> tuple[Scope, str]:
    """With its attributes, which stand between it and its comment."""
    name, body = field_text(walker, node, "name"), node.child_by_field_name("body")
    scope = braces.definition(walker, kind, name, node, body)
    attributes = ""
    before = node.prev_sibling
    while before and (before.is_extra or before.type == "attribute_item"):
        if not before.is_extra:
            node, attributes = before, attributes + walker.text(before)
        before = before.prev_sibling
    scope.start_line, scope.doc = line_of(node), scope.doc or doc_above(walker, node)
    return scope, attributes


def type_(walker: Walker, node: Node) -> None:
    scope, _ = _definition(walker, _KINDS.get(node.type, "type"), node)
    scope.bases = outlining.bases_in(walker, parts_of(node.child_by_field_name("bounds")))
    with walker.inside(scope):
        walker.field(node, "body")
    if node.type == "type_item":
        scope.bases = list(filter(None, [type_of(walker, node.child_by_field_name("type"))]))


def field(walker: Walker, node: Node) -> None:
    """Under a name of its own, since a method is often named as the field that it gives."""
    declared = type_of(walker, node.child_by_field_name("type"))
    walker.bind(f".{field_text(walker, node, 'name')}", None, line_of(node), declared)


def constant(walker: Walker, node: Node) -> None:
    declared, value = type_of(walker, node.child_by_field_name("type")), walker.field(node, "value")
    outlining.variable(walker, field_text(walker, node, "name"), node, declared, value)


def macro(walker: Walker, node: Node) -> None:
    scope, _ = _definition(walker, "function", node)
    scope.name += "!"
    scope.signature = f"macro_rules! {scope.name[:-1]}"
    outlining.function(walker, scope, [], [Parameter("tokens", kind="rest")])


def implementation(walker: Walker, node: Node) -> None:
    owner = last_name(type_of(walker, node.child_by_field_name("type")))
    traits = outlining.bases_in(walker, node.children_by_field_name("trait"))
    for scope in walker.scopes:
        if scope.name == owner and scope.kind in CLASS_KINDS and scope.parent == walker.position:
            scope.bases += traits
    for each in parts_of(node.child_by_field_name("body")):
        if each.type == "function_item":
            function(walker, each, owner or "impl")


def function(walker: Walker, node: Node, owner: str | None = None) -> None:
    scope, attributes = _definition(walker, "function", node)
    scope.owner = owner
    # `?` and `unwrap` are all that code does with a Result, so it stands for what it holds.
    result = _RESULT.sub("", field_text(walker, node, "return_type"))
    scope.annotation = _own(walker, outlining.type_named(result, scope.line), owner)
    parameters, receiver = [], None
    for each in parts_of(node.child_by_field_name("parameters")):
        name = field_text(walker, each, "pattern").removeprefix("mut ")
        if each.type == "self_parameter" or name == "self":
            receiver = "self"
        elif name:
            declared = type_of(walker, each.child_by_field_name("type"))
            parameters.append(Parameter(name, _own(walker, declared, owner)))
    traits: list[Trait] = ["test"] if _TEST.search(attributes) else []
    body = [node.child_by_field_name("body")]
    outlining.function(walker, scope, body, parameters, receiver, traits)


def type_of(walker: Walker, node: Node | None) -> Expr:
    return _own(walker, outlining.type_of(walker, node))


def own_type(walker: Walker) -> str:
    """What `Self` means here."""
    scope = walker.scope
    while scope.parent is not None and not scope.owner and scope.kind not in CLASS_KINDS:
        scope = walker.scopes[scope.parent]
    return scope.owner or scope.name or "Self"


def _own(walker: Walker, written: Expr, owner: str | None = None) -> Expr:
    if type(written) is Name and written.id == "Self":
        return Name(owner or own_type(walker), written.line)
    return written
