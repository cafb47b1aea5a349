"""Which of a log's extra columns hold the decisions of the system that wrote it."""

from collections.abc import Mapping

from opora.layers.core.errors import InputError
from opora.layers.core.sql_files import SqlFolder
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.connection import use_views
from opora.queries.analytics.metrics import subquery
from opora.queries.logs.columns import Columns
from opora.queries.logs.settings import LogSettings

sql = SqlFolder(__file__)

ASPECTS = ("intent", "sub_intent", "role", "agent", "verdict", "top_evidence")
MAX_LISTED_COLUMNS = 20


def choose_logged_columns(db: Connection, run: str, named: Mapping[str, str]) -> dict[str, str]:
    """Lay the named columns over the recognised ones, in a temporary `logged_columns`."""
    recognised = f"FROM {subquery('logged_columns')} WHERE run = ?"
    db.execute(f"CREATE OR REPLACE TEMP TABLE logged_columns AS {recognised}", [run])
    for aspect, name in named.items():
        pointer = _find(db, run, name) if name else None
        db.execute("DELETE FROM logged_columns WHERE aspect = ? OR pointer = ?", [aspect, pointer])
        if name:
            row = [run, aspect, name, pointer]
            db.execute("INSERT INTO logged_columns VALUES (?, ?, ?, ?)", row)
    chosen = dict(db.execute("SELECT aspect, name FROM logged_columns").fetchall())
    if not chosen:
        raise InputError(
            f"no column of the log of {run!r} is named like a decision",
            f"Name one, as in --logged sub_intent=COLUMN. {_on_offer(db, run)}",
        )
    if "verdict" in chosen:
        _require_verdicts(db, chosen["verdict"])
    return {aspect: chosen[aspect] for aspect in ASPECTS if aspect in chosen}


def _require_verdicts(db: Connection, name: str) -> None:
    """A verdict says whether a system answered. Whether people liked the answer is not one."""
    use_views(db, "logged_decisions")
    odd = [repr(value[:40]) for (value,) in db.execute(sql("odd_verdicts")).fetchall()]
    if odd or Columns(LogSettings()).fields_among([name]) == {"feedback"}:
        raise InputError(
            f"column {name!r} holds {', '.join(odd) or 'feedback'}, and that is no verdict",
            "Verdicts are sufficient, partial and insufficient; also answered and refused, yes and "
            "no, true and false. Name another column, or none with --logged verdict=. "
            "Thumbs are in results.feedback.",
        )


def _find(db: Connection, run: str, name: str) -> str:
    """The JSON pointer to a column; failing that, to a nested key such as `router.intent`."""
    escaped = name.replace("~", "~0").replace("/", "~1")
    for pointer in (f"/{escaped}", f"/{escaped.replace('.', '/')}"):
        if db.execute(sql("column_exists"), {"run": run, "pointer": pointer}).fetchall():
            return pointer
    raise InputError(f"the log of {run!r} has no extra column {name!r}", _on_offer(db, run))


def _on_offer(db: Connection, run: str) -> str:
    found = db.execute(sql("extra_columns"), {"run": run, "limit": MAX_LISTED_COLUMNS}).fetchall()
    return f"Its extra columns: {', '.join(name for (name,) in found) or 'none'}."
