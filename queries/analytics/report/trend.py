"""The periods along the trend's axis."""

from datetime import date, timedelta
from typing import NamedTuple

from opora.layers.warehouse.connections import Connection

MAX_PERIODS = 31
SLICES = 10
# An earlier date is no real one, but a zero time or a spreadsheet's empty cell.
EARLIEST = date(2000, 1, 1)
# Up to this share of the rows at either end may be strays, if they are far from the rest.
STRAY_SHARE = 0.05
MIN_STRAY_GAP = timedelta(days=90)
# Each unit's length in days and its label, the finest first.
_UNITS = {
    "day": (1, "{0.day} {0:%b}"),
    "week": (7, "{0.day} {0:%b}"),
    "month": (30, "{0:%b %Y}"),
    "quarter": (91, "{0:%b %Y}"),
    "year": (365, "{0:%Y}"),
}
_DAYS = """SELECT asked_at::DATE AS day, count(*) FROM internal.log_rows
    WHERE run = ? AND day >= ? GROUP BY day ORDER BY day"""
_STARTS = """SELECT unnest(generate_series(
    date_trunc($unit, $first::DATE), $last::DATE, ('1 ' || $unit)::INTERVAL))::DATE"""


class Axis(NamedTuple):
    unit: str
    period: str  # an SQL expression over a log's row: a key of `labels`, 'other' or 'none'
    labels: dict[str, str]  # in order, with the periods in which nobody asked
    days: tuple[date, date] | None  # the first and the last, strays apart


def choose_axis(db: Connection, run: str, rows: int) -> Axis:
    days = usual_days(dict(db.execute(_DAYS, [run, EARLIEST]).fetchall()))
    if days is None or days[0] == days[1]:
        size = max(1, -(-rows // SLICES))
        labels = {str(start): f"{start:,}" for start in range(1, rows + 1, size)}
        period = f"((position - 1) // {size} * {size} + 1)::VARCHAR"
        return Axis("place in the log", period, labels, days)

    first, last = days
    length = (last - first).days
    unit = next((u for u, (size, _) in _UNITS.items() if length / size < MAX_PERIODS - 1), "year")
    starts = db.execute(_STARTS, {"unit": unit, "first": first, "last": last}).fetchall()
    period = (
        f"CASE WHEN asked_at::DATE BETWEEN '{first}' AND '{last}'"
        f" THEN date_trunc('{unit}', asked_at)::DATE::VARCHAR"
        " WHEN asked_at IS NULL THEN 'none' ELSE 'other' END"
    )
    return Axis(unit, period, {str(day): _UNITS[unit][1].format(day) for (day,) in starts}, days)


def usual_days(rows_by_day: dict[date, int]) -> tuple[date, date] | None:
    """The first and the last day, leaving out a few rows that lie far from all the others."""
    days = sorted(rows_by_day)
    if not days:
        return None
    rows = sum(rows_by_day.values())
    spare = max(1, int(rows * STRAY_SHARE)) if rows > 2 else 0

    def trimmed(from_the_end: list[date]) -> int:
        passed = 0
        for count, day in enumerate(from_the_end):
            if (passed := passed + rows_by_day[day]) > spare:
                return count
        raise AssertionError("fewer rows are spare than there are")

    first, last = trimmed(days), len(days) - 1 - trimmed(days[::-1])
    while True:
        reach = max(2 * (days[last] - days[first]), MIN_STRAY_GAP)
        if first > 0 and days[first] - days[first - 1] <= reach:
            first -= 1
        elif last + 1 < len(days) and days[last + 1] - days[last] <= reach:
            last += 1
        else:
            return days[first], days[last]
