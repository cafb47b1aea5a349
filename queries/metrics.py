"""The views over replays, and the named metrics among them."""

from functools import cache

from opora.layers.sql_files import SqlFolder

sql = SqlFolder(__file__)


@cache
def metrics() -> dict[str, str]:
    return sql.read_all("metrics")


def query_views() -> dict[str, str]:
    return {**sql.read_all("views"), **metrics()}


def description(statement: str) -> str:
    """A view's opening comment, which states its grain."""
    return statement.partition("\n")[0].removeprefix("--").strip()
