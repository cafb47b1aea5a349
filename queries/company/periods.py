"""The stretch of history that a question asks about: since a tag, between two, the last week."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from opora.data import read_toml

_TOKEN = re.compile(r"\w+(?:[-/.+]\w+)*")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+(?:[-+]?\w+)*|v\d+|(?=.*\d)[0-9a-f]{7,40}")
_DATES = ("%Y-%m-%d", "%d.%m.%Y", "%Y-%m")


class Point(NamedTuple):
    name: str  # as the answer calls it
    time: datetime | None  # none for a version that the repository does not know
    commit: str | None = None


class Period(NamedTuple):
    words: str = ""  # of the question, which are then no part of its subject
    start: Point | None = None
    end: Point | None = None


def read_period(question: str, now: datetime, find_ref: Callable[[str], Point | None]) -> Period:
    """With one point that is not a start, as in "what changed in 2.1", that point is the end."""
    words = read_toml("answers/company/names")
    tokens = _TOKEN.findall(question)
    starts = [token.lower() in words["since"].split() for token in tokens]
    points = list(_points(tokens, starts, find_ref))
    if points:
        said = " ".join(tokens[at] for at, _ in points)
        if len(points) > 1:
            return Period(said, points[0][1], points[1][1])
        ((at, point),) = points
        is_start = any(starts[max(at - 3, 0) : at]) or (point.time and not point.commit)
        return Period(said, point) if is_start else Period(said, None, point)
    for at, token in enumerate(tokens):
        for unit, days in words["days"].items():
            if re.fullmatch(unit, token.lower()):
                before = tokens[at - 1] if at else ""
                count = int(before) if before.isdecimal() and len(before) < 4 else 1
                start = datetime.combine(now.date(), datetime.min.time())
                start -= timedelta(min(count * days, 36_500))
                said = f"{before} {token}" if before.isdecimal() else token
                return Period(said, Point(start.date().isoformat(), start))
    return Period()


def _points(
    tokens: list[str], starts: list[bool], find_ref: Callable[[str], Point | None]
) -> Iterator[tuple[int, Point]]:
    for at, token in enumerate(tokens):
        # A branch may be called `docs`, so a plain word is a ref only after "since".
        may_be_ref = any(starts[max(at - 2, 0) : at]) or not token.isalpha()
        if may_be_ref and (point := find_ref(token)):
            yield at, point
        elif date := _date(token):
            yield at, Point(date.date().isoformat(), date)
        elif _VERSION.fullmatch(token):
            yield at, Point(token, None)


def _date(text: str) -> datetime | None:
    for form in _DATES if text[0].isdecimal() else ():
        try:
            return datetime.strptime(text, form)
        except ValueError:
            continue
    return None
