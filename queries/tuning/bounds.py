"""How sure a count of labels lets one be, and the threshold that keeps errors within a limit."""

from collections.abc import Sequence
from math import ceil, exp, lgamma, log
from typing import NamedTuple

CONFIDENCE = 0.95
_THRESHOLDS = [step / 100 for step in range(100, -1, -1)]


class Share(NamedTuple):
    part: int
    whole: int

    def __str__(self) -> str:
        if not self.whole:
            return "none to count"
        tail = (1 - CONFIDENCE) / 2
        low = 1 - upper_bound(self.whole - self.part, self.whole, tail)
        return f"{self.part / self.whole:.0%} ({low:.0%} to {upper_bound(*self, tail):.0%})"


class Threshold(NamedTuple):
    value: float
    answered: int
    wrong: int


def upper_bound(part: int, whole: int, risk: float = 1 - CONFIDENCE) -> float:
    """Clopper and Pearson's: any higher rate gives so few with a chance below `risk`.

    >>> round(upper_bound(0, 59), 4)
    0.0495
    """
    low, high = part / whole, 1.0
    while high - low > 1e-6:
        rate = (low + high) / 2
        low, high = (rate, high) if _at_most(part, whole, rate) > risk else (low, rate)
    return high


def answers_needed(max_error: float) -> int:
    """How many confident answers, none of them wrong, show that the rate is within the limit."""
    return ceil(log(1 - CONFIDENCE) / log(1 - max_error))


def safest_threshold(cases: Sequence[tuple[float, bool]], max_error: float) -> Threshold | None:
    """The lowest threshold at which the error rate is shown to be within the limit.

    A case is an estimate and whether its answer is right. Thresholds are tried from the top and the
    first failure ends the search, so trying many does not weaken the bound (fixed-sequence testing,
    as in Angelopoulos and others, "Learn then Test"). Where to start depends on no label.
    """
    enough, best = max(answers_needed(max_error), len(cases) // 4), None
    for value in _THRESHOLDS:
        answered = [is_right for estimate, is_right in cases if estimate >= value]
        if len(answered) >= enough:
            if upper_bound(answered.count(False), len(answered)) > max_error:
                break
            if best is None or len(answered) > best.answered:
                best = Threshold(value, len(answered), answered.count(False))
    return best


def _at_most(part: int, whole: int, rate: float) -> float:
    return sum(
        exp(
            lgamma(whole + 1)
            - lgamma(k + 1)
            - lgamma(whole - k + 1)
            + k * log(rate)
            + (whole - k) * log(1 - rate)
        )
        for k in range(part + 1)
    )
