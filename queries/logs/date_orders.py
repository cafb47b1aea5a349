"""Whether a log's dates have the day or the month first."""

from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from opora.layers.core.errors import InputError
from opora.queries.logs.settings import DateOrder


class WrittenDate(NamedTuple):
    where: str
    text: str


def _first_in_each_file(
    rows: pl.DataFrame, condition: pl.Expr
) -> Iterator[tuple[str, WrittenDate]]:
    firsts = rows.filter(condition).unique("source", keep="first", maintain_order=True)
    for source, line, text in firsts.select("source", "line", "timestamp").iter_rows():
        yield source, WrittenDate(f"{source}:{line}", text)


class DateOrders:
    """Settles 01/02/2025 by the other dates of its file or, failing that, of the whole log."""

    def __init__(self) -> None:
        # By file, its first date that can be read only one way, and its first that reads both ways.
        self._proofs: dict[str, dict[DateOrder, WrittenDate]] = {}
        self._doubts: dict[str, WrittenDate] = {}
        self._dotted: dict[str, WrittenDate] = {}  # doubts that are written with dots

    def observe(self, rows: pl.DataFrame) -> None:
        day, month = pl.col("day_first"), pl.col("month_first")
        if rows["day_first"].equals(rows["month_first"]):
            return
        for source, proof in _first_in_each_file(rows, day.is_not_null() & month.is_null()):
            self._proofs.setdefault(source, {}).setdefault("day-first", proof)
        for source, proof in _first_in_each_file(rows, month.is_not_null() & day.is_null()):
            self._proofs.setdefault(source, {}).setdefault("month-first", proof)
        is_dotted = pl.col("timestamp").str.contains(r"^\d+\.")
        for source, doubt in _first_in_each_file(rows, (day != month) & ~is_dotted):
            self._doubts.setdefault(source, doubt)
        for source, doubt in _first_in_each_file(rows, (day != month) & is_dotted):
            self._dotted.setdefault(source, doubt)

    def month_first_sources(self) -> list[str]:
        """The files whose doubtful dates have the month first. Stops if nothing settles one."""
        everywhere = {
            order: date for proofs in self._proofs.values() for order, date in proofs.items()
        }
        sources = []
        # No locale puts the month first with dots, so 01.02.2025 is in doubt only if its file does.
        dotted = {
            s: date for s, date in self._dotted.items() if "month-first" in self._proofs.get(s, ())
        }
        for source, doubt in (dotted | self._doubts).items():
            proofs = self._proofs.get(source, everywhere)
            if len(proofs) != 1:
                others = "".join(
                    f'; {date.where} is {order} ("{date.text}")' for order, date in proofs.items()
                )
                what = f'the date "{doubt.text}" may have the day or the month first{others}'
                next_step = "Say which with --date-order day-first or --date-order month-first."
                raise InputError(what, next_step, doubt.where)
            if "month-first" in proofs:
                sources.append(source)
        return sources
