"""What can be checked of the report without a browser."""

from datetime import date, timedelta
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.publisher import publishing
from opora.queries.analytics.report.prose import rendered
from opora.queries.analytics.report.trend import usual_days
from tests.queries.changes import replay


def source(opora, *arguments):
    opora("report", *arguments, "--out", "report.html")
    return Path("report.html").read_text("utf-8")


def test_a_report_is_the_same_each_time_and_spells_out_an_unknown_reason(sample):
    with publishing(Workspace.at(sample.db)) as db:
        db.execute("UPDATE internal.outcomes SET failure_reasons = ['moon_not_full']")
    page = source(sample, "--sample", 20)
    assert ">Moon not full</a>" in page and page.count('<template id="row-') == 20
    assert source(sample, "--sample", 20) == page


@pytest.mark.parametrize(
    ("times", "title"),
    [
        ([None, None], "Questions by place in the log"),
        (["2025-01-31", "2026-03-04"], "Questions by month"),
    ],
)
def test_the_trend_of_a_routed_run_fits_its_times(sample, times, title):
    replay(sample, "r", [{"query": "open a.py", "timestamp": t} for t in times], "--route-only")
    page = source(sample, "r")
    assert title in page and "routed only" in page


def test_the_warehouse_is_not_replaced_by_its_report(sample):
    assert "belongs to the warehouse" in sample("report", "--out", sample.db, exit_code=2).err
    assert sample.value("SELECT count(*) FROM runs") == 1


@given(st.dictionaries(st.integers(0, 80), st.integers(1, 50), min_size=2), st.integers(300, 9_000))
def test_one_far_date_at_either_end_is_a_stray_and_no_other_is(rows, distance):
    start = date(2026, 1, 1)
    days = {start + timedelta(day): count for day, count in rows.items()}
    assert usual_days(days) == (min(days), max(days))
    for stray in (start - timedelta(distance), start + timedelta(distance)):
        assert usual_days(days | {stray: 1}) == (min(days), max(days))


PIECES = [
    *"`*_#>|-\n [](){}!&\\",
    *["```", "<script>", "<img src=x>", "<http://a.b>", "[a](javascript:b)", "![a](b)", "[a]: b"],
    *["&lt;", "pay", '"', "|a|b|\n|-|-:|\n"],
]
HARMLESS = "p br em strong code pre mark ul ol li blockquote hr table thead tbody tr th td"


@given(st.lists(st.sampled_from(PIECES)), st.lists(st.sampled_from(PIECES), max_size=3))
def test_markdown_gives_only_harmless_elements(pieces, marked):
    class Check(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag in HARMLESS.split() and {name for name, _ in attributes} <= {
                "class",
                "style",
                "start",
            }

    Check().feed(rendered("".join(pieces), marked))


@pytest.mark.parametrize(
    ("markdown", "html"),
    [
        ("[pay](app/касса.py#L3)", "pay (<code><mark>app/касса.py#L3</mark></code>)"),
        ("[`app/__init__.py`](app/__init__.py)", "<code>app/__init__.py</code>"),
        ("**See** app/__init__.py", "<strong>See</strong> app/__init__.py"),
    ],
)
def test_a_cited_path_reads_as_it_was_written(markdown, html):
    assert rendered(markdown, ["[pay](app/касса.py#L3)"]) == f"<p>{html}</p>\n"


def test_a_false_claim_is_highlighted_as_a_whole_word():
    html = rendered("Call `pay`, not repay or <pay>.", ["`pay`"])
    assert (
        html
        == "<p>Call <code><mark>pay</mark></code>, not repay or &lt;<mark>pay</mark>&gt;.</p>\n"
    )
