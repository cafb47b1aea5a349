from html.parser import HTMLParser
from pathlib import Path

import pytest

from tests.queries.changes import HOSTILE, replay
from tests.support import SAMPLE, write_files


class Page(HTMLParser):
    def __init__(self, opora, *arguments):
        super().__init__()
        opora("report", *arguments, "--out", "report.html")
        self.elements, self._texts = [], []
        self.source = Path("report.html").read_text("utf-8")
        self.feed(self.source)
        self.text = " ".join(" ".join(self._texts).split())
        self.questions = [a for _, a in self.elements if a.get("class") == "question"]

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self._texts.append(text)


def test_the_report_sums_the_whole_run_and_samples_every_kind(sample):
    kinds = set(sample.rows("SELECT verdict, sub_intent FROM results"))
    page = Page(sample, "--sample", len(kinds))
    answered = sample.value("SELECT count(*) FROM results WHERE verdict = 'sufficient'")

    assert f"{answered} sufficient" in page.text
    for shown in (
        "Questions by week",
        "agent.qa.001",
        "LoyaltyProgram",
        "gate.reliable_test_score",
    ):
        assert shown in page.text
    assert sorted((q["data-verdict"], q["data-intent"]) for q in page.questions) == sorted(kinds)
    assert Page(sample, "--sample", len(kinds)).source == page.source


def test_two_runs_add_the_diff_and_put_losses_first(sample):
    replay(sample, "strict", SAMPLE / "questions.jsonl", settings="[gate]\nreliable_test_score = 1")
    page = Page(sample, "sample", "strict")

    assert "Run strict" in page.text
    assert "Router: same. Settings: changed" in page.text
    assert "gate.reliable_test_score 0.5 → 1.0" in page.text
    first = page.questions[0]
    assert (first["data-change"], first["data-reasons"]) == ("lost", "test_mapping_weak")


def test_all_text_stays_text_and_nothing_is_fetched(opora, tmp_path):
    code = f"def pay():\n    return '{HOSTILE}'\n"
    opora("index", write_files(tmp_path / "app", {"<b>.py": code}))
    rows = [{"id": HOSTILE, "query": HOSTILE, "old_intent": HOSTILE}, "explain pay()"]
    replay(opora, "<marquee>", rows)
    page = Page(opora, "--against-log")

    assert f"return '{HOSTILE}'" in page.text
    assert "Run <marquee>" in page.text
    tags = [tag for tag, _ in page.elements]
    assert (tags.count("script"), {"img", "marquee"} & set(tags)) == (1, set())
    addresses = {a[name] for _, a in page.elements for name in ("src", "href") if name in a}
    assert addresses == {"data:,"}
    assert "default-src 'none'" in page.source


@pytest.mark.parametrize(
    ("times", "title"),
    [
        ([None, None], "Questions by place in the log"),
        (["2026-03-01", "2026-03-04", None], "1 more have no time"),
        (["2025-01-31", "2026-03-04"], "Questions by month"),
        (["2021-05-31", "2026-03-04"], "Questions by quarter"),
        (["1990-01-01", "2026-03-04"], "Questions by year"),
    ],
)
def test_the_trend_of_a_routed_run_fits_its_times(sample, times, title):
    replay(sample, "r", [{"query": "open a.py", "timestamp": t} for t in times], "--route-only")
    page = Page(sample, "r")

    assert title in page.text
    assert "routed only" in page.text


def test_the_warehouse_is_not_replaced_by_its_report(sample):
    assert "belongs to the warehouse" in sample("report", "--out", sample.db, exit_code=2).err
    assert sample.value("SELECT count(*) FROM runs") == 1
