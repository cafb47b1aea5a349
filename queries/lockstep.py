"""Takes many questions through their stages together, though the code reads as if for one.

Each question runs in a greenlet. At the start of a stage it waits, and the others catch up.
A stage can then work on arrays for all of them; and plain Python runs twice as fast when the
processor's caches hold one stage's code rather than a whole question's.

A question on its own never waits: it is a batch of one, and must get exactly the same result.
Others run while a question waits, so it must not hold a lock or leave shared state half changed.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import copy_context
from itertools import islice
from typing import Any, TypeVar, cast

from greenlet import getcurrent, greenlet

# More gain no speed, and each holds its search in memory.
BATCH_SIZE = 512

Item = TypeVar("Item")
Result = TypeVar("Result")
# A name at which questions only wait, or work that is done for all of them at once.
_Stage = str | Callable[[Sequence[Any]], Sequence[Any]]


class _Runner(greenlet):
    """A class of our own, to tell it from the greenlets that other libraries run."""


def in_lockstep(works: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """The results, in order. They all run in this thread, and the first fault ends them all."""
    left = iter(works)
    while batch := list(islice(left, BATCH_SIZE)):
        yield from _run(batch)


def _run(works: list[Callable[[], Result]]) -> list[Result]:
    results: list[Any] = [None] * len(works)
    # By stage: each waiting runner's number and item. The stage that was reached first goes next.
    waiting: dict[_Stage, list[tuple[int, Any]]] = defaultdict(list)
    runners = list(map(_Runner, works))

    def advance(at: int, *given: object) -> None:
        returned = runners[at].switch(*given)
        if runners[at].dead:
            results[at] = returned
        else:
            stage, item = returned
            waiting[stage].append((at, item))

    try:
        for at, runner in enumerate(runners):
            runner.gr_context = copy_context()
            advance(at)
        while waiting:
            stage = next(iter(waiting))
            numbers, items = zip(*waiting.pop(stage), strict=True)
            for at, result in zip(numbers, stage(items) if callable(stage) else items, strict=True):
                advance(at, result)
    finally:
        for unfinished in filter(None, runners):
            unfinished.throw()
    return results


def together(work: Callable[[Sequence[Item]], Sequence[Result]], item: Item) -> Result:
    """`work([item])[0]`, from one call for all the questions that come to it."""
    if (scheduler := _scheduler()) is None:
        return work([item])[0]
    return cast(Result, scheduler.switch(work, item))


def start_stage(name: str) -> None:
    """Let the other questions that will do the same thing next catch up."""
    if (scheduler := _scheduler()) is not None:
        scheduler.switch(name, None)


def _scheduler() -> greenlet | None:
    current = getcurrent()
    return current.parent if type(current) is _Runner else None
