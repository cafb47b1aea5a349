"""Renders the report. Every value is escaped, and the page's own policy forbids any request."""

from base64 import b64encode
from hashlib import sha256

import jinja2
from markupsafe import Markup

from opora.data import DATA, read_toml
from opora.queries.analytics.compare.comparison import MEASURE_NAMES, Comparison
from opora.queries.analytics.report.figures import Figures

FOLDER = DATA / "report"


def render_page(figures: Figures, comparison: Comparison | None) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"number": "{:,}".format, "percent": _percent, "points": _points}
    templates.globals |= read_toml("report/words")
    script = (FOLDER / "filter.js").read_text("utf-8")
    return templates.get_template("page.html").render(
        vars(figures),
        diff=comparison,
        measure_names=MEASURE_NAMES,
        style=Markup((FOLDER / "style.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _percent(share: float) -> str:
    """Whole percents, which never round a few to none or most to all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _points(change: float) -> str:
    return f"{change * 100:+.1f}".replace("-", "−") if change else "0"
