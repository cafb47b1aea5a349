"""Handlers for C#'s namespaces, types and attributes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces, namespaces
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Choice, Expr, Imported, Name
from opora.layers.syntax.type_syntax import generic, generic_head, type_form, type_name
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_WRAPPERS = ("nullable_type", "ref_type", "scoped_type", "pointer_type", "tuple_element")


def file(walker: Walker, node: Node) -> None:
    namespaces.enter(walker, "", 1)
    walker.visit_children(node)


def using(walker: Walker, node: Node) -> None:
    written, line = parts_of(node)[-1], line_of(node)
    target = walker.text(written).removeprefix("global::")
    alias = field_text(walker, node, "name") if child_of_type(node, "=") else ""
    if alias and not target.replace(".", "").isidentifier():  # `using Ids = List<int>;`
        walker.bind(alias, read(walker, written), line)
        return
    module, name = target.partition("<")[0], None
    if alias or child_of_type(node, "static"):
        module, _, name = module.rpartition(".")
    walker.bind_import(alias or "*", module, name, line)
    around = namespaces.present(walker).split(".") if name is None else []
    for count in range(1, len(around) + 1) if any(around) else ():
        # Within `namespace Shop`, `using Billing;` may mean Shop.Billing.
        namespaces.see(walker, ".".join((*around[:count], module)), line)
    if child_of_type(node, "global"):
        namespaces.offer(walker, alias or "*", Imported(module, name), line, namespaces.EVERY_FILE)


def namespace(walker: Walker, node: Node) -> None:
    outer = namespaces.present(walker)
    for part in field_text(walker, node, "name").split("."):
        namespaces.enter(walker, f"{namespaces.present(walker)}.{part}".lstrip("."), line_of(node))
    if body := node.child_by_field_name("body"):
        walker.visit(body)
        namespaces.enter(walker, outer, line_of(node), sees=False)
    else:
        for declaration in parts_of(node)[1:]:
            walker.visit(declaration)


def read(walker: Walker, node: Node | None, depth: int = 0) -> Expr:
    """A type, which is recorded as used. `var` gives None."""
    if node is None or depth > 20:
        return None
    kind, line = node.type, line_of(node)
    if kind == "identifier":
        return type_name(walker, walker.text(node), line)
    if kind == "predefined_type":
        return Name(walker.text(node), line, is_type=True)
    if kind in _WRAPPERS or kind == "primary_constructor_base_type":
        return read(walker, node.child_by_field_name("type"), depth + 1)
    if kind == "array_type":
        return type_form("list", read(walker, node.child_by_field_name("type"), depth + 1))
    if kind == "tuple_type":
        return type_form("tuple", *(read(walker, each, depth + 1) for each in parts_of(node)))
    if kind == "alias_qualified_name":
        return read(walker, node.child_by_field_name("name"), depth + 1)
    if kind not in ("generic_name", "qualified_name"):
        return None
    last = node.child_by_field_name("name") or node
    if holder := read(walker, node.child_by_field_name("qualifier"), depth + 1):
        head: Expr = walker.read_attribute(walker.unread(holder), plain_name(walker, last), line)
    else:
        head = type_name(walker, plain_name(walker, last), line)
    return generic(head, arguments_of(walker, last, depth), line)


def declared(walker: Walker, node: Node) -> Expr:
    """The type of a declaration, a cast or a pattern."""
    return read(walker, node.child_by_field_name("type"))


def base(walker: Walker, node: Node) -> Expr:
    """A type that is inherited or constructed. It has a row for that, so it is no reference."""
    start = len(walker.scope.reads)
    type_ = read(walker, node)
    walker.unread_since(start, generic_head(type_))
    return type_


def plain_name(walker: Walker, name: Node) -> str:
    """`Get` for `Get<Order>`."""
    return walker.text(name.named_child(0) if name.type == "generic_name" else name)


def arguments_of(walker: Walker, name: Node | None, depth: int = 0) -> list[Expr]:
    listed = child_of_type(name, "type_argument_list")
    return [read(walker, each, depth + 1) for each in parts_of(listed)]


def type_parameters(walker: Walker, node: Node) -> dict[str, Expr]:
    """A definition's type parameters, each with what its `where` clause asks of it."""
    listed = parts_of(child_of_type(node, "type_parameter_list"))
    bounds: dict[str, Expr] = {field_text(walker, each, "name"): None for each in listed}
    for clause in parts_of(node) if bounds else ():
        if clause.type == "type_parameter_constraints_clause":
            name, *constraints = parts_of(clause)
            asked: list[Expr] = list(filter(None, (declared(walker, each) for each in constraints)))
            if asked and walker.text(name) in bounds:
                bounds[walker.text(name)] = Choice(asked)
    return bounds


def attributes(walker: Walker, declaration: Node) -> list[Expr]:
    """`[HttpGet("{id}")]` is read as a call, and `[Fact]` as a name."""
    lists = (each for each in parts_of(declaration) if each.type == "attribute_list")
    written = (each for listed in lists for each in parts_of(listed) if each.type == "attribute")
    return [_attribute(walker, each) for each in written]


def note_attributes(walker: Walker, declaration: Node) -> None:
    """Record a field's or a parameter's attributes as uses by the scope around."""
    walker.scope.reads += [each for each in attributes(walker, declaration) if type(each) is Name]


def _attribute(walker: Walker, node: Node) -> Expr:
    type_ = base(walker, node.child_by_field_name("name") or node)
    callee = generic_head(type_)
    listed = child_of_type(node, "attribute_argument_list")
    if listed is None:
        return callee
    arguments, keywords = [], {}
    for each in parts_of(listed):
        if name := field_text(walker, each, "name"):
            keywords[name] = walker.visit(parts_of(each)[-1])
        else:
            arguments.append(braces.inner(walker, each))
    return walker.call(callee, arguments, keywords, line_of(node))
