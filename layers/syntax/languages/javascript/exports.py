"""Imports and exports, in ES modules and in CommonJS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.syntax.braces import child_of_type, field_text
from opora.layers.syntax.doc_comments import comment_text, doc_above
from opora.layers.syntax.expressions import Defined, Derived, Expr, Imported, Name, Pairs, Text
from opora.layers.syntax.facts import Binding, Import
from opora.layers.syntax.language import Exports
from opora.layers.syntax.languages.javascript import naming, patterns
from opora.layers.syntax.languages.javascript.patterns import key_text
from opora.layers.syntax.walker import Walker, line_of, parts_of

if TYPE_CHECKING:
    from tree_sitter import Node

EXPORTS = Exports(prefix="export ", whole="=", default="default")
OWN_MODULE = "<this file>"


def import_(walker: Walker, node: Node) -> None:
    required = child_of_type(node, "import_require_clause")
    module = key_text(walker, (required or node).child_by_field_name("source"))
    if required:
        walker.bind_import(walker.text(required.named_child(0)), module, None, line_of(node))
        return
    parts = parts_of(child_of_type(node, "import_clause"))
    if not parts:
        walker.bind_import(None, module, None, line_of(node))
    for part in parts:
        if part.type == "named_imports":
            for name, alias, line in _specifiers(walker, part):
                walker.bind_import(alias, module, name, line)
        elif part.type == "identifier":
            walker.bind_import(walker.text(part), module, EXPORTS.default, line_of(part))
        else:
            walker.bind_import(walker.text(part).split()[-1], module, None, line_of(part))


def _specifiers(walker: Walker, clause: Node) -> list[tuple[str, str, int]]:
    return [
        (
            name := key_text(walker, each.child_by_field_name("name")),
            key_text(walker, each.child_by_field_name("alias")) or name,
            line_of(each),
        )
        for each in parts_of(clause)
    ]


def require(walker: Walker, module: str, line: int) -> Imported:
    """`require("x")` and `import("x")`."""
    walker.bind_import(None, module, None, line)
    return Imported(module)


def narrow_import(walker: Walker, value: Expr, line: int) -> None:
    """`const {a} = require("x")` imports `a`, as its counterpart in an ES module does."""
    if type(value) is Imported and value.name and value.module != OWN_MODULE:
        walker.scope.imports.append(Import(value.module, value.name, line))


def export(walker: Walker, node: Node) -> None:
    line = line_of(node)
    if declaration := node.child_by_field_name("declaration"):
        walker.visit(declaration)
        is_default = child_of_type(node, "default")
        for name in declared_names(walker, declaration):
            offer(walker, EXPORTS.default if is_default else name, Name(name, line), line)
    elif source := node.child_by_field_name("source"):
        _pass_on(walker, node, key_text(walker, source))
    elif clause := child_of_type(node, "export_clause"):
        for name, alias, line in _specifiers(walker, clause):
            offer(walker, alias, Name(name, line), line)
    elif value := node.child_by_field_name("value"):
        offer(walker, EXPORTS.default, _default_value(walker, value, node), line)
    elif child_of_type(node, "=") and (parts := parts_of(node)):
        export_whole(walker, parts[0], node)


def declared_names(walker: Walker, declaration: Node) -> list[str]:
    if declaration.type == "ambient_declaration":
        return [name for part in parts_of(declaration) for name in declared_names(walker, part)]
    if name := field_text(walker, declaration, "name"):
        return [name.partition(".")[0]]
    declarators = (each for each in parts_of(declaration) if each.type == "variable_declarator")
    return [
        name
        for each in declarators
        for name in patterns.names_in(walker, each.child_by_field_name("name"))
    ]


def _pass_on(walker: Walker, node: Node, module: str) -> None:
    if clause := child_of_type(node, "export_clause"):
        for name, alias, line in _specifiers(walker, clause):
            walker.bind_import(EXPORTS.prefix + alias, module, name, line)
    elif whole := child_of_type(node, "namespace_export"):
        alias = walker.text(whole).split()[-1]
        walker.bind_import(EXPORTS.prefix + alias, module, None, line_of(node))
    else:
        walker.bind_import("*", module, "*", line_of(node))


def _default_value(walker: Walker, node: Node, statement: Node) -> Expr:
    core = naming.core_of(walker, node)
    if core and core.type == "object":
        return naming.named_value(walker, node, "", statement)
    name = core and field_text(walker, core, "name")
    return naming.named_value(walker, node, name or EXPORTS.default, statement)


def offer(walker: Walker, name: str, value: Expr, line: int) -> None:
    """Export a value. A CommonJS module may do so from within a function."""
    if type(value) is Name and walker.position and value.versions:
        value = walker.scope.bindings[value.id][value.versions[-1]].value
    binding = Binding(value, None, walker.position, line)
    walker.scopes[0].bindings[EXPORTS.prefix + name] = [binding]


def export_whole(walker: Walker, node: Node, statement: Node) -> Expr:
    """`module.exports = value`."""
    value, line = _default_value(walker, node, statement), line_of(statement)
    if type(value) is Pairs:
        _offer_entries(walker, value, line)
        return Imported(OWN_MODULE)
    if value != Imported(OWN_MODULE):
        offer(walker, EXPORTS.whole, value, line)
    if type(value) is Imported and value.name is None:
        _pass_on_all(walker, value, line)
    return value


def export_property(walker: Walker, name: str, node: Node | None, statement: Node) -> Expr:
    """`exports.name = value`."""
    value, line = naming.named_value(walker, node, name, statement), line_of(statement)
    is_new = not isinstance(value, Name | Defined | Imported)
    if is_new and not walker.position and name not in walker.scope.bindings:
        walker.bind(name, value, line)
        walker.list_variable(name, statement, doc_above(walker, statement))
        offer(walker, name, Name(name, line), line)
    else:
        offer(walker, name, value, line)
    return value


def _offer_entries(walker: Walker, entries: Pairs, line: int) -> None:
    for key, value in zip(entries.keys, entries.values, strict=True):
        if type(key) is Text:
            offer(walker, key.value, value, line)
        elif type(value) is Derived and type(value.of) is Imported:
            _pass_on_all(walker, value.of, line)


def _pass_on_all(walker: Walker, source: Imported, line: int) -> None:
    if source.module != OWN_MODULE:
        binding = Binding(Imported(source.module, "*"), None, walker.position, line)
        walker.scopes[0].bindings.setdefault("*", []).append(binding)


def program(walker: Walker, node: Node) -> None:
    first = node.named_child(0) if node.named_child_count else None
    if first and first.type == "comment" and b"@file" in (first.text or b""):
        walker.scope.doc = comment_text(first.text or b"")
    walker.visit_children(node)
    if wholes := walker.scope.bindings.get(EXPORTS.prefix + EXPORTS.whole):
        _join_exports(walker, wholes)


def _join_exports(walker: Walker, wholes: list[Binding]) -> None:
    """After `module.exports = api`, what is exported and what is stored in `api` are one."""
    bindings, whole = walker.scope.bindings, wholes[0]
    if sum(name.startswith(EXPORTS.prefix) for name in bindings) > 1:
        wholes.append(Binding(Imported(OWN_MODULE), None, 0, whole.line))
    for each in bindings.get(whole.value.id, ()) if type(whole.value) is Name else ():
        if type(each.value) is Pairs and not each.scope:
            _offer_entries(walker, each.value, each.line)
