"""Handlers for C#'s expressions and statements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax import braces, branching
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Collection,
    Constant,
    Defined,
    Derived,
    Expr,
    Name,
    Operation,
    Subscript,
    Template,
    Text,
)
from opora.layers.syntax.facts import Parameter
from opora.layers.syntax.languages.csharp import definitions, types
from opora.layers.syntax.type_syntax import (
    construct,
    construct_as,
    generic,
    type_arguments_of,
    value_of_type,
)
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

# What stands before `?.`, for the `.member` that the grammar puts at the bottom of what follows.
_NOT_NULL = "?"
# These give an item of the collection that they are called on through an `out` parameter.
_TAKING_OUT = ("TryGetValue", "TryRemove", "TryDequeue", "TryPop", "TryPeek", "TryTake", "TryRead")

# Names and members.


def generic_name(walker: Walker, node: Node) -> Expr:
    """A method with its type arguments."""
    name = walker.read_name(types.plain_name(walker, node), line_of(node))
    return generic(name, types.arguments_of(walker, node), line_of(node))


def member(walker: Walker, node: Node) -> Expr:
    name = node.child_by_field_name("name") or node
    read = walker.read_attribute(
        _holder(walker, node), types.plain_name(walker, name), line_of(name)
    )
    return generic(read, types.arguments_of(walker, name), read.line)


def item(walker: Walker, node: Node) -> Expr:
    holder = _holder(walker, node)
    index = braces.inner(walker, node.child_by_field_name("subscript") or node)
    return walker.read_item(holder, index, line_of(node))


def _holder(walker: Walker, node: Node) -> Expr:
    if written := node.child_by_field_name("expression"):
        is_type = written.type == "generic_name"  # `Cache<Order>.Clear()`
        return (
            Derived("instance", types.read(walker, written)) if is_type else walker.visit(written)
        )
    waiting = walker.scope.bindings.get(_NOT_NULL)
    return waiting[-1].value if waiting else None


def if_not_null(walker: Walker, node: Node) -> Expr:
    braces.bind_member(walker, _NOT_NULL, walker.field(node, "condition"), line_of(node))
    value = walker.visit(parts_of(node)[-1])
    waiting = walker.scope.bindings[_NOT_NULL]
    waiting.pop()
    if not waiting:
        del walker.scope.bindings[_NOT_NULL]
    return value


# Calls.


def invocation(walker: Walker, node: Node) -> Expr:
    function, listed = node.child_by_field_name("function"), node.child_by_field_name("arguments")
    if function and function.type == "identifier" and walker.text(function) == "nameof":
        braces.values_in(walker, listed)
        return Text(walker.text(listed).strip("() ").rpartition(".")[2])
    start = len(walker.scope.reads)
    callee = walker.visit(function)
    name = function and (function.child_by_field_name("name") or function)
    given: tuple[Expr, ...] = ()
    if name and name.type == "generic_name" and type(callee) is Subscript:
        callee, given = callee.of, tuple(type_arguments_of(callee))
    walker.unread_since(start, callee)
    line = callee.line if isinstance(callee, Name | Attribute) else line_of(node)
    result = walker.call(callee, *_arguments(walker, listed, callee), line)
    walker.scope.calls[-1].type_arguments = given
    return result


def _arguments(
    walker: Walker, listed: Node | None, callee: Expr = None
) -> tuple[list[Expr], dict[str, Expr]]:
    arguments: list[Expr] = []
    keywords: dict[str, Expr] = {}
    for place, each in enumerate(parts_of(listed)):
        written = (parts_of(each) or [each])[-1]
        if written.type == "declaration_expression":
            value = declaration(walker, written, _given_out(callee, place))
        else:
            value = walker.visit(written)
        if name := field_text(walker, each, "name"):
            keywords[name] = value
        else:  # named arguments before it must then be in their own places
            arguments += (*keywords.values(), value)
            keywords.clear()
    return arguments, keywords


def _given_out(callee: Expr, place: int) -> Expr:
    """What `out var found` gets."""
    declared = Subscript(Derived("parameters", callee), Constant(str(place)), 0)
    if type(callee) is Attribute and callee.name in _TAKING_OUT:
        return Choice([declared, Subscript(callee.of, None, 0)])
    return declared


def constructor_initializer(walker: Walker, node: Node) -> None:
    """`: this(...)` and `: base(...)`."""
    line, is_own = line_of(node), child_of_type(node, "this")
    holder = walker.read_name(definitions.THIS, line) if is_own else Derived("super", None)
    callee = Attribute(holder, definitions.CONSTRUCTOR, line)
    walker.call(callee, *_arguments(walker, child_of_type(node, "argument_list")), line)


def creation(walker: Walker, node: Node) -> Expr:
    """`new()` names no type: the variable or the function that takes it fills one in."""
    written = node.child_by_field_name("type")
    type_ = types.base(walker, written) if written else None
    arguments, keywords = _arguments(walker, child_of_type(node, "argument_list"))
    made = construct(walker, type_, arguments, keywords, line_of(written or node))
    for each in parts_of(child_of_type(node, "initializer_expression")):
        _initialize(walker, made, each)
    return made


def _initialize(walker: Walker, made: Expr, node: Node) -> None:
    """In `{ Total = 1 }` the name is the new object's, and not that of the class around."""
    left = node.child_by_field_name("left") if node.type == "assignment_expression" else None
    value = walker.field(node, "right") if left else walker.visit(node)
    if type(value) is Defined and not left:  # only `Add` says what a listed lambda takes
        walker.call(Attribute(made, "Add", line_of(node)), [value], {}, line_of(node))
    elif left and left.type == "identifier":
        braces.store(walker, walker.read_attribute(made, walker.text(left), line_of(left)), value)


def copy(walker: Walker, node: Node) -> Expr:
    """`order with { Total = 1 }`."""
    original, *changes = parts_of(node)
    value = walker.visit(original)
    for each in changes:
        argument(walker, each)
    return value


def lambda_(walker: Walker, node: Node) -> Expr:
    body, written = parts_of(node)[-1], node.child_by_field_name("parameters")
    scope = braces.anonymous(walker, "function", node, body)
    scope.decorators = types.attributes(walker, node)
    if written and written.type != "parameter_list":
        scope.parameters = [Parameter(walker.text(written))]
    else:
        scope.parameters = list(definitions.parameters(walker, written))
    with walker.inside(scope, bind=False) as defined:
        value = walker.visit(body)
        if body.type != "block":
            scope.returns.append(value)
    if "async" in definitions.modifiers(walker, node):
        scope.annotation = Name("Task", scope.line, is_type=True)
    return defined


# Literals and operators.


def verbatim(walker: Walker, node: Node) -> Expr:
    return Text(walker.text(node)[2:-1].replace('""', '"')[: braces.MAX_TEXT_CHARS])


def raw(walker: Walker, node: Node) -> Expr:
    return Text(walker.text(node).strip('"').strip()[: braces.MAX_TEXT_CHARS])


def interpolated(walker: Walker, node: Node) -> Expr:
    parts: list[Expr] = []
    for each in parts_of(node):
        if each.type == "interpolation":
            parts += [walker.visit(held) for held in parts_of(each)[1:2]]
        elif not each.type.startswith("interpolation"):
            parts.append(braces.unescaped(walker.text(each)))
    return Template(parts)


def array(walker: Walker, node: Node) -> Expr:
    """With its items where it lists some, as a route's methods are."""
    declared = types.declared(walker, node)
    walker.visit(child_of_type(node.child_by_field_name("type"), "array_rank_specifier"))
    listed = walker.visit(child_of_type(node, "initializer_expression"))
    is_texts = type(listed) is Collection and {*map(type, listed.items)} == {Text}
    return listed if is_texts or not declared else Derived("instance", declared)


def items(walker: Walker, node: Node) -> Expr:
    return Collection("tuple" if node.type == "tuple_expression" else "list", _items(walker, node))


def _items(walker: Walker, node: Node) -> list[Expr]:
    named = (each.child_by_field_name("right") or each for each in parts_of(node))
    return [walker.visit(each) for each in named]


def argument(walker: Walker, node: Node) -> Expr:
    """Of a tuple, an index or an anonymous object. Its name, if it has one, is no use of one."""
    parts = parts_of(node)
    return walker.visit(parts[-1]) if parts else None


def anonymous_object(walker: Walker, node: Node) -> Expr:
    for each, after in zip(node.children, node.children[1:], strict=False):
        if each.is_named and after.type != "=":
            walker.visit(each)
    return value_of_type("anonymous")


def cast(walker: Walker, node: Node) -> Expr:
    """A cast, `as` and `default(T)`."""
    walker.visit(node.child_by_field_name("value") or node.child_by_field_name("left"))
    written = node.child_by_field_name("type") or node.child_by_field_name("right")
    return Derived("instance", types.read(walker, written)) if written else None


def type_of(walker: Walker, node: Node) -> Expr:
    types.declared(walker, node)
    return value_of_type("Type")


def is_(walker: Walker, node: Node) -> Expr:
    """`is`, with a type or a pattern."""
    subject = walker.visit(node.named_child(0))
    types.read(walker, node.child_by_field_name("right"))
    pattern = node.child_by_field_name("pattern")
    if pattern and pattern.type in ("recursive_pattern", "var_pattern", "declaration_pattern"):
        declaration(walker, pattern, subject)
    else:
        walker.visit(pattern)
    return value_of_type("bool")


def awaited(walker: Walker, node: Node) -> Expr:
    return Derived("entered", braces.inner(walker, node))


def switch(walker: Walker, node: Node) -> Expr:
    subject, *arms = parts_of(node)
    walker.visit(subject)
    walker.conditions += 1
    options = [braces.inner(walker, each) for each in arms]
    walker.conditions -= 1
    return Choice(options)


# Variables.


def declaration(walker: Walker, node: Node, value: Expr = None) -> Expr:
    """`out Order order`, `is Order { Paid: true } order`, `catch (Error e)` and `var (a, b)`."""
    declared, line = types.declared(walker, node), line_of(node)
    for clause in parts_of(node):
        if clause.type.endswith("_clause"):
            for each in parts_of(clause):
                argument(walker, each)
    if names := child_of_type(node, "parenthesized_variable_designation"):
        braces.unpack(walker, parts_of(names), value)
    elif name := field_text(walker, node, "name"):
        walker.bind(name, value, line, declared)
    return Derived("instance", declared) if declared else None


def assignment(walker: Walker, node: Node) -> Expr:
    left, value = node.child_by_field_name("left"), walker.field(node, "right")
    if left and left.type == "declaration_expression":
        return declaration(walker, left, value)
    target = walker.visit(left)
    if field_text(walker, node, "operator") != "=":
        return target
    # Whatever a variable is given, it keeps its type. Only a text is worth following.
    if type(target) is Name and target.versions and isinstance(value, Text | Template | Operation):
        braces.assign(walker, target.id, value, target.line)
    elif isinstance(target, Attribute | Subscript):
        braces.store(walker, target, value)
    return value


def return_(walker: Walker, node: Node) -> None:
    value = braces.inner(walker, node)
    given = construct_as(walker, value, walker.scope.annotation)
    walker.scope.returns.append(given)
    walker.has_left = True


def for_each(walker: Walker, node: Node) -> None:
    declared, left = types.declared(walker, node), node.child_by_field_name("left") or node
    element = Derived("element", walker.field(node, "right"))
    with branching.repeated(walker):
        if left.type == "identifier":
            walker.bind(walker.text(left), element, line_of(node), declared)
        elif left.type == "declaration_expression":
            declaration(walker, left, element)
        else:
            braces.unpack(walker, parts_of(left), element)
        walker.field(node, "body")


def range_variable(walker: Walker, node: Node) -> None:
    """A query's `from x in items`, `join x in items on ...` and `let x = value`."""
    written = node.child_by_field_name("type")
    name, source, *rest = [*(each for each in parts_of(node) if each != written), None, None]
    value = walker.visit(source)
    value = value if node.type == "let_clause" else Derived("element", value)
    walker.bind(walker.text(name), value, line_of(node), types.read(walker, written))
    for each in rest:
        walker.visit(each)
