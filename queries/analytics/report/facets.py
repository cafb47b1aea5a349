"""The ways to choose a run's questions. data/report/facets.toml declares them, and their fields."""

from collections.abc import Sequence
from dataclasses import dataclass

from opora.data import read_toml
from opora.layers.core.sql_files import quoted


@dataclass(frozen=True)
class Facet:
    name: str
    title: str
    value: str
    view: str = "results"
    where: str = ""
    list: bool = False
    words: str = ""
    label: str = "NULL"
    note: str = "NULL"
    rank: str = "NULL"
    top: int | None = None
    whole: bool | Sequence[str] = False
    menu: bool = False
    needs: str = ""

    def is_whole(self, value: str) -> bool:
        return self.whole if isinstance(self.whole, bool) else value in self.whole

    def scope(self, run: str, run_before: str | None) -> str:
        """What picks the report's own rows from the view."""
        if self.needs == "comparison":
            return f"run_a = {quoted(run_before)} AND run_b = {quoted(run)}"
        return f"run = {quoted(run)}"

    @property
    def each_value(self) -> str:
        return f"unnest({self.value})" if self.list else self.value

    def tally(self, run: str, run_before: str | None) -> str:
        """A reader's query for every value, where the page shows only the top ones."""
        where = " AND ".join(filter(None, [self.scope(run, run_before), self.where]))
        value = self.each_value if self.label == "NULL" else self.label
        return (
            "SELECT value, count(DISTINCT row_key) AS questions\n"
            f"FROM (\n  SELECT row_key, {value} AS value\n  FROM {self.view}\n  WHERE {where}\n)\n"
            "WHERE value NOT NULL GROUP BY value ORDER BY questions DESC"
        )

    def condition(self, run: str, run_before: str | None) -> tuple[str, str]:
        """A reader's filter on `results`, as the SQL before and after the quoted value."""
        start, end = (
            (f"list_contains({self.value}, ", ")") if self.list else (f"{self.value} = ", "")
        )
        start = f"{self.where} AND {start}" if self.where else start
        if self.view == "results":
            return start, end
        rows = f"SELECT row_key FROM {self.view}\n    WHERE {self.scope(run, run_before)}"
        return f"row_key IN (\n    {rows}\n      AND {start}", f"{end})"


def declared_facets(*available: str) -> list[Facet]:
    """Those that need nothing, or one of the things available."""
    facets = (Facet(name, **fields) for name, fields in read_toml("report/facets").items())
    return [facet for facet in facets if facet.needs in ("", *available)]
