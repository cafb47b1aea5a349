"""The report as a reader uses it, in Chromium."""

import json
import re

import pytest

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.publisher import publishing
from opora.layers.warehouse.reader import open_warehouse
from tests.queries.changes import HOSTILE, replay
from tests.support import write_files

# Clicks the first and the last figure of each shape, and gives what the page then says.
FOLLOW_FIGURES = """() => {
  const shapes = Map.groupBy(
    document.querySelectorAll("a[data-count]"), (link) => link.hash.replace(/=[^&]*/g, ""));
  const links = new Set([...shapes.values()].flatMap((alike) => [alike[0], alike.at(-1)]));
  const text = (selector) => document.querySelector(selector).textContent;
  document.body.hidden = true;  // layout is most of a click's cost
  return [...links.values()].map((link) => {
    link.click();
    return [link.hash, +link.dataset.count, text("#count"), text("#sampled"), text("#sql pre")];
  });
}"""


def report(opora, *arguments):
    opora("report", *arguments, "--out", file := opora.db.with_name("report.html"))
    return file


def listed(page):
    return page.locator(".question .query").all_text_contents()


def count_rows(opora, queries):
    with open_warehouse(opora.db) as db:
        return [len(db.execute(query).fetchall()) for query in queries]


def test_each_kind_of_figure_leads_to_as_many_questions_and_its_sql_to_as_many_rows(
    compared, visit
):
    figures = visit(compared.report).evaluate(FOLLOW_FIGURES)

    for address, count, said, notice, _ in figures:
        assert (said.split()[0], notice) == (str(count), ""), address
    by_facets = {re.sub("=[^&]*", "", figure[0]): figure for figure in figures}
    assert {"#absent", "#bare", "#period", "#reason&verdict", "#falsehood", "#lost"} < {*by_facets}
    _, counts, _, _, queries = zip(*by_facets.values(), strict=True)
    assert count_rows(compared, queries) == list(counts)


def test_a_comparison_opens_with_its_verdict_and_a_loss_shows_both_sides(compared, visit):
    page = visit(compared.report)
    assert page.locator("main p").first.inner_text().startswith("Worse")

    page.get_by_role("link", name=re.compile("^Worse: ")).click()
    page.select_option("[name=verdict]", "partial")
    page.locator(".question > summary").first.click()
    loss = page.locator(".question[open]")
    why = compared.value(
        "SELECT reason FROM diff_changes WHERE (run_a, run_b, row_key) = ('sample', 'strict', ?)",
        loss.get_attribute("data-key"),
    )
    assert loss.locator(".flag.worse").inner_text() == f"Worse: {why}"
    titles = [title.split() for title in loss.locator(".side h3").all_inner_texts()]
    assert titles[:2] == [["Before", "Answered"], ["After", "Answered", "in", "part"]]


def test_the_words_are_plain_until_the_codes_are_asked_for(compared, visit):
    page = visit(compared.report, "#reason=target_symbol_not_found")
    page.locator(".question > summary").first.click()
    codes = r"FIND_|GENERAL_QA|sufficient|target_symbol_not_found"
    assert not re.search(codes, page.inner_text("body"))
    page.get_by_text("Internal codes").first.click()
    assert "target_symbol_not_found" in page.inner_text(".question[open]")


def test_a_link_a_reload_and_back_keep_the_view_and_all_works_by_keyboard(compared, visit):
    page = visit(compared.report)
    page.locator("a.tile", has_text="Refused").press("Enter")
    refused = listed(page)
    page.keyboard.press("Tab")
    page.keyboard.type("тесты")
    page.select_option("[name=language]", "ru")
    page.locator(".question > summary").first.press("Enter")
    found, opened = listed(page), page.inner_text(".question[open]")
    assert 0 < len(found) < len(refused)

    page.reload()
    for same in (page, visit(compared.report, "#" + page.url.partition("#")[2])):
        assert (listed(same), same.inner_text(".question[open]")) == (found, opened)
        assert same.input_value("[name=q]") == "тесты"
    page.go_back()
    assert (listed(page), page.locator(".question[open]").count()) == (found, 0)
    page.go_back()
    page.go_back()
    assert listed(page) == refused


def test_marks_outlive_a_reload_and_are_saved_as_labels(compared, visit, opora):
    page = visit(compared.report, "#verdict=sufficient&kind=EXPLAIN")
    keys = []
    for number, mark in enumerate(["Right", "Wrong", "Should be refused", "Right"]):
        page.locator(".question > summary").nth(number).click()
        page.get_by_role("button", name=mark, exact=True).click()
        keys.append(page.get_attribute(".question[open]", "data-key"))
        if number in (1, 3):
            page.get_by_label("Where the answer is").last.fill("bookshop/app.py:3-9")
    page.reload()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save labels").click()
    download.value.save_as(file := opora.db.with_name("labels.jsonl"))

    compared.copy_to(opora.db)
    opora("label", "strict", file)
    labels = (
        "SELECT expected_verdict, expected_paths FROM results WHERE run = 'strict' AND row_key = ?"
    )
    right, wrong, refuse, right_elsewhere = (opora.rows(labels, key)[0] for key in keys)
    cited = "SELECT format('{}:{}-{}', path, start_line, end_line) FROM evidence WHERE rank = 1"
    cited += " AND run = 'strict' AND row_key = ?"
    assert right == ("sufficient", [opora.value(cited, keys[0])])
    assert (wrong, refuse[0]) == (("sufficient", ["bookshop/app.py:3-9"]), "insufficient")
    assert right_elsewhere == wrong
    saved = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    assert [row["wrong_paths"] for row in saved if "wrong_paths" in row] == [
        [opora.value(cited, keys[1])]
    ]


def test_a_phone_shows_whole_questions_and_paper_the_whole_list(compared, visit):
    page = visit(compared.report, "#audit=flawed", width=390)
    page.locator(".question > summary").first.click()
    page.evaluate(
        "document.querySelectorAll('main details:not(.question)').forEach(d => d.open = true)"
    )
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator(".query").last.bounding_box()["width"] > 340
    assert page.locator(".question[open] mark").count() > 0

    page = visit(compared.report, "#open=" + page.get_attribute(".question[open]", "data-key"))
    page.evaluate("""addEventListener("beforeprint", () => {
      window.printed = [...document.querySelectorAll(".question")].length;
    })""")
    page.emulate_media(media="print")
    is_clipped = "e => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 1"
    assert not page.eval_on_selector_all(".query, .prose, pre", f"all => all.some({is_clipped})")
    on_screen = len(listed(page))
    page.pdf(page_ranges="1")
    assert page.evaluate("printed") == compared.value("SELECT min(questions) FROM runs") > on_screen
    assert len(listed(page)) == on_screen


def test_a_sample_says_of_how_many_and_still_holds_every_loss_and_gap(
    compared, visit, monkeypatch, tmp_path
):
    monkeypatch.setattr("opora.queries.analytics.report.listing.SAMPLED_QUESTIONS", 5)
    compared("report", "sample", "strict", "--sample", 0, "--out", file := tmp_path / "r.html")
    page = visit(file)

    sampled = set()
    for address, count, said, notice, _ in page.evaluate(FOLLOW_FIGURES):
        if said.split()[0] != str(count):
            assert re.search(f"of the (run's )?{count} question", notice), address
            sampled.add(address)
    whole = "change=worse|lost=|refused=|absent=|uncovered=|bare=|falsehood=|topic="
    assert sampled and not [address for address in sampled if re.search(whole, address)]
    assert "def place_order" not in file.read_text("utf-8")

    page = visit(file, "#change=worse")
    page.locator(".question > summary").first.click()
    assert "Before" in page.inner_text(".moves")
    assert count_rows(compared, [page.inner_text(".opened pre")]) == [1]


@pytest.fixture
def odd(opora, tmp_path):
    """A run with text that tries to be more than text, repeats, small talk and a stray date."""
    code = f"def pay():\n    return '{HOSTILE}'\n"
    opora("index", write_files(tmp_path / "app", {"<b>.py": code}))
    answer = f"# Title\n**bold** {HOSTILE} ![x](http://127.0.0.1:1/x) [y](javascript:alert(1))"
    rows = [
        {"id": HOSTILE, "query": HOSTILE, "old_intent": HOSTILE, "timestamp": "1970-01-01"},
        {"query": "explain pay()", "answer": answer, "timestamp": "2026-03-01"},
        {"query": f"где счёт? {'очень ' * 200} хвост", "timestamp": "2026-03-02"},
        {"query": "спасибо!"},
        *({"id": f"r-{n}", "query": "open nope.py", "timestamp": f"2026-03-0{n}"} for n in (3, 4)),
    ]
    replay(opora, "<marquee>'{0}", rows)
    with publishing(Workspace.at(opora.db)) as db:
        db.execute("UPDATE internal.outcomes SET sub_intent = 'CHATTER' WHERE query = 'спасибо!'")
    return opora


def test_odd_rows_stay_text_can_be_found_and_skew_nothing(odd, visit):
    page = visit(report(odd, "--against-log"))
    assert "<marquee>'{0}" in page.inner_text("h1")
    assert "of 5" in page.locator("a.tile").first.inner_text(), "small talk is set aside"
    assert page.locator("#traffic .trend > div").count() == 4
    assert "1 question dated far from the rest" in page.inner_text("#traffic")

    for search, found in [
        ("СЧЕТ хвост", "где счёт?"),
        ("r-4", "open nope.py"),
        ("onerror", "=1+1"),
    ]:
        page.fill("[name=q]", search)
        assert [query[: len(found)] for query in listed(page)] == [found]
    assert count_rows(odd, [page.text_content("#sql pre")]) == [1]

    page.fill("[name=q]", "pay()")
    page.locator(".question > summary").click()
    assert f"return '{HOSTILE}'" in page.inner_text(".opened")
    assert page.inner_text(".prose strong") == "bold"
    assert page.locator("img, marquee, .prose :is(a, h1), main script").count() == 0
    for address, count, said, *_ in page.evaluate(FOLLOW_FIGURES):
        assert said.split()[0] == str(count), address
