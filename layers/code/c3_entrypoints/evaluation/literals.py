"""Gathers the entries of a list or dictionary that is built in several statements."""

from collections.abc import Iterable
from typing import NamedTuple

from opora.layers.code.c3_entrypoints.evaluation.values import Entry
from opora.layers.semantics.definitions import Definition
from opora.layers.syntax import expressions as ex

_JOINING = frozenset({"+", "|", "add", "slice"})


class Gathered(NamedTuple):
    entries: tuple[Entry, ...]
    is_mapping: bool


def gather(written: Iterable[tuple[Definition, ex.Expr]]) -> Gathered | None:
    """None if no collection is written out.

    `if debug: urls += [...]` doubles the values that `urls` may have. Taking the entries of all
    of them at once keeps ten such lines from making a thousand readings.
    """
    entries: list[Entry] = []
    kinds: set[type] = set()
    seen: set[tuple[Definition, str, int]] = set()
    pending = list(written)[::-1]
    while pending:
        scope, part = pending.pop()
        if type(part) is ex.Collection:
            kinds.add(ex.Collection)
            entries += (_entry(scope, None, item) for item in part.items)
        elif type(part) is ex.Pairs:
            kinds.add(ex.Pairs)
            entries += (_entry(scope, *pair) for pair in zip(part.keys, part.values, strict=True))
        elif type(part) is ex.Operation and part.operator in _JOINING:
            kinds.update([ex.Collection] if part.operator == "add" else [])
            pending += [(scope, operand) for operand in reversed(part.operands)]
        elif type(part) is ex.Choice:
            pending += [(scope, option) for option in reversed(part.options)]
        elif type(part) is ex.Name and part.versions:
            fresh = [n for n in part.versions if (scope, part.id, n) not in seen]
            seen.update((scope, part.id, n) for n in fresh)
            bindings = [scope.scope.bindings[part.id][n] for n in reversed(fresh)]
            pending += [(scope.file.definitions[each.scope], each.value) for each in bindings]
        elif type(part) is not ex.Constant:
            entries.append(Entry(scope, None, part, is_spread=True))
    return Gathered(tuple(entries), ex.Pairs in kinds) if kinds else None


def _entry(scope: Definition, key: ex.Expr, value: ex.Expr) -> Entry:
    if type(value) is ex.Derived and value.how == "spread":
        return Entry(scope, None, value.of, is_spread=True)
    return Entry(scope, key, value)
