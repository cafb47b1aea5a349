"""The stretch of history that a question asks about: since a tag, between two, the last week."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from opora.data import read_toml

# How many words before a point may say what it is: "since the release 1.2".
CUE_REACH = 3
# An earlier number is no year, but a port or a ticket.
EARLIEST_YEAR = 1990
MAX_HOURS = 100 * 365 * 24

_TOKEN = re.compile(r"\w+(?:[-/.+]\w+)*")
_VERSION = re.compile(r"v?\d+(?:\.\d+)+(?:[-+]?\w+)*|v\d+|(?=.*\d)[0-9a-f]{7,40}")
_DATES = ("%Y-%m-%d", "%d.%m.%Y", "%Y-%m", "%Y")


class Point(NamedTuple):
    name: str  # as the answer calls it
    time: datetime | None  # none for a version that the repository does not know
    commit: str | None = None


class Period(NamedTuple):
    words: str = ""  # of the question, which are then no part of its subject
    start: Point | None = None
    end: Point | None = None


class _Mention(NamedTuple):
    """A ref, which is one point; or a day, month or year, which has two ends."""

    at: int  # among the question's words
    first: Point
    last: Point


def read_period(question: str, now: datetime, find_ref: Callable[[str], Point | None]) -> Period:
    """A ref alone, as in "what changed in 2.1", is the period's end."""
    typed = _TOKEN.findall(question)
    words = _with_months_as_dates(typed, now)
    mentions = list(_mentions(words, now, find_ref))[:2]
    if not mentions:
        return _recent_period(words, now)
    said = [word for m in mentions for word in (*_cues_before(words, m.at), typed[m.at])]
    said += [was for was, word in zip(typed, words, strict=True) if not word]
    return Period(" ".join(said), *_ends(words, mentions, now))


def _ends(
    words: Sequence[str], mentions: Sequence[_Mention], now: datetime
) -> tuple[Point | None, Point | None]:
    if len(mentions) == 2:
        earlier, later = sorted(mentions, key=lambda mention: mention.first.time or now)
        return earlier.first, later.last
    ((at, first, last),) = mentions
    if _cues_before(words, at, "since"):
        return first, None
    if _cues_before(words, at, "before") or first == last:
        return None, first
    return first, last


def _with_months_as_dates(typed: Sequence[str], now: datetime) -> list[str]:
    """In "since 5 March 2025", "March" becomes 2025-03-05, and the numbers become empty.

    With no year, it is the latest such month. With no cue before it, "may" is no month.
    """
    words = ["", *typed, "", ""]
    for at, word in enumerate(typed, 1):
        month = _value_of(word, read_toml("answers/company/periods")["months"])
        if not month or not _cues_before(words, at):
            continue
        day, year = "", str(now.year - (month > now.month))
        for near in (at - 1, at + 1, at + 2):
            if re.fullmatch(r"\d{4}", words[near]):
                year, words[near] = words[near], ""
            elif re.fullmatch(r"\d\d?", words[near]) and not day:
                day, words[near] = f"-{words[near]}", ""
        words[at] = f"{year}-{month}{day}"
    return words[1:-2]


def _mentions(
    words: Sequence[str], now: datetime, find_ref: Callable[[str], Point | None]
) -> Iterator[_Mention]:
    for at, word in enumerate(words):
        # A branch may be called `docs`, so a plain word is a ref only after "since".
        may_be_ref = not word.isalpha() or _cues_before(words, at, "since", reach=2)
        if word and may_be_ref and (point := find_ref(word)):
            yield _Mention(at, point, point)
        elif (days := _days_of(word)) and EARLIEST_YEAR <= days[0].year <= now.year + 1:
            yield _Mention(at, _point(days[0], time.min), _point(days[1], time.max))
        elif _VERSION.fullmatch(word):
            yield _Mention(at, Point(word, None), Point(word, None))


def _days_of(word: str) -> tuple[date, date] | None:
    """The first and the last day of a written day, month or year."""
    for form in _DATES if word[:1].isdecimal() else ():
        with suppress(ValueError):
            first = datetime.strptime(word, form).date()
            month = first.month if "%m" in form else 12
            day = first.day if "%d" in form else monthrange(first.year, month)[1]
            return first, date(first.year, month, day)
    return None


def _recent_period(words: Sequence[str], now: datetime) -> Period:
    """As in "the last two weeks". With no such cue, "month" is a subject: "the month picker"."""
    vocabulary = read_toml("answers/company/periods")
    for at, word in enumerate(words):
        named_day = _value_of(word, vocabulary["days_ago"])
        unit = _value_of(word, vocabulary["hours_in"])
        if named_day is not None:
            said, hours = [word], named_day * 24
        elif unit is not None:
            before = words[at - 1] if at else ""
            is_digits = before.isdecimal() and len(before) < 4
            count = int(before) if is_digits else _value_of(before, vocabulary["counts"])
            cues = _cues_before(words, at, "recent")
            if not (cues or count):
                continue
            said, hours = [*cues, *([before] if count else []), word], (count or 1) * unit
        else:
            continue
        start = now - timedelta(hours=min(hours, MAX_HOURS))
        return Period(" ".join(said), _point(start.date(), time.min))
    return Period()


def _cues_before(words: Sequence[str], at: int, *kinds: str, reach: int = CUE_REACH) -> list[str]:
    """The cue words of these kinds, or of any, that stand shortly before a word."""
    cues = read_toml("answers/company/periods")["cues"]
    pattern = "|".join(cues[kind] for kind in kinds or cues)
    return [word for word in words[max(at - reach, 0) : at] if re.fullmatch(pattern, word.lower())]


def _value_of(word: str, by_pattern: dict[str, int]) -> int | None:
    return next((n for each, n in by_pattern.items() if re.fullmatch(each, word.lower())), None)


def _point(day: date, moment: time) -> Point:
    return Point(day.isoformat(), datetime.combine(day, moment))
