import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.queries.changes import replay
from tests.support import SAMPLE, Opora


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        required = os.environ.get("OPORA_BROWSER_TESTS") or os.environ.get("CI")
        (pytest.fail if required else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report. A fault in its script, or a request for anything else, fails the test."""
    context, faults = browser.new_context(offline=True), []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda message: faults.append(message.text))
    context.on("request", lambda r: r.is_navigation_request() or faults.append(r.url))

    def visit(file, address="", width=1240):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(file.as_uri() + address)
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def compared(sample_warehouse, tmp_path_factory):
    """The sample against a stricter gate, with the two runs' report at `.report`."""
    opora = Opora(tmp_path_factory.mktemp("compared") / "opora.duckdb")
    sample_warehouse.copy_to(opora.db)
    strict = "[gate]\nmin_router_confidence = 0.8"
    replay(opora, "strict", SAMPLE / "questions.jsonl", settings=strict)
    opora.report = opora.db.with_name("report.html")
    opora("report", "sample", "strict", "--out", opora.report)
    return opora
