"""Remembered answers, with what each depended on.

No answer may depend on what was asked before it, or the rows would depend on how files were
shared among workers. So inference never cuts a cycle where it happens to meet it. Each step
spends fuel instead, and an answer that ran out is kept only for the same amount of fuel.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

from msgspec import Struct

if TYPE_CHECKING:
    from opora.layers.semantics.project import Project

FUEL = 6

Step = TypeVar("Step", bound=Callable[..., Any])


class _Entry(Struct, eq=False, gc=False):
    """An answer, with the keys and the other answers that it rests on."""

    answer: Any
    sources: tuple[str | _Entry, ...]
    fuel_needed: int = 0


class Memo:
    def __init__(self) -> None:
        self.entries: dict[object, dict[Hashable, _Entry]] = defaultdict(dict)  # by step
        self.fuel = self.least_fuel = FUEL
        # Notes a key, or a remembered answer, as a source of the answer being worked out.
        self.depend_on: Callable[[str | _Entry], None] = deque[str | _Entry](maxlen=0).append

    def work_out(self, step: Callable[..., Any], first: object, others: tuple[Any, ...]) -> _Entry:
        sources: set[str | _Entry] = set()
        outer, self.depend_on = self.depend_on, sources.add
        try:
            return _Entry(step(first, *others), tuple(sources))
        finally:
            self.depend_on = outer

    @contextmanager
    def tracking(self) -> Iterator[set[str]]:
        keys: set[str] = set()
        fresh: set[str | _Entry] = set()
        outer, self.depend_on = self.depend_on, fresh.add
        try:
            yield keys
        finally:
            self.depend_on = outer
            seen: set[str | _Entry] = set()
            while fresh:
                seen |= fresh
                deeper = [each.sources for each in fresh if type(each) is _Entry]
                fresh = set().union(*deeper) - seen
            keys.update([each for each in seen if type(each) is str])


def remembered(step: Step) -> Step:
    """For a step of `(project, *hashables)` that never leads back to itself."""

    @wraps(step)
    def recall(project: Project, *arguments: Hashable) -> Any:
        memo = project.memo
        known = memo.entries[step]
        entry = known.get(arguments)
        if entry is None:
            entry = known[arguments] = memo.work_out(step, project, arguments)
        memo.depend_on(entry)
        return entry.answer

    return cast(Step, recall)


def inferred(cost: int, when_spent: Any = ()) -> Callable[[Step], Step]:
    """For a step that may lead back to itself. Without `cost` fuel it gives `when_spent`."""

    def decorate(step: Step) -> Step:
        @wraps(step)
        def recall(project: Project, *arguments: Hashable) -> Any:
            memo = project.memo
            fuel = memo.fuel
            if fuel < cost:
                memo.least_fuel = -1
                return when_spent
            entry = memo.entries[step].get(arguments)
            if entry is None or entry.fuel_needed > fuel:
                entry = memo.entries[step, fuel].get(arguments)
            if entry is None:
                entry = _spend(project, cost, step, arguments)
            if fuel - entry.fuel_needed < memo.least_fuel:
                memo.least_fuel = fuel - entry.fuel_needed
            memo.depend_on(entry)
            return entry.answer

        return cast(Step, recall)

    return decorate


def _spend(
    project: Project, cost: int, step: Callable[..., Any], arguments: tuple[Hashable, ...]
) -> _Entry:
    memo = project.memo
    fuel, least_fuel = memo.fuel, memo.least_fuel
    memo.fuel = memo.least_fuel = fuel - cost
    try:
        entry = memo.work_out(step, project, arguments)
        entry.fuel_needed = fuel - memo.least_fuel
    finally:
        memo.fuel, memo.least_fuel = fuel, least_fuel
    ran_out = entry.fuel_needed > fuel
    memo.entries[(step, fuel) if ran_out else step][arguments] = entry
    return entry
