"""Declarations, assignments and the blocks that bound them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from opora.layers.syntax import braces, branching
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.doc_comments import doc_above
from opora.layers.syntax.expressions import (
    Attribute,
    Defined,
    Derived,
    Expr,
    Imported,
    Name,
    Pairs,
    Subscript,
    Text,
)
from opora.layers.syntax.facts import FUNCTION_KINDS, Binding
from opora.layers.syntax.languages.javascript import (
    exports,
    functions,
    naming,
    narrowing,
    patterns,
    prototypes,
)
from opora.layers.syntax.languages.javascript.functions import FUNCTION_VALUES
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPORTED = re.compile(r"(?:module\.)?exports\.([\w$]+)")
_NAMESAKE = rb"(?m)^[\w \t]*?\b(?:(class|interface|enum)|function|const|let|var|type) %s\b"
_PROPERTY = re.compile(r"(?!this\.)([\w$]+)\.([\w$]+)")


def function_declaration(walker: Walker, node: Node) -> None:
    if node.type != "function_signature" or not functions.is_overload(walker, node):
        scope = functions.named(walker, field_text(walker, node, "name"), node)
        walker.bind(scope.name, prototypes.function_or_class(walker, node, scope), scope.line)


def declaration(walker: Walker, node: Node) -> None:
    declarators = parts_of(node)
    for each in declarators:
        _declarator(walker, each, node if len(declarators) == 1 else each)


def _declarator(walker: Walker, node: Node, statement: Node) -> None:
    target, written = node.child_by_field_name("name"), node.child_by_field_name("value")
    annotation = walker.field(node, "type")
    if target and target.type == "identifier":
        value = _value_named(walker, written, walker.text(target), statement)
        assigned = [(target, value)]
        if type(value) is Defined or (type(value) is Pairs and Defined in map(type, value.values)):
            annotation = None  # the functions themselves say more than their declared type
    else:
        value = walker.visit(written)
        value = Derived("instance", annotation) if annotation else value
        assigned, annotation = list(patterns.unpacked(walker, target, value)), None
    for name, value in assigned:
        walker.bind(walker.text(name), value, line_of(name), annotation)
        exports.narrow_import(walker, value, line_of(name))
        if walker.scope.kind not in FUNCTION_KINDS and not isinstance(value, Defined | Imported):
            walker.list_variable(walker.text(name), statement, doc_above(walker, statement))


def _value_named(walker: Walker, node: Node | None, name: str, statement: Node) -> Expr:
    if node and node.type == "object" and not (_is_top(walker) or _is_returned(walker, name, node)):
        return walker.visit(node)  # a function's own objects are options and data, not symbols
    value = naming.named_value(walker, node, name, statement)
    if value == Imported(exports.OWN_MODULE) and node and node.type == "assignment_expression":
        # `var app = module.exports = {}`
        exports.offer(walker, exports.EXPORTS.whole, Name(name, line_of(node)), line_of(node))
        return Pairs([], [])
    return value


def _is_top(walker: Walker) -> bool:
    """In the module itself, or in the function that an older module is wrapped in."""
    return not walker.position or (walker.scope.parent == 0 and "anonymous" in walker.scope.traits)


def _is_returned(walker: Walker, name: str, value: Node) -> bool:
    """Whether the block that declares the variable ends by returning it, as a factory's does."""
    block = value.parent and value.parent.parent and value.parent.parent.parent
    returns = (each for each in parts_of(block) if each.type == "return_statement")
    return any(walker.text(each).rstrip(";") == f"return {name}" for each in returns)


def assignment(walker: Walker, node: Node) -> Expr:
    left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
    if left is None or right is None:
        return walker.visit_children(node)
    spelt = walker.text(left)
    if spelt == "module.exports":
        return exports.export_whole(walker, right, node)
    if found := _EXPORTED.fullmatch(spelt):
        return exports.export_property(walker, found[1], right, node)
    if found := prototypes.PROTOTYPE.fullmatch(spelt):
        if found[2]:
            return prototypes.add_member(walker, found[1], found[2], right, node)
        return prototypes.fill(walker, found[1], right)
    if (found := _PROPERTY.fullmatch(spelt)) and walker.versions.get(found[1]):
        return _property(walker, found[1], found[2], right, node)
    if left.type == "identifier" and right.type in FUNCTION_VALUES:
        value = naming.named_value(walker, right, spelt, node)
    else:
        value = walker.visit(right)
    for target, part in patterns.unpacked(walker, left, value):
        _assign(walker, target, part)
    return value


def _assign(walker: Walker, target: Node, value: Expr) -> None:
    if target.type in patterns.NAMES:
        narrowing.forget(walker, walker.text(target))
        braces.assign(walker, walker.text(target), value, line_of(target))
    elif isinstance(place := walker.unread(walker.visit(target)), Attribute | Subscript):
        walker.store(place, value)


def _property(walker: Walker, holder: str, key: str, right: Node, node: Node) -> Expr:
    """`api.load = function () {}` gives a variable of this scope one more member."""
    is_top = _is_top(walker)
    value = (
        naming.property_value(walker, right, holder, key, node) if is_top else walker.visit(right)
    )
    line = line_of(node)
    bindings = walker.scope.bindings[holder]
    latest = bindings[walker.versions[holder][-1]].value
    if cls := prototypes.class_named(walker, holder):
        cls.bindings.setdefault(key, []).append(Binding(value, None, walker.position, line))
    elif type(latest) is Pairs:
        latest.keys.append(Text(key))
        latest.values.append(value)
    elif is_top and type(value) is Defined:
        walker.bind_also(holder, Pairs([Text(key)], [value]), line)
    walker.store(Attribute(walker.read_name(holder, line), key, line), value)
    return value


def augmented_assignment(walker: Walker, node: Node) -> Expr:
    left, value = node.child_by_field_name("left"), walker.field(node, "right")
    if left and field_text(walker, node, "operator") in ("??=", "||="):
        _assign(walker, left, value)
        return value
    walker.visit(left)
    return None


def block(walker: Walker, node: Node) -> None:
    statements = parts_of(node)
    declarations = (each for each in statements if each.type == "lexical_declaration")
    names = [name for each in declarations for name in exports.declared_names(walker, each)]
    braces.block(walker, statements, names)


def for_in(walker: Walker, node: Node) -> None:
    left, subject = node.child_by_field_name("left"), walker.field(node, "right")
    element = Derived("element", subject) if field_text(walker, node, "operator") == "of" else None
    with braces.shadowing(walker, patterns.names_in(walker, left)), branching.repeated(walker):
        patterns.declare(walker, left, element)
        walker.field(node, "body")


def catch(walker: Walker, node: Node) -> None:
    caught = node.child_by_field_name("parameter")
    with braces.shadowing(walker, patterns.names_in(walker, caught)):
        patterns.declare(walker, caught, None)
        walker.field(node, "body")


def namespace(walker: Walker, node: Node) -> None:
    """Its members stand among the module's. Its name holds them, or its namesake does."""
    name, line = field_text(walker, node, "name"), line_of(node)
    is_ambient = bool(node.parent and node.parent.type == "ambient_declaration")
    before, members = dict(walker.versions), {}
    for statement in parts_of(node.child_by_field_name("body")):
        declared = statement.child_by_field_name("declaration")
        walker.visit(declared or statement)
        offered = declared or (statement if is_ambient else None)
        for each in exports.declared_names(walker, offered) if offered else ():
            if versions := walker.versions.get(each):
                members[each] = walker.scope.bindings[each][versions[-1]]
    walker.versions.update({each: before[each] for each in members if each in before})
    if not name.isidentifier():
        return
    namesake = re.search(_NAMESAKE % name.encode(), walker.source)
    if namesake and namesake[1]:
        # A class finds these as it does the methods that are written outside it.
        for each, binding in members.items():
            walker.bind(f"{name}.{each}", binding.value, binding.line, binding.annotation)
    elif namesake:
        values = [binding.value for binding in members.values()]
        walker.bind_also(name, Pairs([Text(each) for each in members], values), line)
    else:
        holder = braces.anonymous(walker, "type", node, None)
        holder.bindings = {each: [replace(binding)] for each, binding in members.items()}
        with walker.inside(holder, bind=False) as defined:
            pass
        walker.bind_also(name, defined, line)
