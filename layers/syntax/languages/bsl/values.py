"""Expressions."""

from tree_sitter import Node

from opora.layers.syntax.expressions import (
    Attribute,
    Choice,
    Constant,
    Expr,
    Imported,
    Name,
    Operation,
    Result,
    Text,
    dotted_name,
)
from opora.layers.syntax.languages.bsl.layout import KINDS
from opora.layers.syntax.languages.bsl.modules import FORM_OBJECT, INSTANCE, THIS
from opora.layers.syntax.languages.bsl.repair import NEW, USE, restore, words
from opora.layers.syntax.walker import Walker, line_of, parts_of

CONSTRUCTORS = ("присозданииобъекта", "onobjectcreate")
_THIS = ("этотобъект", "этаформа", "thisobject", "thisform")
_MODULE_BY_NAME = ("общиймодуль", "commonmodule")
_FORM_VALUE = ("реквизитформывзначение", "formattributetovalue")
_CALLBACKS = ("описаниеоповещения", "notifydescription", "callbackdescription")
_IDLE_HANDLERS = ("подключитьобработчикожидания", "attachidlehandler")
# Methods of a manager that give the object itself.
_MAKERS = words(
    """создать create создатьэлемент createitem создатьгруппу createfolder создатьдокумент
    createdocument создатьнаборзаписей createrecordset создатьузел createnode создатьзадачу
    createtask создатьбизнеспроцесс createbusinessprocess создатьсчет createaccount"""
)
_GET_OBJECT = ("получитьобъект", "getobject")


def name_of(walker: Walker, node: Node | None) -> str:
    return restore(walker.text(node))


def identifier(walker: Walker, node: Node) -> Expr:
    name = name_of(walker, node)
    if name.lower() in _THIS:
        return Imported(THIS)
    return Name(NEW, 0) if name == NEW else walker.read_name(name, line_of(node))


def inner(walker: Walker, node: Node) -> Expr:
    parts = parts_of(node)
    return walker.visit(parts[0]) if len(parts) == 1 else walker.visit_children(node)


def string(walker: Walker, node: Node) -> Text:
    lines = (walker.text(line) for line in parts_of(node))
    return Text("\n".join(lines).replace('""', '"'))


def constant(walker: Walker, node: Node) -> Expr:
    return inner(walker, node) or Constant(walker.text(node))


def binary(walker: Walker, node: Node) -> Expr:
    # A message or a query is often joined from more parts than the walker may go deep.
    operands: list[Expr] = []
    operators, pending = set(), [node]
    while pending:
        part = pending.pop()
        if part.type in ("binary_expression", "expression"):
            pending += reversed(parts_of(part))
        elif part.type == "operator":
            operators.add(walker.text(part))
        else:
            operands.append(walker.visit(part))
    return Operation("+", operands) if operators == {"+"} else None


def ternary(walker: Walker, node: Node) -> Choice:
    walker.field(node, "condition")
    return Choice([walker.field(node, "consequence"), walker.field(node, "alternative")])


def chain(walker: Walker, node: Node) -> Expr:
    """`a.b[c].d()`, which the grammar nests to the left."""
    steps: list[Node] = []
    while node.type in ("access", "property_access", "call_expression") and node.child_count:
        node, *rest = parts_of(node)
        steps += reversed(rest)
    value = walker.visit(node)
    for step in reversed(steps):
        is_new = type(value) is Name and value.id == NEW
        if step.type == "index":
            value = walker.read_item(value, inner(walker, step), line_of(step))
        elif is_new:
            value = _new(walker, step)
        elif step.type == "method_call":
            value = _method_call(walker, value, step)
        else:
            value = walker.read_attribute(value, name_of(walker, step), line_of(step))
    return value


def call(walker: Walker, node: Node) -> Expr:
    name, arguments = _name_and_arguments(walker, node)
    if name == USE:
        walker.bind_import(None, _first_text(arguments), None, line_of(node))
        return None
    return _call(walker, Name(name.lower(), line_of(node)), name.lower(), arguments)


def _method_call(walker: Walker, receiver: Expr, node: Node) -> Expr:
    name, arguments = _name_and_arguments(walker, node)
    name = name.lower()
    result = _call(walker, Attribute(receiver, name, line_of(node)), name, arguments)
    if name in _GET_OBJECT and type(receiver) is Result:
        finder = walker.scope.calls[receiver.call].callee  # Справочники.Товары.НайтиПоКоду
        receiver = finder.of if type(finder) is Attribute else None
    if name in _MAKERS or name in _GET_OBJECT:
        manager = dotted_name(receiver) or ""
        if manager.rpartition(".")[0] in KINDS:
            return Imported(INSTANCE + manager)
    return result


def _call(walker: Walker, callee: Name | Attribute, name: str, arguments: list[Expr]) -> Expr:
    result = walker.call(callee, arguments, {}, callee.line)
    text = _first_text(arguments)
    if name in _MODULE_BY_NAME:
        # Its body evaluates the name, so the argument says more than what it returns.
        if text:
            walker.bind_import(None, text, None, callee.line)
        return Imported(text) if text else None
    if name in _FORM_VALUE and text.lower() in ("объект", "object", "отчет", "report"):
        return Imported(FORM_OBJECT)
    if name in _IDLE_HANDLERS and text:
        walker.scope.reads.append(Name(text.lower(), callee.line))
    for argument in arguments:
        _named_procedure(walker, argument, callee.line)
    return result


def _named_procedure(walker: Walker, argument: Expr, line: int) -> None:
    """Background jobs are started by name: `ФоновыеЗадания.Выполнить("Обмен.Выгрузить")`."""
    names = argument.value.split(".") if type(argument) is Text else []
    if 1 < len(names) < 4 and all(map(str.isidentifier, names)):
        walker.read_attribute(Imported(".".join(names[:-1])), names[-1], line)


def _new(walker: Walker, node: Node) -> Expr:
    name, arguments = _name_and_arguments(walker, node)
    if name == NEW:
        name, arguments = _first_text(arguments), []
    if name.lower() in _CALLBACKS:
        # The second pair, where there is one, names the handler of errors.
        for procedure, module in zip(arguments[::3], arguments[1::3], strict=False):
            if type(procedure) is Text:
                walker.read_attribute(module, procedure.value, line_of(node))
    made = Imported(INSTANCE + name) if name else None
    russian, english = CONSTRUCTORS
    walker.read_attribute(made, english if name.isascii() else russian, line_of(node))
    return made


def _name_and_arguments(walker: Walker, node: Node) -> tuple[str, list[Expr]]:
    arguments = [walker.visit(each) for each in parts_of(node.child_by_field_name("arguments"))]
    return name_of(walker, node.child_by_field_name("name") or node), arguments


def _first_text(arguments: list[Expr]) -> str:
    return arguments[0].value if arguments and type(arguments[0]) is Text else ""
