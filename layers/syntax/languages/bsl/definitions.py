"""A module, its procedures and its variables."""

import re

from tree_sitter import Node

from opora.layers.syntax.doc_comments import lines_above
from opora.layers.syntax.expressions import Imported, Name, Text, last_name
from opora.layers.syntax.facts import Parameter, Scope, Variable
from opora.layers.syntax.languages.bsl.modules import EXTENDED, INSTANCE
from opora.layers.syntax.languages.bsl.repair import ANNOTATION, DIRECTIVE, restore
from opora.layers.syntax.languages.bsl.values import CONSTRUCTORS, name_of
from opora.layers.syntax.walker import MAX_SIGNATURE_CHARS, Walker, line_of

EXTENSION = re.compile(
    r'(?i)&(Перед|Before|После|After|Вместо|Around|ИзменениеИКонтроль|ChangeAndValidate) ?\("(\w+)"'
)
_COMMENT = re.compile(r'("[^"\n]*")|//.*')
_TEST = re.compile(r"(?i)&(?:Тест|Test|ПараметризованныйТест)\b")
# YAxUnit, xUnitFor1C and 1testrunner ask these procedures for the names of a module's tests.
_TEST_LISTS = ("исполняемыесценарии", "заполнитьнабортестов", "получитьсписоктестов")
_NOT_TESTS = ("перед", "после", "добавитьтестовыйнабор", "начатьгруппу", "добавитьдеструктор")
_OBJECT_KINDS = {
    **dict.fromkeys(("Справочник", "Catalog"), "Catalogs"),
    **dict.fromkeys(("Документ", "Document"), "Documents"),
    **dict.fromkeys(("Обработка", "DataProcessor"), "DataProcessors"),
    **dict.fromkeys(("Отчет", "Report"), "Reports"),
}
_DOCUMENTED = re.compile(
    r"(?m)(?:^[ \t]*(\w+)[ \t]+-|(?:Возвращаемое значение|Returns):)\s*"
    rf"({'|'.join(_OBJECT_KINDS)})(?:Объект|Object)\.(\w+)"
)


def module(walker: Walker, node: Node) -> None:
    walker.visit_children(node)
    listed = {name for scope in walker.scopes for name in _tests_listed(scope)}
    for scope in walker.scopes[1:]:
        if scope.name.lower() in listed and "private" not in scope.traits:
            scope.traits = ("test",)


def _tests_listed(scope: Scope) -> list[str]:
    calls = scope.calls if scope.name.lower() in _TEST_LISTS else ()
    firsts = (c.arguments[:1] for c in calls if last_name(c.callee) not in _NOT_TESTS)
    return [each.value.lower() for first in firsts for each in first if type(each) is Text]


def procedure(walker: Walker, node: Node) -> None:
    name, parameters = node.child_by_field_name("name"), node.child_by_field_name("parameters")
    export = node.child_by_field_name("export")
    header = export or parameters or name or node
    scope = walker.new_scope("function", name_of(walker, name), node, parameters)
    annotations, scope.doc, scope.start_line = _above(walker, node)
    scope.signature = " ".join([*annotations, _header(walker, node, header)])
    for each in parameters.children_by_field_name("parameter") if parameters else ():
        spelt = name_of(walker, each.child_by_field_name("name"))
        scope.parameters.append(Parameter(spelt.lower()))
    if _TEST.search(scope.signature):
        scope.traits = ("test",)
    elif not export and scope.name.lower() not in CONSTRUCTORS:
        scope.traits = ("private",)
    shared = {each.name.lower() for each in walker.scope.variables}
    with walker.inside(scope, bind=False) as defined:
        walker.outer_names = dict.fromkeys(shared - scope.bindings.keys(), 0)
        if extension := EXTENSION.search(scope.signature):
            walker.read_attribute(Imported(EXTENDED), extension[2], scope.start_line)
        _documented_types(walker, scope)
        for statement in node.named_children:
            if statement.start_byte >= header.end_byte:
                walker.visit(statement)
        _keep_variables_apart(scope)
    walker.bind_also(scope.name, defined, scope.line)


def _header(walker: Walker, node: Node, last: Node) -> str:
    """On one line, without the comments that often follow each parameter."""
    text = walker.source[node.start_byte : last.end_byte].decode()
    text = " ".join(_COMMENT.sub(lambda found: found[1] or "", text).split())
    return restore(text)[:MAX_SIGNATURE_CHARS]


def _documented_types(walker: Walker, scope: Scope) -> None:
    """The standard comment gives types: `Заказ - ДокументОбъект.Заказ - что провести`."""
    for name, kind, item in _DOCUMENTED.findall(scope.doc or ""):
        value = Imported(f"{INSTANCE}{_OBJECT_KINDS[kind]}.{item}")
        if not name:
            scope.returns.append(value)
        elif name.lower() in scope.bindings:
            walker.bind_also(name, value, scope.line)


def _keep_variables_apart(scope: Scope) -> None:
    """`Цена = Цена()` is usual: a variable never hides a procedure."""
    for call in scope.calls:
        for binding in scope.bindings.get(call.callee.id, ()) if type(call.callee) is Name else ():
            binding.visible = False


def variables(walker: Walker, node: Node) -> None:
    line = line_of(node)
    for child in node.named_children:
        if child.type == "identifier":
            name = name_of(walker, child)
            walker.outer_names.pop(name.lower(), None)
            walker.bind(name, None, line)
            if walker.position == 0:
                signature, doc = restore(walker.signature(node)), _above(walker, node)[1]
                walker.scope.variables.append(Variable(name, line, line, signature, doc))


def _above(walker: Walker, node: Node) -> tuple[list[str], str | None, int]:
    """A definition's annotations, its comment, and the line of the first annotation."""
    annotations: list[str] = []
    comment: list[str] = []
    start_line = line_of(node)
    for distance, text in enumerate(lines_above(walker, node), 1):
        if not text.startswith("//") or text.startswith(DIRECTIVE):
            break
        if text.startswith(ANNOTATION):
            annotations.insert(0, text[2:].partition(" //")[0])
            start_line = line_of(node) - distance
        else:
            comment.insert(0, text.lstrip("/").removeprefix(" "))
    return annotations, "\n".join(comment).strip() or None, start_line
