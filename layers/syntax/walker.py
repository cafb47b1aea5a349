"""The one walk over a syntax tree. A language's handlers record what they find through it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from opora.layers.syntax.branching import Fork, Versions
from opora.layers.syntax.expressions import (
    Argument,
    Attribute,
    Defined,
    Expr,
    Imported,
    Name,
    Result,
    Subscript,
    dotted_name,
)
from opora.layers.syntax.facts import (
    CLASS_KINDS,
    FUNCTION_KINDS,
    Binding,
    Call,
    Import,
    Scope,
    Store,
    Variable,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from opora.layers.syntax.language import Language

Handlers = dict[int, Callable[["Walker", "Node"], Expr]]

# A level takes up to five Python frames, and the interpreter allows a thousand.
MAX_DEPTH = 150
MAX_SIGNATURE_CHARS = 400


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def end_line_of(node: Node) -> int:
    row, column = node.end_point
    return row + 1 if column else max(row, line_of(node))


def parts_of(node: Node | None) -> list[Node]:
    """A node's named children, without the comments that may stand anywhere among them."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts_of(node)), None)


def skip(_walker: Walker, _node: Node) -> None:
    """The handler for a node that holds nothing of interest."""


class Walker:
    def __init__(
        self, language: Language, handlers: Handlers, source: bytes, line_count: int
    ) -> None:
        self.source = source
        self.scope = Scope("module", "", None, 1, 1, line_count)
        self.scopes = [self.scope]
        self.position = 0  # of the present scope in `scopes`
        self.versions: Versions = {}
        self.has_left = False  # by a return, raise or jump, so this point leads nowhere
        self.conditions = 0  # the branches and loops around this point
        self.loops: list[Fork] = []
        self.outer_names: dict[str, int] = {}  # declared to be another scope's, as by `global`
        self.problem: str | None = None
        self._handlers = handlers
        self._ignores_case = language.ignores_case
        self._overloads = language.overloads
        self._depth = 0
        # In ASCII a byte's offset is a character's too, so a node's text needs no decoding.
        self._ascii = source.decode() if source.isascii() else ""
        self._assumed_attributes: set[str] = set()

    def walk(self, root: Node) -> None:
        self.visit(root)
        self._hide_overwritten()

    def visit(self, node: Node | None) -> Expr:
        """Record what a node holds, and return its value."""
        if node is None:
            return None
        depth = self._depth
        if depth >= MAX_DEPTH:
            self.problem = self.problem or f"nested too deeply at line {line_of(node)}"
            return None
        self._depth = depth + 1
        value = self._handlers[node.kind_id](self, node)
        self._depth = depth
        return value

    def visit_children(self, node: Node) -> Expr:
        for child in node.named_children:
            self.visit(child)
        return None

    def field(self, node: Node, name: str) -> Expr:
        return self.visit(node.child_by_field_name(name))

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        if self._ascii:
            return self._ascii[node.start_byte : node.end_byte]
        return self.source[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def key(self, name: str) -> str:
        """The spelling under which a name is bound and looked up."""
        return name.lower() if self._ignores_case else name

    def signature(self, node: Node, body: Node | None = None) -> str:
        """A node's text up to its body, on one line."""
        end = min(body.start_byte if body else node.end_byte, node.start_byte + 4_000)
        words = self.source[node.start_byte : end].decode("utf-8", "ignore").split()
        line = " ".join(words).replace("( ", "(").replace(", )", ")").replace(" )", ")")
        return line if len(line) <= MAX_SIGNATURE_CHARS else line[:MAX_SIGNATURE_CHARS] + "…"

    # Uses.

    def read_name(self, name: str, line: int) -> Name:
        if self._ignores_case:
            name = name.lower()
        versions = self.versions.get(name, ())
        read = Name(name, line, versions)
        if (
            not versions
            or self.scope.kind not in FUNCTION_KINDS
            or type(self.scope.bindings[name][versions[0]].value) in (Defined, Imported)
        ):
            self.scope.reads.append(read)
        return read

    def read_attribute(self, of: Expr, name: str, line: int) -> Attribute:
        read = Attribute(of, name.lower() if self._ignores_case else name, line)
        dotted = dotted_name(read) if read.name in self._assumed_attributes else None
        if dotted and (versions := self.versions.get(dotted)):
            read.local = Name(dotted, line, versions)
        self.scope.reads.append(read)
        return read

    def read_item(self, of: Expr, index: Expr, line: int) -> Subscript:
        read = Subscript(of, index, line)
        self.scope.reads.append(read)
        return read

    def unread(self, expression: Expr) -> Expr:
        """Take back the read just recorded: it is a callee, a base or an assignment's target."""
        if self.scope.reads and self.scope.reads[-1] is expression:
            self.scope.reads.pop()
        return expression

    def unread_since(self, start: int, expression: Expr) -> None:
        """`unread` for a read that may not be the last, but is at `start` or later."""
        reads = self.scope.reads
        reads[start:] = [each for each in reads[start:] if each is not expression]

    def call(
        self, callee: Expr, arguments: list[Expr], keywords: dict[str, Expr], line: int
    ) -> Result:
        conditions = self.conditions + bool(self.scope.returns)
        self.scope.calls.append(Call(callee, arguments, keywords, line, conditions))
        return Result(len(self.scope.calls) - 1)

    # Bindings.

    def bind(self, name: str, value: Expr, line: int, annotation: Expr = None) -> None:
        """Give a name a value in this scope, in place of its earlier ones."""
        name = self.key(name)
        binding = Binding(value, annotation, self.position, line)
        if name in self.outer_names:
            self.scopes[self.outer_names[name]].bindings.setdefault(name, []).append(binding)
            self.assume(name, value, line)
        else:
            self._put(name, binding)

    def bind_also(self, name: str, value: Expr, line: int) -> None:
        """Give a name one more value: an overload, or an item added to a collection."""
        earlier = self.versions.get(self.key(name), ())
        self._put(self.key(name), Binding(value, None, self.position, line), earlier)

    def assume(self, name: str, value: Expr, line: int, annotation: Expr = None) -> None:
        """Bind a name or a dotted chain for the code that follows, unseen by other scopes."""
        name = self.key(name)
        self._assumed_attributes.add(name.rpartition(".")[2])
        self._put(name, Binding(value, annotation, self.position, line, visible=False))

    def bind_import(self, alias: str | None, module: str, name: str | None, line: int) -> None:
        """Record an import. The alias `*` takes every name; None binds nothing."""
        self.scope.imports.append(Import(module, name, line))
        if alias:
            (self.bind_also if alias == "*" else self.bind)(alias, Imported(module, name), line)

    def list_variable(self, name: str, statement: Node, doc: str | None = None) -> None:
        """Put a variable into C1, if this scope is a module or a class."""
        if self.scope.kind not in FUNCTION_KINDS:
            lines = line_of(statement), end_line_of(statement)
            self.scope.variables.append(Variable(name, *lines, self.signature(statement), doc))

    def store(self, target: Attribute | Subscript, value: Expr, annotation: Expr = None) -> None:
        self.scope.stores.append(Store(target, value))
        if type(target) is Attribute:
            self.bind_field(target, value, annotation)
            if dotted := dotted_name(target):
                self.assume(dotted, None if annotation else value, target.line)

    def bind_field(self, target: Attribute, value: Expr, annotation: Expr = None) -> None:
        """If the target is `self.x`, record the value as one that the class's field may have."""
        scope = self.scope
        while type(target.of) is Name and scope.kind in FUNCTION_KINDS:
            parent = self.scopes[scope.parent or 0]
            if parent.kind in CLASS_KINDS:
                first = scope.parameters[0] if scope.parameters else None
                if first and first.kind == "receiver" and first.name == target.of.id:
                    binding = Binding(value, annotation, self.position, target.line)
                    parent.fields.setdefault(target.name, []).append(binding)
            scope = parent

    def _put(self, name: str, binding: Binding, earlier: tuple[int, ...] = ()) -> None:
        bindings = self.scope.bindings.setdefault(name, [])
        self.versions[name] = (*earlier, len(bindings))
        bindings.append(binding)

    # Scopes.

    def new_scope(self, kind: str, name: str, node: Node, body: Node | None) -> Scope:
        """A definition, whose header the handler fills in before it calls `inside`."""
        line = line_of(node)
        signature = self.signature(node, body)
        return Scope(kind, name, self.position, line, line, end_line_of(node), signature)

    @contextmanager
    def inside(self, scope: Scope, bind: bool = True) -> Iterator[Defined]:
        """Walk a definition's body with its parameters bound; then bind its name outside."""
        outer = self.scope, self.position, self.versions, self.has_left, self.loops
        outer_names, self.outer_names = self.outer_names, {}
        conditions, self.conditions = self.conditions, 0
        self.scope, self.position, self.versions = scope, len(self.scopes), {}
        self.has_left, self.loops = False, []
        self.scopes.append(scope)
        defined = Defined(self.position)
        for position, parameter in enumerate(scope.parameters):
            self.bind(parameter.name, Argument(position), scope.line)
        yield defined
        self._hide_overwritten()
        self.scope, self.position, self.versions, self.has_left, self.loops = outer
        self.outer_names, self.conditions = outer_names, conditions
        if bind:
            name = f"{scope.owner}.{scope.name}" if scope.owner else scope.name
            (self.bind_also if self._overloads else self.bind)(name, defined, scope.line)

    @contextmanager
    def block(self) -> Iterator[None]:
        """What is assumed in here ends with the block, as a comprehension's variables do."""
        before = self.versions
        self.versions = dict(before)
        yield
        for name, versions in self.versions.items() - before.items():
            if versions and not self.scope.bindings[name][versions[-1]].visible:
                self.versions[name] = before.get(name, ())

    def _hide_overwritten(self) -> None:
        # A closure may run at any point of its function; a module or class is seen when complete.
        if self.scope.kind in FUNCTION_KINDS:
            return
        for name, bindings in self.scope.bindings.items():
            if len(bindings) > 1:
                last = [each for each in self.versions.get(name, ()) if bindings[each].visible]
                for version, binding in enumerate(bindings):
                    if last and version not in last and binding.scope == self.position:
                        binding.visible = False
