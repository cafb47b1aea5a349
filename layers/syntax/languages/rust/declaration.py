"""Rust."""

from tree_sitter import Node

from opora.layers.syntax import braces, control_flow, outlining
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.expressions import Attribute, Derived, Expr, Imported, Name
from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.rust import items, modules
from opora.layers.syntax.walker import Walker, first_part, line_of, skip

_UNWRAPPING = ("unwrap", "expect", "clone")


def _bind_pattern(walker: Walker, pattern: Node | None, value: Expr, declared: Expr = None) -> None:
    if pattern is None:
        return
    if pattern.type != "identifier":
        value = declared = None  # each name takes only a part
    for name in _names(walker, pattern):
        walker.bind(name, value, line_of(pattern), declared)


def _names(walker: Walker, pattern: Node | None) -> list[str]:
    found = outlining.names_in(
        walker, pattern, "identifier", "shorthand_field_identifier", "scoped_identifier"
    )
    return [name for name in found if name[:1].islower() and "::" not in name]


def _let(walker: Walker, node: Node) -> None:
    declared = items.type_of(walker, node.child_by_field_name("type"))
    value = walker.field(node, "value")
    control_flow.one_of(walker, node.children_by_field_name("alternative"))
    _bind_pattern(walker, node.child_by_field_name("pattern"), value, declared)


def _match_pattern(walker: Walker, node: Node) -> None:
    _bind_pattern(walker, first_part(node), None)
    walker.field(node, "condition")


def _for(walker: Walker, node: Node) -> None:
    names, listed = _names(walker, node.child_by_field_name("pattern")), walker.field(node, "value")
    outlining.for_each(walker, names, None, listed, node.child_by_field_name("body"))


def _closure(walker: Walker, node: Node) -> None:
    names = _names(walker, node.child_by_field_name("parameters"))
    outlining.closure(walker, node, names, [node.child_by_field_name("body")])


def _word(walker: Walker, node: Node) -> Expr:
    name = walker.text(node).partition("::")[0].partition("<")[0]
    if name in ("crate", "super"):
        return Imported(name)
    return walker.read_name(items.own_type(walker) if name == "Self" else name, line_of(node))


def _path(walker: Walker, node: Node) -> Expr:
    is_own = field_text(walker, node, "path") == "self"
    holder = Imported("self") if is_own else walker.field(node, "path")
    return walker.read_attribute(holder, field_text(walker, node, "name"), line_of(node))


def _field(walker: Walker, node: Node) -> Expr:
    """A field is bound as `.name`. If this turns out to be a method, `_call` drops the dot."""
    name = node.child_by_field_name("field") or node
    return Attribute(walker.field(node, "value"), f".{walker.text(name)}", line_of(name))


def _call(walker: Walker, node: Node) -> Expr:
    written = node.child_by_field_name("function")
    if written and written.type == "generic_function":
        written = written.child_by_field_name("function")
    callee = walker.unread(walker.visit(written))
    if type(callee) is Attribute:
        callee.name = callee.name.lstrip(".")
    result = outlining.call_with(walker, callee, node.child_by_field_name("arguments"), node)
    return callee.of if type(callee) is Attribute and callee.name in _UNWRAPPING else result


def _literal(walker: Walker, node: Node) -> Expr:
    walker.field(node, "body")
    return Derived("instance", items.type_of(walker, node.child_by_field_name("name")))


def _macro(walker: Walker, node: Node) -> None:
    name = field_text(walker, node, "macro")
    if tokens := braces.child_of_type(node, "token_tree"):
        walker.visit(tokens)
    walker.call(Name(f"{name}!", line_of(node)), [], {}, line_of(node))


def _tokens(walker: Walker, node: Node) -> None:
    """A macro's arguments are left unparsed, but `a::b(c).d()` in them is still a call."""
    value: Expr = None
    before = ""
    for token in node.children:
        if token.type in ("identifier", "self", "crate", "super"):
            is_member = before in (".", "::")
            value = (
                Attribute(value, walker.text(token), line_of(token))
                if is_member
                else _word(walker, token)
            )
        elif token.type == "token_tree":
            callee = walker.unread(value) if before == "identifier" else None
            walker.visit(token)
            is_call = callee and token.children[0].type == "("
            value = braces.call(walker, callee, [], token) if is_call else None
        elif token.type not in (".", "::", "?"):
            value = None
        before = token.type


RUST = Language(
    name="rust",
    suffixes=(".rs",),
    grammar="tree_sitter_rust:language",
    handlers={
        "use_declaration": items.use,
        "mod_item": items.module,
        **{f"{kind}_item": items.type_ for kind in ("struct", "union", "enum", "trait", "type")},
        "field_declaration": items.field,
        "enum_variant": outlining.enumerator,
        "impl_item": items.implementation,
        "function_item": items.function,
        "function_signature_item": items.function,
        "const_item": items.constant,
        "static_item": items.constant,
        "macro_definition": items.macro,
        **dict.fromkeys(("attribute_item", "inner_attribute_item"), skip),
        "let_declaration": _let,
        "let_condition": _let,
        "if_expression": control_flow.if_,
        "match_block": control_flow.cases,
        "match_pattern": _match_pattern,
        "while_expression": control_flow.loop,
        "for_expression": _for,
        "return_expression": control_flow.return_,
        "closure_expression": _closure,
        "call_expression": _call,
        "macro_invocation": _macro,
        "token_tree": _tokens,
        "struct_expression": _literal,
        "field_expression": _field,
        "scoped_identifier": _path,
        **dict.fromkeys(("identifier", "self", "crate", "super", "generic_type"), _word),
        "string_literal": braces.quoted,
        **dict.fromkeys(("try_expression", "await_expression"), braces.inner),
        **dict.fromkeys(("reference_expression", "parenthesized_expression"), braces.inner),
    },
    inline_tests=True,
    locate=modules.locate,
    submodule=modules.submodule,
    ambient=modules.crate_named,
    detached_methods=True,
    overloads=True,
)
