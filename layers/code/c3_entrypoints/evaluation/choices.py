"""Reads code once for each way that it can go."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")

# For one call site. Independent choices multiply, and this keeps their product from running away.
MAX_READINGS = 3_000
# A line of search is given up when so much evaluation has brought nothing new.
MAX_FRUITLESS_STEPS = 1_500
# A search is allowed one such line for every two findings, up to this many.
MAX_DEAD_ENDS = 6


class Choices:
    """The branches, callers and loop items of one reading.

    A choice that is met for the first time takes its first option and leaves the others to later
    readings. Met again under the same key it gives the same answer, which is what keeps a prefix
    with its router in `for prefix, router in pairs`.
    """

    __slots__ = ("_later", "_taken", "steps")

    def __init__(self, taken: dict[Hashable, int], later: list[dict[Hashable, int]]) -> None:
        self._taken, self._later = taken, later
        self.steps = 0

    def pick(self, key: Hashable, options: Sequence[T]) -> T:
        if len(options) == 1:
            return options[0]
        if key not in self._taken:
            self._later += [self._taken | {key: n} for n in range(len(options) - 1, 0, -1)]
            self._taken[key] = 0
        return options[min(self._taken[key], len(options) - 1)]


def each_reading(read: Callable[[Choices], Iterable[T]]) -> list[T]:
    """What `read` finds, once each, over every combination of the choices that it makes.

    >>> each_reading(lambda choices: [choices.pick(1, "ab") + choices.pick(2, "xy")])
    ['ax', 'ay', 'bx', 'by']
    """
    pending: list[dict[Hashable, int]] = [{}]
    found: dict[T, None] = {}
    fruitless_steps = dead_ends = older = 0  # `older` were pending before the fruitless readings
    for _ in range(MAX_READINGS):
        taken, count = pending.pop(), len(found)
        older = min(older, len(pending))
        choices = Choices(taken, pending)
        found |= dict.fromkeys(read(choices))
        fruitless_steps += choices.steps
        if len(found) > count:
            fruitless_steps, older = 0, len(pending)
        elif fruitless_steps > MAX_FRUITLESS_STEPS:
            # One item of a list may be hopeless, and the next one plain.
            del pending[older:]
            fruitless_steps, dead_ends = 0, dead_ends + 1
        if not pending or dead_ends > min(len(found) // 2, MAX_DEAD_ENDS):
            break
    return list(found)
