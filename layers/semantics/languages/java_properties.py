"""Kotlin reads `ledger.balance` by calling Java's `getBalance()`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import member
from opora.layers.semantics.values import Instance, Value, Values

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame


def getters(frame: Frame, receivers: Values, name: str) -> list[tuple[Definition, Value]]:
    """Each with its receiver."""
    if frame.scope.language.name != "kotlin":
        return []
    return [
        (method, each)
        for each in receivers
        if type(each) is Instance and type(each.of) is Definition
        for method in member(frame.project, each.of, f"get{name[:1].upper()}{name[1:]}")
        if type(method) is Definition and method.language.name == "java"
        if len(method.scope.parameters) == 1
    ]
