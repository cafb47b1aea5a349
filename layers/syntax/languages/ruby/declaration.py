"""Ruby. A `module` is catalogued as a class."""

from itertools import takewhile

from tree_sitter import Node

from opora.layers.syntax import braces, control_flow, outlining
from opora.layers.syntax.braces import field_text
from opora.layers.syntax.doc_comments import lines_above
from opora.layers.syntax.expressions import (
    Attribute,
    Defined,
    Derived,
    Expr,
    Imported,
    Name,
    Text,
)
from opora.layers.syntax.facts import Binding, Parameter, Raise, Scope, Trait
from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.ruby import modules
from opora.layers.syntax.walker import Walker, line_of, parts_of

_TESTS = ("it", "specify", "test", "scenario")
_ACCESSORS = ("attr_reader", "attr_accessor", "attr_writer")
_BRANCHES = ("if", "unless", "elsif", "case", "while", "until", "if_modifier", "unless_modifier")


def _definition(walker: Walker, kind: str, name: str, node: Node) -> Scope:
    header = [node.child_by_field_name(each) for each in ("name", "parameters", "superclass")]
    last = next(filter(None, reversed(header)), None)
    scope = walker.new_scope(kind, name, node, last and last.next_sibling)
    above = takewhile(lambda line: line.startswith("#"), lines_above(walker, node))
    comment = [line.lstrip("#").removeprefix(" ") for line in above]
    scope.doc = "\n".join(reversed(comment)).strip() or None
    return scope


def _class(walker: Walker, node: Node) -> None:
    scope = _definition(walker, "class", field_text(walker, node, "name").split("::")[-1], node)
    bases = (
        walker.unread(walker.visit(b)) for b in parts_of(node.child_by_field_name("superclass"))
    )
    scope.bases = [each for each in bases if isinstance(each, Name | Attribute | Imported)]
    is_in_namespace = walker.scope.signature.startswith("module ")
    with walker.inside(scope) as defined:
        walker.field(node, "body")
    if is_in_namespace:
        # Other files reopen the namespace, and then see this name without it.
        walker.scopes[0].bindings.setdefault(scope.name, [Binding(defined, None, 0, scope.line)])


def _method(walker: Walker, node: Node) -> None:
    scope = _definition(walker, "function", field_text(walker, node, "name"), node)
    traits: list[Trait] = ["test"] if scope.name.startswith("test_") else []
    traits += ["classmethod"] if node.type == "singleton_method" else []
    listed = parts_of(node.child_by_field_name("parameters"))
    parameters = [
        Parameter(walker.text(each.child_by_field_name("name") or each)) for each in listed
    ]
    body = node.child_by_field_name("body")
    outlining.function(walker, scope, [body], parameters, "self", traits)


def _body(walker: Walker, node: Node) -> None:
    value = braces.inner(walker, node)
    # A body that reaches its method's `end` gives the method's value.
    if node.end_point[0] >= walker.scope.end_line - 2 and walker.scope.kind != "class":
        walker.scope.returns.append(value)


def _block(walker: Walker, node: Node) -> None:
    names = outlining.names_in(walker, node.child_by_field_name("parameters"), "identifier")
    outlining.closure(walker, node, names, [node.child_by_field_name("body")])


def _identifier(walker: Walker, node: Node) -> Expr:
    """A bare word is a call unless a variable has that name."""
    name = walker.text(node)
    scope = braces.owner_of(walker, name)
    if scope and type(scope.bindings[name][-1].value) is not Defined:
        return walker.read_name(name, line_of(node))
    return walker.call(Name(name, line_of(node)), [], {}, line_of(node))


def _field(walker: Walker, node: Node) -> Expr:
    line = line_of(node)
    return walker.read_attribute(walker.read_name("self", line), walker.text(node), line)


def _constant_path(walker: Walker, node: Node) -> Expr:
    name, holder = field_text(walker, node, "name"), field_text(walker, node, "scope")
    if not holder:
        return Imported(name)
    if name in walker.scopes[0].bindings or not holder.replace("::", "").isalnum():
        return walker.read_attribute(walker.field(node, "scope"), name, line_of(node))
    return Imported(holder.strip(":").replace("::", "."), name)


def _assignment(walker: Walker, node: Node) -> Expr:
    value, left = walker.field(node, "right"), node.child_by_field_name("left") or node
    if left.type == "constant":
        outlining.variable(walker, walker.text(left), node, None, value)
    elif left.type == "instance_variable":
        if type(target := walker.unread(_field(walker, left))) is Attribute:
            walker.store(target, value)
    elif left.type in ("call", "element_reference"):
        walker.visit(parts_of(left)[0])
    else:
        for name in outlining.names_in(walker, left, "identifier"):
            walker.bind(name, value if left.type == "identifier" else None, line_of(node))
    return value


def _bound_names(walker: Walker, node: Node) -> None:
    for name in outlining.names_in(walker, node, "identifier"):
        walker.bind(name, None, line_of(node))


def _call(walker: Walker, node: Node) -> Expr:
    method = node.child_by_field_name("method") or node
    name, line = field_text(walker, node, "method") or "call", line_of(method)
    has_receiver, holder = node.child_by_field_name("receiver"), walker.field(node, "receiver")
    arguments = braces.values_in(walker, node.child_by_field_name("arguments"))
    if not has_receiver and _declares(walker, node, name, arguments):
        return None
    walker.field(node, "block")
    callee: Expr = Attribute(holder, name, line) if has_receiver else Name(name, line)
    if name == "new" and has_receiver:
        callee = walker.unread(holder)
    elif name == "super":
        callee = Attribute(Derived("super", None), walker.scope.name, line)
    return walker.call(callee, arguments, {}, line)


def _super(walker: Walker, node: Node) -> Expr:
    callee = Attribute(Derived("super", None), walker.scope.name, line_of(node))
    return walker.call(callee, [], {}, callee.line)


def _declares(walker: Walker, node: Node, name: str, arguments: list[Expr]) -> bool:
    """Acts on a call that is a declaration in all but syntax."""
    texts = [each.value for each in arguments if type(each) is Text]
    block = node.child_by_field_name("block")
    if name in ("require", "require_relative", "autoload") and texts:
        module = f"./{texts[-1]}" if name == "require_relative" else texts[-1]
        walker.bind_import("*", module, None, line_of(node))
    elif name in ("include", "prepend") and walker.scope.kind == "class":
        walker.scope.bases[:0] = (_as_base(walker, each) for each in arguments if each)
    elif name in _ACCESSORS and walker.scope.kind == "class":
        for text in texts:
            outlining.variable(walker, text, node, None, None)
    elif name == "raise" and arguments:
        walker.scope.raises.append(Raise(arguments[0], line_of(node)))
    elif name in _TESTS and texts and block:
        scope = walker.new_scope("function", texts[0], node, block)
        scope.traits = ("test",)
        with walker.inside(scope, bind=False):
            walker.field(block, "body")
    else:
        return False
    return True


def _as_base(walker: Walker, written: Expr) -> Expr:
    """A base is looked up around its class, where the class's own names are not seen."""
    if type(written) is Name and written.versions:
        own = walker.scope.bindings[written.id][-1].value
        return own if type(own) is Defined else None
    return written


def _string(walker: Walker, node: Node) -> Expr:
    walker.visit_children(node)
    text = walker.text(node)
    return Text(text[1:]) if node.type == "simple_symbol" else braces.quoted(walker, node)


RUBY = Language(
    name="ruby",
    suffixes=(".rb", ".rake"),
    interpreters=("ruby",),
    grammar="tree_sitter_ruby:language",
    handlers={
        "class": _class,
        "module": _class,
        "method": _method,
        "singleton_method": _method,
        "body_statement": _body,
        "block": _block,
        "do_block": _block,
        "lambda": _block,
        "assignment": _assignment,
        "operator_assignment": _assignment,
        "exception_variable": _bound_names,
        **dict.fromkeys(_BRANCHES, outlining.branches),
        "return": control_flow.return_,
        "call": _call,
        "super": _super,
        "identifier": _identifier,
        "constant": braces.identifier,
        "scope_resolution": _constant_path,
        "instance_variable": _field,
        "self": braces.identifier,
        "string": _string,
        "simple_symbol": _string,
        "binary": braces.binary,
        "parenthesized_statements": braces.inner,
    },
    test_globs=("*_test.rb", "*_spec.rb", "test_*.rb"),
    set_up_methods=("setup",),
    locate=modules.locate,
    neighbours=modules.neighbours,
    reexports=2,
    implicit_members=True,
    constructors=("initialize",),
)
