"""A file writes the same dotted names over and over. Each is linked once for each meaning."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from opora.layers.semantics.frame import Frame
from opora.layers.semantics.links import Link
from opora.layers.syntax.expressions import Attribute, Expr, Name

Subject = TypeVar("Subject")


class Repeats:
    """For one file, whose scopes are entered in turn."""

    def __init__(self) -> None:
        self._known: dict[Hashable, list[Link]] = {}

    def enter(self, frame: Frame) -> None:
        self._frame = frame
        self._in_scope: dict[Hashable, list[Link]] = {}
        scope, language = frame.scope, frame.scope.language
        self._bindings = scope.scope.bindings
        # With overloads, the same name means different things for different arguments.
        self._is_off = language.overloads
        # A name that a scope does not bind means the same throughout the function around it.
        around = scope.outer
        while around.is_class:
            around = around.outer
        self._around = scope if language.implicit_members else around
        # And `self` means the same throughout the class.
        first = scope.scope.parameters[0] if scope.scope.parameters else None
        is_method = first and first.kind == "receiver" and scope.outer.is_class
        is_unchanged = first and len(self._bindings.get(first.name, ())) == 1
        self._receiver = first.name if first and is_method and is_unchanged else None
        self._class = scope.outer, "classmethod" in scope.scope.traits

    def links(
        self, find: Callable[[Frame, Subject], list[Link]], subject: Subject, written: Expr
    ) -> list[Link]:
        frame = self._frame
        chain: tuple[str, ...] = ()
        while type(written) is Attribute and written.local is None:
            chain += (written.name,)
            written = written.of
        if type(written) is not Name or self._is_off:
            return find(frame, subject)
        root = written.id
        if root not in self._bindings:
            shared: Hashable = find, root, chain, self._around
        elif root == self._receiver:
            shared = find, root, chain, self._class
        else:
            shared = None
        if (found := self._known.get(shared)) is not None:
            return found
        own = find, root, chain, written.versions
        if (found := self._in_scope.get(own)) is None:
            guesses = frame.guesses
            found = find(frame, subject)
            if shared and frame.guesses == guesses:
                self._known[shared] = found
            else:
                self._in_scope[own] = found
        return found
