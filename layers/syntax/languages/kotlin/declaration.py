"""Kotlin. Its grammar names few fields, so most parts are found by their type or place."""

import re
from collections.abc import Iterator
from itertools import groupby

from tree_sitter import Node

from opora.layers.syntax import braces, namespaces, outlining
from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.expressions import (
    Attribute,
    Collection,
    Constant,
    Defined,
    Derived,
    Expr,
    Name,
    Template,
    Text,
    last_name,
)
from opora.layers.syntax.facts import CLASS_KINDS, Parameter, Scope, Trait
from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.java import packages, types, values
from opora.layers.syntax.languages.java.definitions import TEST_ANNOTATIONS
from opora.layers.syntax.languages.kotlin import library
from opora.layers.syntax.type_syntax import (
    generic,
    type_form,
    type_name,
    unless_string,
    value_of_type,
)
from opora.layers.syntax.walker import Walker, line_of, parts_of, skip

_TYPES = ("user_type", "nullable_type", "function_type")
_VARIABLE_IN_TEXT = re.compile(r"(?<!\\)\$([^\W\d]\w*)")
_CONSTRUCTOR_BELOW = re.compile(
    r"\bclass \w+(?:<[^\n{]*>)?"
    r"(?:\s++(?:@[\w.]++(?:\([^()\n]*\))?|private|internal|protected|public))*+\s++constructor\("
)

# Files and types.


def _prepare(text: str) -> str:
    """The grammar loses a class whose primary constructor starts on a later line."""
    return _CONSTRUCTOR_BELOW.sub(lambda m: " ".join(m[0].split()) + "\n" * m[0].count("\n"), text)


def _file(walker: Walker, node: Node) -> None:
    package = child_of_type(child_of_type(node, "package_header"), "qualified_identifier")
    strays: list[Expr] = []
    is_entered = False
    for each in parts_of(node):
        # The grammar may take a declaration's annotations for an expression that comes before it.
        if each.type == "annotated_expression":
            strays += _stray_annotations(walker, each)
        elif each.type in ("import", "package_header", "file_annotation"):
            walker.visit(each)
        else:
            if not is_entered:  # after the imports, since the file's own package comes before them
                namespaces.enter(walker, walker.text(package), line_of(each))
            is_entered = True
            first = len(walker.scopes)
            walker.visit(each)
            for scope in walker.scopes[first : first + 1] if strays else ():
                scope.decorators[:0] = strays
                scope.start_line = line_of(each.prev_named_sibling or each)
            strays = []


def _import(walker: Walker, node: Node) -> None:
    target = walker.text(child_of_type(node, "qualified_identifier"))
    if child_of_type(node, "*"):
        walker.bind_import("*", target, None, line_of(node))
    elif target:
        package, _, name = target.rpartition(".")
        alias = walker.text(child_of_type(node, "identifier"))
        walker.bind_import(alias or name, package, name, line_of(node))


def _type(walker: Walker, node: Node | None) -> Expr:
    """A written type, which is recorded as used."""
    parts = parts_of(node)
    if node is None or not parts:
        return None
    if node.type == "function_type":
        taken = parts_of(child_of_type(node, "function_type_parameters"))
        return type_form("callable", *(_type(walker, each) for each in (*taken, parts[-1])))
    if node.type != "user_type":
        return _type(walker, child_of_type(node, *_TYPES))
    first, *others = (walker.text(each) for each in parts if each.type == "identifier")
    head: Expr = types.qualified(".".join((first, *others)), line_of(node))
    if head is None:
        head = type_name(walker, first, line_of(node))
        for name in others:
            head = walker.read_attribute(walker.unread(head), name, line_of(node))
    return generic(head, _type_arguments(walker, node), line_of(node))


def _type_arguments(walker: Walker, node: Node) -> list[Expr]:
    return [_type(walker, each) for each in parts_of(child_of_type(node, "type_arguments"))]


def _type_variables(walker: Walker, node: Node) -> dict[str, Expr]:
    listed = parts_of(child_of_type(node, "type_parameters"))
    return dict(_name_and_type(walker, each) for each in listed)


def _annotations(walker: Walker, declaration: Node) -> list[Expr]:
    """`@Get("/orders")` is read as a call, and `@Test` as a name."""
    listed = parts_of(child_of_type(declaration, "modifiers"))
    return [_annotation(walker, each) for each in listed if each.type == "annotation"]


def _annotation(walker: Walker, node: Node, given: Node | None = None) -> Expr:
    called = child_of_type(node, "constructor_invocation")
    callee = walker.unread(_type(walker, child_of_type(called or node, "user_type")))
    listed = child_of_type(called, "value_arguments") or given
    return walker.call(callee, *_arguments(walker, listed), line_of(node)) if listed else callee


def _stray_annotations(walker: Walker, node: Node | None) -> Iterator[Expr]:
    while node and node.type == "annotated_expression":
        annotation, node = parts_of(node)[0], parts_of(node)[-1]
        given = node if node.type == "parenthesized_expression" else None
        yield _annotation(walker, annotation, given)
        if node == annotation:
            return
    if node and node.type != "parenthesized_expression":
        walker.visit(node)


# Definitions.


def _header(walker: Walker, kind: str, name: str, node: Node, body: Node | None) -> Scope:
    scope = braces.definition(walker, kind, name, node, body)
    scope.decorators = _annotations(walker, node)
    if scope.decorators:
        modifiers = parts_of(child_of_type(node, "modifiers"))
        start = max(each.end_byte for each in modifiers if each.type == "annotation")
        scope.signature = braces.signature_from(walker, start, node, body)
    return scope


def _offer(walker: Walker, name: str, value: Expr, line: int) -> None:
    if not walker.position:
        namespaces.offer(walker, name, value, line)


def _class(walker: Walker, node: Node) -> None:
    body = child_of_type(node, "class_body", "enum_class_body")
    modifiers = walker.text(child_of_type(node, "modifiers")).split()
    kind = "interface" if child_of_type(node, "interface") else "class"
    kind = "enum" if "enum" in modifiers else kind
    scope = _header(walker, kind, field_text(walker, node, "name"), node, body)
    scope.bases = _bases(walker, node)
    constructor = child_of_type(child_of_type(node, "primary_constructor"), "class_parameters")
    with walker.inside(scope) as defined:
        braces.bind_type_variables(walker, _type_variables(walker, node))
        for each in parts_of(constructor):
            _annotations(walker, each)
            name, declared = _name_and_type(walker, each)
            if child_of_type(each, "val", "var"):
                _variable(walker, name, each, declared, None)
        walker.visit(body)
    _offer(walker, scope.name, defined, scope.line)


def _bases(walker: Walker, node: Node) -> list[Expr]:
    listed = parts_of(child_of_type(node, "delegation_specifiers"))
    holders = (
        child_of_type(e, "constructor_invocation", "explicit_delegation") or e for e in listed
    )
    written = filter(None, (child_of_type(each, "user_type") for each in holders))
    return [braces.base(walker, each) for each in written]


def _object_literal(walker: Walker, node: Node) -> None:
    body = child_of_type(node, "class_body")
    scope = braces.anonymous(walker, "class", node, body)
    scope.bases = _bases(walker, node)
    with walker.inside(scope, bind=False):
        walker.visit(body)


def _function(walker: Walker, node: Node) -> None:
    body = child_of_type(node, "function_body", "block")
    listed = child_of_type(node, "function_value_parameters")
    name = field_text(walker, node, "name").strip("`")
    scope = _header(walker, "function", name or "constructor", node, body)
    result = listed and listed.next_named_sibling
    if result and result.type in _TYPES:
        scope.annotation = _type(walker, result)
    is_test = not TEST_ANNOTATIONS.isdisjoint(scope.decorator_names(walker.scope))
    traits: list[Trait] = ["test"] if is_test else []
    scope.parameters = list(_parameters(walker, listed))
    extended = child_of_type(node, *_TYPES)
    if walker.scope.kind in CLASS_KINDS:
        scope.kind = "method"
        scope.parameters.insert(0, Parameter("this", kind="receiver"))
    elif extended and extended != result:
        scope.parameters.insert(0, Parameter("this", _type(walker, extended), kind="receiver"))
        traits.append("extension")
    scope.traits = tuple(traits)
    with walker.inside(scope, bind=bool(name)) as defined:
        braces.bind_type_variables(walker, _type_variables(walker, node))
        walker.visit(body)
    _offer(walker, name, defined, scope.line)


def _body(walker: Walker, node: Node) -> None:
    if value := braces.inner(walker, node):
        walker.scope.returns.append(value)


def _parameters(walker: Walker, node: Node | None) -> Iterator[Parameter]:
    parts = node.children if node else []
    for before, each, after in zip(parts, parts[1:], parts[2:], strict=False):
        if each.type == "parameter":
            default = outlining.OPTIONAL if after.type == "=" else None
            is_rest = "vararg" in walker.text(before).split()
            name, declared = _name_and_type(walker, each)
            declared = type_form("list", declared) if is_rest else declared
            yield Parameter(name, declared, default, "rest" if is_rest else "plain")


def _name_and_type(walker: Walker, node: Node) -> tuple[str, Expr]:
    name = walker.text(child_of_type(node, "identifier"))
    return name, _type(walker, child_of_type(node, *_TYPES))


def _property(walker: Walker, node: Node) -> None:
    value = None
    _annotations(walker, node)
    for before, each in zip(node.children, node.children[1:], strict=False):
        if before.type == "=":
            value = walker.visit(each)
        elif each.type in ("getter", "setter", "property_delegate"):
            outlining.closure(walker, each, [], parts_of(each))
    if declaration := child_of_type(node, "variable_declaration"):
        name, declared = _name_and_type(walker, declaration)
        _variable(walker, name, node, declared, value)
    for each in parts_of(child_of_type(node, "multi_variable_declaration")):
        name, declared = _name_and_type(walker, each)
        walker.bind(name, None, line_of(each), declared)


def _variable(walker: Walker, name: str, node: Node, declared: Expr, value: Expr) -> None:
    outlining.variable(walker, name, node, unless_string(value, declared), value)
    _offer(walker, name, None, line_of(node))
    if walker.scope.kind in CLASS_KINDS and name[:1].islower():  # as Java sees a property
        served = Attribute(Defined(walker.position), name, line_of(node))
        stem = name[0].upper() + name[1:]
        braces.bind_accessor(walker, f"get{stem}", served, declared)
        if child_of_type(node, "var"):
            braces.bind_accessor(walker, f"set{stem}", served, None)


# Statements and expressions.


def _initializer(walker: Walker, node: Node) -> None:
    outlining.closure(walker, node, [], parts_of(node))


def _lambda(walker: Walker, node: Node) -> Expr:
    listed = child_of_type(node, "lambda_parameters")
    body = [each for each in parts_of(node) if each != listed]
    scope = braces.anonymous(walker, "function", node, body[0] if body else None)
    named = (_name_and_type(walker, each) for each in parts_of(listed))
    scope.parameters = [Parameter(*each) for each in named] or [Parameter("it")]
    with walker.inside(scope, bind=False) as defined:
        unpacked = child_of_type(listed, "multi_variable_declaration")  # `(key, value) ->`
        for name in outlining.names_in(walker, unpacked, "identifier"):
            walker.bind(name, None, scope.line)
        scope.returns += filter(None, [walker.visit(each) for each in body][-1:])
    return defined


def _for(walker: Walker, node: Node) -> None:
    declared, *rest = parts_of(node)
    names = outlining.names_in(walker, declared, "identifier")[:1]
    items = walker.visit(rest[0]) if rest else None
    outlining.for_each(walker, names, None, items, rest[-1] if rest[1:] else None)


def _call(walker: Walker, node: Node) -> Expr:
    head, *rest = parts_of(node)
    if head.type == "call_expression" and not child_of_type(node, "value_arguments"):
        head, *before = parts_of(head)  # a trailing lambda is one more argument of that call
        rest = before + rest
    callee = walker.unread(walker.visit(head))
    listed = next((each for each in rest if each.type == "value_arguments"), None)
    arguments, keywords = _arguments(walker, listed)
    if type(callee) is Name and callee.id in ("arrayOf", "listOf", "setOf") and arguments:
        return Collection("list", arguments)
    arguments += (braces.inner(walker, each) for each in rest if each.type == "annotated_lambda")
    stated = (t for each in rest if each.type == "type_arguments" for t in parts_of(each))
    given = tuple(_type(walker, each) for each in stated)
    result = walker.call(callee, arguments, keywords, getattr(callee, "line", line_of(node)))
    walker.scope.calls[result.call].type_arguments = given
    return result


def _arguments(walker: Walker, listed: Node | None) -> tuple[list[Expr], dict[str, Expr]]:
    arguments, keywords = [], {}
    for each in parts_of(listed):
        parts = parts_of(each) if each.type in ("value_argument", "assignment") else [each]
        if parts and child_of_type(each, "="):
            keywords[walker.text(parts[0])] = walker.visit(parts[-1])
        elif parts:
            arguments.append(walker.visit(parts[-1]))
    return arguments, keywords


def _navigation(walker: Walker, node: Node) -> Expr:
    parts = parts_of(node)
    holder, name = walker.visit(parts[0]), walker.text(parts[-1])
    if name == "class" and child_of_type(node, "::"):
        return value_of_type("Class", holder)
    if name == "java" and type(holder) is Derived and last_name(holder.of) == "Class":
        return holder
    return walker.read_attribute(holder, name, line_of(parts[-1]))


def _name(walker: Walker, node: Node) -> Expr:
    text = walker.text(node)
    return Constant(text) if text in ("true", "false", "null") else braces.identifier(walker, node)


def _cast(walker: Walker, node: Node) -> Expr:
    walker.field(node, "left")
    return Derived("instance", _type(walker, node.child_by_field_name("right")))


def _return(walker: Walker, node: Node) -> None:
    walker.scope.returns.append(braces.inner(walker, node))


def _string(walker: Walker, node: Node) -> Expr:
    """The grammar marks out `${a.b}`, but not always `$a`."""
    parts: list[Expr] = []
    for is_value, run in groupby(parts_of(node), key=lambda each: each.type == "interpolation"):
        if is_value:
            parts += (braces.inner(walker, each) for each in run)
            continue
        for place, piece in enumerate(_VARIABLE_IN_TEXT.split("".join(map(walker.text, run)))):
            if place % 2:
                parts.append(walker.read_name(piece, line_of(node)))
            elif piece:
                parts.append(braces.unescaped(piece.replace("\\$", "$")))
    is_plain = all(type(each) is Text for each in parts)
    return next(iter(parts), Text("")) if is_plain and len(parts) < 2 else Template(parts)


KOTLIN = Language(
    name="kotlin",
    suffixes=(".kt", ".kts"),
    grammar="tree_sitter_kotlin:language",
    prepare=_prepare,
    handlers={
        "source_file": _file,
        "package_header": skip,
        "import": _import,
        "class_declaration": _class,
        "object_declaration": _class,
        "object_literal": _object_literal,
        "enum_entry": outlining.enumerator,
        "function_declaration": _function,
        "secondary_constructor": _function,
        "function_body": _body,
        "anonymous_initializer": _initializer,
        "property_declaration": _property,
        "modifiers": skip,
        "user_type": _type,
        "if_expression": outlining.branches,
        "when_expression": outlining.branches,
        "while_statement": outlining.branches,
        "for_statement": _for,
        "throw_expression": braces.throw_expression,
        "lambda_literal": _lambda,
        "call_expression": _call,
        "navigation_expression": _navigation,
        "identifier": _name,
        "this_expression": braces.identifier,
        "super_expression": braces.super_,
        "string_literal": _string,
        "multiline_string_literal": _string,
        **dict.fromkeys(("number_literal", "float_literal", "character_literal"), braces.constant),
        "collection_literal": values.array,
        "binary_expression": braces.typed_binary("Boolean"),
        "as_expression": _cast,
        "return_expression": _return,
        **dict.fromkeys(("parenthesized_expression", "unary_expression"), braces.inner),
    },
    test_globs=("*Test.kt", "*Tests.kt"),
    inline_tests=True,
    declared_namespaces=True,
    locate=packages.locate,  # for the classes that are written in Java
    file_per_name=True,
    reexports=0,
    implicit_members=True,
    overloads=True,
    builtins=library.BUILTINS,
    type_forms=library.TYPE_FORMS,
    results=library.RESULTS,
    library_types=library.TYPES,
)
