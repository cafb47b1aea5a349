"""C and C++. A prototype is no symbol: calls lead to the definition."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tree_sitter import Node

from opora.layers.syntax import braces, control_flow, outlining
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import Expr, Imported, Name
from opora.layers.syntax.facts import CLASS_KINDS, Parameter, Trait
from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.c import modules
from opora.layers.syntax.outlining import type_of
from opora.layers.syntax.walker import Walker, line_of, parts_of, skip

_TEST_MACROS = ("TEST", "TEST_F", "TEST_P", "TYPED_TEST", "BOOST_AUTO_TEST_CASE", "START_TEST")
_KINDS = {"class_specifier": "class", "enum_specifier": "enum"}
_CAST = re.compile(r"\w+_cast<[^()]*$")
_ARGUMENTS = re.compile(r"<.*>", re.DOTALL)
# Unexpanded macros that the grammars stumble on. The group is what stays.
_MACROS = (
    re.compile(r"(?m)^([ \t]*(?:class|struct)) [A-Z][A-Z_0-9]+(?= \w+(?: final)? *[:{;])"),
    re.compile(r"(?m)^([ \t]*)[A-Z_]*(?:API|EXPORT|EXTERN|INLINE) (?=\w+[ *&]+\w)"),
    re.compile(r"([a-z_)]\s+)(?<!return )(?:[A-Z]+_)+(?:BY|EXCLUDED|REQUIRED)\([^()\n]*\)"),
    re.compile(r'(?m)^(#[ \t]*if.*__cplusplus.*\n)(?:extern "C" \{|\}.*)(?=\n#[ \t]*endif)'),
)


def _without_macros(text: str) -> str:
    for macro in _MACROS:
        text = macro.sub(r"\1", text)
    return text


def _include(walker: Walker, node: Node) -> None:
    if header := field_text(walker, node, "path").strip('"<> '):
        walker.bind_import("*", header, None, line_of(node))


def _namespace(walker: Walker, node: Node) -> None:
    for name in filter(None, field_text(walker, node, "name").split("::")):
        walker.bind(name, Imported(modules.VISIBLE), line_of(node))
    walker.field(node, "body")


def _macro(walker: Walker, node: Node) -> None:
    name, value = field_text(walker, node, "name"), node.child_by_field_name("value")
    if node.type == "preproc_function_def":
        scope = braces.definition(walker, "function", name, node, value)
        outlining.function(walker, scope, [], [Parameter("...", kind="rest")])
    elif value:
        outlining.variable(walker, name, node, None, None)


def _declared(node: Node) -> tuple[Node, Node | None]:
    """The name in a declarator, and the function's declarator if it declares a function."""
    function = None
    while node.type.endswith("declarator") and (parts := parts_of(node)):
        if node.type == "function_declarator":
            function = node
        elif node.type == "pointer_declarator":
            function = None  # `(*name)(int)` is a variable
        node = node.child_by_field_name("declarator") or parts[-1]
    return node, function


def _record(walker: Walker, node: Node, alias: str = "") -> None:
    body, name = node.child_by_field_name("body"), field_text(walker, node, "name") or alias
    name = _ARGUMENTS.sub("", name).rpartition("::")[2]
    is_plain_enum = node.type == "enum_specifier" and not child_of_type(node, "class", "struct")
    if body and name:
        listed = parts_of(child_of_type(node, "base_class_clause"))
        bases = outlining.bases_in(walker, (b for b in listed if b.type != "access_specifier"))
        kind = _KINDS.get(node.type, "struct")
        with outlining.type_definition(walker, kind, name, node, body, bases):
            pass
    elif is_plain_enum:
        walker.visit(body)


def _type(walker: Walker, node: Node, alias: str = "") -> Expr:
    """The type of a declaration, which may define it there and then."""
    written = node.child_by_field_name("type")
    if written and written.child_by_field_name("body"):
        _record(walker, written, alias)
        return Name(field_text(walker, written, "name") or alias, line_of(written))
    return type_of(walker, written)


def _typedef(walker: Walker, node: Node) -> None:
    names = [walker.text(_declared(each)[0]) for each in node.children_by_field_name("declarator")]
    target = _type(walker, node, "".join(names[:1]))
    for name in names:
        if name not in walker.scope.bindings:
            outlining.variable(walker, name, node, None, target)


def _declaration(walker: Walker, node: Node) -> None:
    declared = _type(walker, node)
    for each in node.children_by_field_name("declarator"):
        name, function = _declared(each)
        if function and node.child_by_field_name("default_value"):
            _function(walker, node)  # pure virtual, so there is no other definition
        elif not function and not walker.text(node).startswith("extern"):
            value = walker.field(each, "value") or walker.field(node, "default_value")
            outlining.variable(walker, walker.text(name), node, declared, value)


def _function(walker: Walker, node: Node) -> None:
    written, declarator = _declared(node.child_by_field_name("declarator") or node)
    body = node.child_by_field_name("body")
    if declarator is None or child_of_type(node, "delete_method_clause"):
        walker.visit(body)
        return
    listed = declarator.child_by_field_name("parameters")
    text = walker.text(written)
    *owners, name = (text if "operator" in text else _ARGUMENTS.sub("", text)).split("::")
    traits: list[Trait] = []
    if name in _TEST_MACROS:
        # A case's body is a method of its fixture.
        *owners, name = [walker.text(each) for each in parts_of(listed)] or [name]
        traits, listed = ["test"], None
    elif "static" in walker.signature(node, declarator).split() and not walker.position:
        # A static inline function is a header's, and is there for other files to call.
        traits = ["private"] if "inline" not in walker.signature(node, declarator) else []
    scope = braces.definition(walker, "function", name, node, body)
    scope.line, scope.owner = line_of(written), owners[-1] if owners else None
    scope.annotation = _type(walker, node)
    holder = scope.owner or (walker.scope.name if walker.scope.kind in CLASS_KINDS else None)
    parts = [child_of_type(node, "field_initializer_list"), body]
    parameters, is_constructor = _parameters(walker, listed), name == holder
    outlining.function(walker, scope, parts, parameters, "this", traits, is_constructor)


def _parameters(walker: Walker, node: Node | None) -> Iterator[Parameter]:
    for each in parts_of(node):
        declarator = each.child_by_field_name("declarator")
        name = walker.text(_declared(declarator)[0]) if declarator else "_"
        if "variadic" in each.type:
            yield Parameter(name, kind="rest")
        elif walker.text(each) != "void":
            default = outlining.OPTIONAL if "optional" in each.type else None
            yield Parameter(name, _type(walker, each), default)


def _range_for(walker: Walker, node: Node) -> None:
    names = outlining.names_in(walker, node.child_by_field_name("declarator"), "identifier")
    declared, items = _type(walker, node), walker.field(node, "right")
    outlining.for_each(walker, names, declared, items, node.child_by_field_name("body"))


def _lambda(walker: Walker, node: Node) -> None:
    names = outlining.names_in(walker, node.child_by_field_name("declarator"), "identifier")
    outlining.closure(walker, node, names, [node.child_by_field_name("body")])


def _call(walker: Walker, node: Node) -> Expr:
    if _CAST.match(field_text(walker, node, "function")):
        return walker.field(node, "arguments")
    return outlining.call(walker, node)


def _member(walker: Walker, node: Node) -> Expr:
    holder, name = walker.field(node, "argument"), node.child_by_field_name("field") or node
    return walker.read_attribute(holder, walker.text(name).partition("<")[0], line_of(name))


def _qualified(walker: Walker, node: Node) -> Expr:
    text = re.sub(r"<[^<>]*>", "", walker.text(node)).lstrip(":")
    return outlining.used(walker, outlining.type_named(text, line_of(node)))


C = Language(
    name="c",
    suffixes=(".c",),
    grammar="tree_sitter_c:language",
    prepare=_without_macros,
    handlers={
        "preproc_include": _include,
        "preproc_def": _macro,
        "preproc_function_def": _macro,
        "namespace_definition": _namespace,
        **{f"{kind}_specifier": _record for kind in ("class", "struct", "union", "enum")},
        "enumerator": outlining.enumerator,
        "type_definition": _typedef,
        "declaration": _declaration,
        "field_declaration": _declaration,
        "function_definition": _function,
        **dict.fromkeys(("friend_declaration", "template_parameter_list"), skip),
        "if_statement": control_flow.if_,
        "switch_statement": outlining.branches,
        "for_statement": control_flow.loop,
        "while_statement": control_flow.loop,
        "for_range_loop": _range_for,
        "return_statement": control_flow.return_,
        "throw_statement": control_flow.throw,
        "lambda_expression": _lambda,
        "call_expression": _call,
        "new_expression": outlining.new,
        "cast_expression": outlining.cast,
        "field_expression": _member,
        "qualified_identifier": _qualified,
        "template_function": _qualified,
        "identifier": braces.identifier,
        "this": braces.identifier,
        "string_literal": braces.quoted,
        "binary_expression": braces.binary,
        **dict.fromkeys(("parenthesized_expression", "pointer_expression"), braces.inner),
    },
    test_globs=("test_*.c", "*_test.c"),
    inline_tests=True,
    locate=modules.locate,
    neighbours=modules.neighbours,
    reexports=2,
    overloads=True,
)

# A .h file may be in either language, and the grammar of C++ reads both.
CPP = replace(
    C,
    name="cpp",
    suffixes=(".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx"),
    grammar="tree_sitter_cpp:language",
    test_globs=("*_test.cc", "*_test.cpp", "*_unittest.cc", "test_*.cpp"),
    implicit_members=True,
    detached_methods=True,
)
