"""Renders the report. Every value is escaped, and the page's own policy forbids any request."""

import shlex
from base64 import b64encode
from collections import Counter
from datetime import date
from hashlib import sha256
from typing import Any
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from opora.data import DATA, read_toml
from opora.layers.core.sql_files import quoted
from opora.queries.analytics.compare.comparison import MEASURE_NAMES
from opora.queries.analytics.counts import counted
from opora.queries.analytics.report.figures import Figures, Group
from opora.queries.analytics.report.listing import Question
from opora.queries.analytics.report.prose import rendered

FOLDER = DATA / "report"


class Words:
    """The page's one set of plain words."""

    def __init__(self, figures: Figures) -> None:
        own = read_toml("report/words")
        self._tables: dict[str, dict[str, str]] = own | {
            "period": own["period"] | figures.axis.labels,
            "measure": {m: name.capitalize() for m, name in MEASURE_NAMES.items()} | own["measure"],
        }
        roles = Counter(agent["role"] for agent in figures.agents)
        # An agent that nobody has named goes by its role, if that tells it from the others.
        self._tables["agent"] = {
            a["name"]: self("role", a["role"]) for a in figures.agents if roles[a["role"]] == 1
        } | {
            a["name"]: a["display_name"]
            for a in figures.agents
            if a["display_name"] not in (None, a["name"])
        }
        self._of_facet = {facet.name: facet.words for facet in figures.facets}

    def __call__(self, table: str, code: str | None) -> str:
        """A code in plain words, by a table of words.toml. One that it lacks is spelt out."""
        if not code or table in ("", "top_evidence"):
            return code or "nothing"
        if table == "move":
            aspect, before, after = code.split("|", 2)
            return f"{self(aspect, before)} → {self(aspect, after)}"
        spelt = (code.lower() if code.isupper() else code).replace("_", " ")
        unknown = code if table == "agent" else spelt[:1].upper() + spelt[1:]
        return self._tables.get(table, {}).get(code, unknown)

    def of(self, group: Group) -> str:
        return group.label or self(self._of_facet[group.facet], group.value)


def render_page(figures: Figures, questions: list[Question]) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    templates.filters |= {
        "number": "{:,}".format,
        "percent": _percent,
        "points": _points,
        "plural": counted,
        "markdown": rendered,
        "shell": shlex.quote,
        "brief": _brief,
        "day": _day,
        "count": Group.count,
        "having": _having,
    }
    templates.tests["startingwith"] = str.startswith
    words = Words(figures)
    templates.globals |= vars(figures) | {
        "run_before": figures.run_before,
        "facet": {facet.name: facet for facet in figures.facets}.get,
        "group": figures.group,
        "word": words,
        "to": _address,
    }
    script = (FOLDER / "page.js").read_text("utf-8")
    return templates.get_template("page.html").render(
        questions=questions,
        data=_data(figures, questions, words),
        style=Markup((FOLDER / "style.css").read_text("utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _data(figures: Figures, questions: list[Question], words: Words) -> dict[str, Any]:
    """What page.js filters and lists."""
    run = figures.run
    return {
        "run": run["run"],
        "replayed": run["finished_at"].isoformat(),
        "rows": run["questions"],
        "select": f"SELECT * FROM results\nWHERE run = {quoted(run['run'])}",
        "facets": [
            {
                "name": facet.name,
                "title": facet.title,
                "menu": facet.menu,
                "searched": facet.top is not None and facet.name != "move",
                "sql": facet.condition(run["run"], figures.run_before),
                "values": [[g.value, words.of(g), g.count()] for g in figures.groups[facet.name]],
            }
            for facet in figures.facets
        ],
        "questions": [_listed(question, words) for question in questions],
    }


def _listed(question: Question, words: Words) -> dict[str, Any]:
    cited = question.result["evidence"] if question.result else ()
    fields = {
        "key": question.row_key,
        "query": question.query,
        "times": question.times,
        "day": question.asked_at and _day(question.asked_at),
        "ids": question.ids,
        "tags": {facet: list(values) for facet, values in question.tags.items()},
        "periods": len(periods := question.tags["period"]) > 1 and periods,
        "files": sorted({item["path"] for item in cited}),
        "moves": _moves(question, words),
    }
    return {name: value for name, value in fields.items() if value}


def _moves(question: Question, words: Words) -> list[list[str]]:
    """Each aspect that differs, with its two sides."""
    sides, differing = question.sides, question.tags.get("differs", ())
    return [
        [words("aspect", aspect), *(words(aspect, sides[f"{aspect}_{side}"]) for side in "ab")]
        for aspect in ("verdict", "sub_intent", "top_evidence", "intent", "role", "agent")
        if sides and aspect in differing
    ]


def _address(**filters: str) -> str:
    """The link to a list of questions. page.js spells an address in the same way."""
    return "#" + urlencode(sorted(filters.items()))


def _having(groups: list[Group], **split: str) -> list[Group]:
    """The groups with rows of a verdict or a change, those with the most first."""
    return sorted((g for g in groups if g.count(**split)), key=lambda g: -g.count(**split))


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _brief(count: int) -> str:
    """Narrow enough to stand on a column."""
    return str(count) if count < 1_000 else f"{count / 1_000:.{1 if count < 9_950 else 0}f}k"


def _percent(share: float) -> str:
    """Whole percents, which never round a few to none or most to all."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def _points(change: float) -> str:
    return f"{change * 100:+.1f}".replace("-", "−") if change else "0"
