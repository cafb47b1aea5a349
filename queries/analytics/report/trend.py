"""A run's verdicts and failure reasons, period by period."""

from collections import Counter, defaultdict
from datetime import date, datetime
from typing import Any, NamedTuple

from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import Record

sql = SqlFolder(__file__)

MAX_PERIODS = 31
SLICES = 10
# Each unit's length in days and its label, the finest first.
_UNITS = {
    "day": (1, "%d %b"),
    "week": (7, "%d %b"),
    "month": (30, "%b %Y"),
    "quarter": (91, "%b %Y"),
    "year": (365, "%Y"),
}
_PERIODS = "SELECT unnest(generate_series(?::DATE, ?::DATE, ('1 ' || ?)::INTERVAL))::DATE"


class Period(NamedTuple):
    label: str
    # Of "questions", of each verdict and of each failure reason.
    counts: Counter[str]


class Trend(NamedTuple):
    unit: str
    periods: list[Period]
    is_dated: bool = True


def read_trend(db: Connection, run: Record, first: datetime | None, last: datetime | None) -> Trend:
    if first is None or last is None or first.date() == last.date():
        return _by_position(db, run)
    days = (last - first).days
    unit = next((u for u, (size, _) in _UNITS.items() if days / size < MAX_PERIODS - 1), "year")
    counts = _count(db, run, f"date_trunc('{unit}', asked_at)::DATE")
    # A period in which nobody asked keeps its place on the axis, unless a stray date stretches it.
    starts = [day for (day,) in db.execute(_PERIODS, [min(counts), max(counts), unit]).fetchall()]
    shown: list[date] = starts if len(starts) <= MAX_PERIODS + 1 else list(counts)[-MAX_PERIODS:]
    return Trend(unit, [Period(day.strftime(_UNITS[unit][1]), counts[day]) for day in shown])


def _by_position(db: Connection, run: Record) -> Trend:
    rank = "row_number() OVER (ORDER BY position)"
    size = max(1, -(-run["questions"] // SLICES))
    counts = _count(db, run, f"({rank} - 1) // {size}")
    periods = [Period(f"from {number * size + 1:,}", counts[number]) for number in counts]
    return Trend("place in the log", periods, is_dated=False)


def _count(db: Connection, run: Record, period: str) -> dict[Any, Counter[str]]:
    counts: dict[Any, Counter[str]] = defaultdict(Counter)
    rows = db.execute(sql("trend", period=period), {"run": run["run"]}).fetchall()
    for start, name, questions in rows:
        counts[start][name] = questions
    return counts
