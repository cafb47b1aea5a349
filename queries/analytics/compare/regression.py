"""Whether a change lost too much. A gain on one question never offsets a loss on another."""

import re
from fractions import Fraction
from typing import NamedTuple

from opora.layers.core.errors import InputError
from opora.queries.analytics.compare.comparison import MEASURE_NAMES, Comparison


class Tolerance(NamedTuple):
    """The losses allowed in each measure: so many questions, or a share of those compared."""

    questions: int = 0
    share: Fraction = Fraction(0)

    @classmethod
    def parse(cls, text: str) -> "Tolerance":
        if re.fullmatch("[0-9]{1,18}", text):
            return cls(questions=int(text))
        if number := re.fullmatch(r"([0-9]{0,3}\.?[0-9]{1,18})(%?)", text):
            share = Fraction(number[1]) / (100 if number[2] else 1)
            if share <= 1:
                return cls(share=share)
        raise InputError(
            f"{text!r} is no tolerance",
            "Give a number of questions, as in 3, or a share, as in 2% or 0.02.",
            where="--tolerance",
        )

    def allowed(self, compared: int) -> int:
        return self.questions + int(self.share * compared)


class Regression(NamedTuple):
    measure: str
    lost: int
    allowed: int

    def __str__(self) -> str:
        return f"{MEASURE_NAMES[self.measure]}: {self.lost:,} lost, {self.allowed:,} allowed"


def regressions(comparison: Comparison, tolerance: Tolerance) -> list[Regression]:
    losses = (
        Regression(row["measure"], row["lost"], tolerance.allowed(row["compared"]))
        for row in comparison.accuracy
    )
    return [loss for loss in losses if loss.lost > loss.allowed]
