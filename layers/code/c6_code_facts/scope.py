"""One scope as the finders of effects see it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.frame import Frame
from opora.layers.semantics.project import Project
from opora.layers.semantics.values import String
from opora.layers.syntax import expressions as ex
from opora.layers.syntax.facts import Binding, Call

MAX_DEPTH = 6
# Calls that give back, for this purpose, the text of their first argument.
_TRANSPARENT = frozenset(
    {"str", "text", "dedent", "_", "Sprintf"}
    | {"Path", "Request", "abspath", "realpath", "expanduser", "fspath"}
)


class Effect(NamedTuple):
    kind: str
    value: str
    access: str | None
    line: int


class ScopeView:
    def __init__(self, project: Project, definition: Definition) -> None:
        self.project, self.definition, self.scope = project, definition, definition.scope

    @cached_property
    def frame(self) -> Frame:
        return self.project.frame(self.definition)

    def call_of(self, expression: ex.Expr) -> Call | None:
        return self.scope.calls[expression.call] if type(expression) is ex.Result else None

    def call_in(self, binding: Binding) -> Call | None:
        """None too if an inner scope makes the binding, for the call is then among its own."""
        return self.call_of(binding.value) if binding.scope == self.definition.position else None

    def assigned(self, expression: ex.Expr) -> Iterator[ex.Expr]:
        """What this scope has assigned to a variable that is read here."""
        if type(expression) is ex.Name:
            for version in expression.versions:
                binding = self.scope.bindings[expression.id][version]
                if binding.scope == self.definition.position:
                    yield binding.value

    def constant(self, expression: ex.Expr) -> str | None:
        """The one string that an expression always is."""
        if type(expression) is ex.Text:
            return expression.value
        values = self.frame.evaluate(expression)
        is_one = len(values) == 1 and type(values[0]) is String and values[0].complete
        return values[0].text if is_one and type(values[0]) is String else None

    def text(self, expression: ex.Expr, depth: int = 0) -> str:
        """A string or a command's words, with `{name}` for each part that is not constant."""
        if type(expression) is ex.Text:
            return expression.value
        if type(expression) is ex.Constant:
            return expression.text
        built = self._built(expression, depth + 1) if depth < MAX_DEPTH else None
        if built is None and isinstance(expression, ex.Name | ex.Attribute):
            built = self.constant(expression)
        return built if built is not None else "{" + (self._spelling(expression) or "…") + "}"

    def _built(self, expression: ex.Expr, depth: int) -> str | None:
        def joined(separator: str, parts: list[ex.Expr]) -> str:
            return separator.join([self.text(part, depth) for part in parts[:24]])

        if type(expression) is ex.Template:
            return joined("", expression.parts)
        if type(expression) is ex.Collection:
            return joined(" ", expression.items)
        if type(expression) is ex.Derived and expression.how == "spread":
            return self.text(expression.of, depth)
        if type(expression) is ex.Operation:
            operands = expression.operands
            if expression.operator in ("+", "/"):
                is_list = ex.Collection in map(type, operands)
                return joined("/" if expression.operator == "/" else " " * is_list, operands)
            return self.text(operands[0], depth) if expression.operator == "%" else None
        if call := self.call_of(expression):
            return self._returned(call, depth)
        assigned = list(self.assigned(expression))
        text = self._assigned_text(assigned, depth)
        return text if text and not is_unknown(text) else None

    def _assigned_text(self, assigned: list[ex.Expr], depth: int) -> str | None:
        # `command.append(...)` only adds to the words that the list starts with.
        starts = [e for e in assigned if not (type(e) is ex.Operation and e.operator == "add")]
        if len(starts) != 1:
            return None
        return self.text(starts[0], depth) + " {…}" * (len(assigned) > 1)

    def _returned(self, call: Call, depth: int) -> str | None:
        callee, name = call.callee, ex.last_name(call.callee)
        if name in ("format", "strip") and type(callee) is ex.Attribute:
            return self.text(callee.of, depth)
        if (ex.dotted_name(callee) or "").lower().endswith("path.join"):
            return "/".join([self.text(part, depth) for part in call.arguments])
        if call.arguments and name in _TRANSPARENT:
            return self.text(call.arguments[0], depth)
        return None

    def _spelling(self, expression: ex.Expr) -> str | None:
        if call := self.call_of(expression):
            name = ex.last_name(call.callee)
            return name and f"{name}()"
        if type(expression) is ex.Subscript and type(expression.index) is ex.Text:
            return expression.index.value
        return ex.dotted_name(expression) or ex.last_name(expression)


def is_unknown(text: str) -> bool:
    """Whether what `ScopeView.text` gave is a single `{hole}`."""
    return text.startswith("{") and text.endswith("}") and text.count("{") == 1


def argument(call: Call, position: int | None, keywords: str = "") -> ex.Expr:
    if position is not None and position < len(call.arguments):
        return call.arguments[position]
    return next((call.keywords[each] for each in keywords.split() if each in call.keywords), None)
