"""The types of numeric flags."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from contextlib import suppress

MAX_PORT = 65_535
# DuckDB refuses a LIMIT that is much larger.
MAX_COUNT = 10**18


def at_least(minimum: int, at_most: int = MAX_COUNT) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")
        if int(text) > at_most:
            raise ArgumentTypeError(f"{text!r} is over {at_most:,}")
        return int(text)

    return whole_number


port = at_least(1, at_most=MAX_PORT)


def share(text: str) -> float:
    if (value := _fraction(text)) is None or not 0 < value < 1:
        raise ArgumentTypeError(f"{text!r} is not a share between 0 and 1, such as 0.2")
    return value


def limit(text: str) -> float:
    """A share that may also be none, or all."""
    if (value := _fraction(text)) is None or not 0 <= value <= 1:
        raise ArgumentTypeError(f"{text!r} is not a share from 0 to 1, such as 0.05 or 5%")
    return value


def _fraction(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    return None
