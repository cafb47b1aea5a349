"""PHP. Variables and properties keep their `$`, which sets them apart from methods."""

import re
from collections.abc import Iterator
from posixpath import dirname

from tree_sitter import Node

from opora.layers.syntax import braces, control_flow, namespaces, outlining
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Attribute, Derived, Expr, Imported, Name
from opora.layers.syntax.facts import CLASS_KINDS, Parameter, Trait
from opora.layers.syntax.language import Files, Language, Namespace
from opora.layers.syntax.paths import joined
from opora.layers.syntax.walker import Walker, line_of, parts_of, skip

_TEST = re.compile(r"#\[Test\b|@test\b")
_FILE = re.compile(r"""['"]/?([^'"$]+\.(?:php|inc))['"]""")
_KINDS = ("class", "interface", "trait", "enum")
_INCLUDES = ("include", "include_once", "require", "require_once")


def _locate(files: Files, path: str, module: str) -> Namespace | None:
    if not module.endswith((".php", ".inc")):
        return namespaces.locate(files, path, module)
    paths = (joined(dirname(path), module), module)
    return Namespace(module, tuple(filter(files.exists, paths))[:1])


def _namespace(walker: Walker, node: Node) -> None:
    namespaces.see(walker, field_text(walker, node, "name").replace("\\", "."), line_of(node))
    walker.field(node, "body")


def _use(walker: Walker, node: Node) -> None:
    prefix = walker.text(child_of_type(node, "namespace_name"))
    for clause in parts_of(node.child_by_field_name("body") or node):
        if clause.type == "namespace_use_clause":
            target = _imported(f"{prefix}\\{walker.text(parts_of(clause)[0])}")
            alias = field_text(walker, clause, "alias") or target.name or target.module
            walker.bind_import(alias, target.module, target.name, line_of(clause))


def _imported(qualified: str) -> Imported:
    namespace, _, name = qualified.strip("\\").replace("\\", ".").rpartition(".")
    return Imported(namespace, name) if namespace else Imported(name)


def _include(walker: Walker, node: Node) -> None:
    if file := _FILE.search(walker.text(node)):
        walker.bind_import("*", file[1], None, line_of(node))


def _class_named(walker: Walker, node: Node | None) -> Expr:
    """A class as a type, a base or a callee spells it."""
    text = walker.text(node).lstrip("?").partition("|")[0]
    if node is None or not re.fullmatch(r"[\w\\]+", text):
        return None
    if text in ("self", "static"):
        scope = walker.scope
        while scope.parent is not None and scope.kind not in CLASS_KINDS:
            scope = walker.scopes[scope.parent]
        return Name(scope.name, line_of(node))
    if text.startswith("\\") and "\\" in text[1:]:
        return _imported(text)
    return outlining.type_of(walker, node)


def _class(walker: Walker, node: Node) -> None:
    body = node.child_by_field_name("body")
    lists = [each for each in parts_of(body) if each.type == "use_declaration"]  # of traits
    lists += (each for each in node.children if each.type.endswith("_clause"))
    named = (walker.unread(_class_named(walker, base)) for each in lists for base in parts_of(each))
    kind, name = node.type.removesuffix("_declaration"), field_text(walker, node, "name")
    with outlining.type_definition(walker, kind, name, node, body, list(filter(None, named))):
        pass


def _anonymous_class(walker: Walker, node: Node) -> None:
    body = node.child_by_field_name("body")
    with walker.inside(braces.anonymous(walker, "class", node, body), bind=False):
        walker.visit(body)


def _function(walker: Walker, node: Node) -> None:
    body = node.child_by_field_name("body")
    scope = braces.definition(walker, "function", field_text(walker, node, "name"), node, body)
    scope.annotation = _class_named(walker, node.child_by_field_name("return_type"))
    is_test = scope.name.startswith("test") or _TEST.search(f"{scope.signature} {scope.doc}")
    traits: list[Trait] = ["test"] if is_test else []
    outlining.function(walker, scope, [body], _parameters(walker, node), "$this", traits)


def _parameters(walker: Walker, function: Node) -> Iterator[Parameter]:
    for each in parts_of(function.child_by_field_name("parameters")):
        name = field_text(walker, each, "name")
        declared = _class_named(walker, each.child_by_field_name("type"))
        if each.type == "property_promotion_parameter":
            outlining.variable(walker, name, each, declared, None)
        yield Parameter(name, declared, None, "rest" if "variadic" in each.type else "plain")


def _members(walker: Walker, node: Node) -> None:
    declared = _class_named(walker, node.child_by_field_name("type"))
    for each in parts_of(node):
        if each.type.endswith("_element") and (parts := parts_of(each)):
            value = walker.visit(parts[-1]) if parts[1:] else None
            outlining.variable(walker, walker.text(parts[0]), node, declared, value)


def _closure(walker: Walker, node: Node) -> None:
    body = node.child_by_field_name("body")
    scope = braces.anonymous(walker, "function", node, body)
    scope.parameters = list(_parameters(walker, node))
    with walker.inside(scope, bind=False):
        walker.visit(body)


def _assignment(walker: Walker, node: Node) -> Expr:
    value, left = walker.field(node, "right"), node.child_by_field_name("left")
    if left and left.type == "variable_name":
        walker.bind(walker.text(left), value, line_of(node))
    elif type(target := walker.unread(walker.visit(left))) is Attribute:
        walker.store(target, value)
    return value


def _foreach(walker: Walker, node: Node) -> None:
    items, *rest = parts_of(node)
    names = outlining.names_in(walker, rest[0], "variable_name") if rest else []
    outlining.for_each(walker, names, None, walker.visit(items), node.child_by_field_name("body"))


def _holder(walker: Walker, node: Node) -> Expr:
    if walker.text(node) == "parent":
        return Derived("super", None)
    return _class_named(walker, node) or walker.visit(node)


def _method_call(walker: Walker, node: Node) -> Expr:
    name = node.child_by_field_name("name") or node
    callee = Attribute(_holder(walker, parts_of(node)[0]), walker.text(name), line_of(name))
    return outlining.call_with(walker, callee, node.child_by_field_name("arguments"), node)


def _member(walker: Walker, node: Node) -> Expr:
    parts = parts_of(node)
    # `$order->total` reads the property `$total`.
    name = ("$" if "member" in node.type else "") + walker.text(parts[-1])
    return walker.read_attribute(_holder(walker, parts[0]), name, line_of(parts[-1]))


def _new(walker: Walker, node: Node) -> Expr:
    made = walker.unread(_holder(walker, parts_of(node)[0]))
    return made and outlining.call_with(walker, made, child_of_type(node, "arguments"), node)


PHP = Language(
    name="php",
    suffixes=(".php",),
    interpreters=("php",),
    grammar="tree_sitter_php:language_php",
    handlers={
        "namespace_definition": _namespace,
        "namespace_use_declaration": _use,
        **{f"{word}_expression": _include for word in _INCLUDES},
        **{f"{kind}_declaration": _class for kind in _KINDS},
        "anonymous_class": _anonymous_class,
        "use_declaration": skip,
        "enum_case": outlining.enumerator,
        "function_definition": _function,
        "method_declaration": _function,
        "property_declaration": _members,
        "const_declaration": _members,
        "anonymous_function": _closure,
        "arrow_function": _closure,
        "assignment_expression": _assignment,
        **dict.fromkeys(("if_statement", "switch_block", "while_statement"), outlining.branches),
        "foreach_statement": _foreach,
        "try_statement": control_flow.try_,
        "return_statement": control_flow.return_,
        "throw_expression": control_flow.throw,
        "function_call_expression": outlining.call,
        "member_call_expression": _method_call,
        "nullsafe_member_call_expression": _method_call,
        "scoped_call_expression": _method_call,
        "object_creation_expression": _new,
        "member_access_expression": _member,
        "nullsafe_member_access_expression": _member,
        "scoped_property_access_expression": _member,
        "class_constant_access_expression": _member,
        "qualified_name": _class_named,
        "name": braces.identifier,
        "variable_name": braces.identifier,
        "string": braces.quoted,
        "binary_expression": braces.binary,
        **dict.fromkeys(("argument", "parenthesized_expression"), braces.inner),
    },
    test_globs=("*Test.php",),
    set_up_methods=("setUp",),
    locate=_locate,
    neighbours=namespaces.in_same_folder,
    reexports=0,
    constructors=("__construct",),
    protocols={"call": ("__invoke",)},
)
