import re

import pytest

from tests.support import SAMPLE, write_files


@pytest.fixture(scope="module")
def reference(sample_warehouse, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    sample_warehouse("docs", "--out", folder)
    return folder


def read_pages(folder):
    return {file.relative_to(folder): file.read_text("utf-8") for file in folder.rglob("*.md")}


def test_every_link_reaches_a_page_and_an_anchor(reference):
    links = [
        ((reference / page).parent / address if address else reference / page, anchor)
        for page, text in read_pages(reference).items()
        for address, anchor in re.findall(r"\]\(([^#)]*)#?([^)]*)\)", text)
    ]
    assert len(links) > 100
    for target, anchor in links:
        assert (f'<a id="{anchor}">' if anchor else "# ") in target.read_text("utf-8")


def test_every_citation_is_a_line_of_the_repository(reference):
    cited = set(re.findall(r"`([\w/.]+):(\d+)[-\d]*`", "".join(read_pages(reference).values())))
    assert len(cited) > 100
    for path, line in cited:
        assert int(line) <= (SAMPLE / "bookshop" / path).read_text("utf-8").count("\n")


def test_a_definition_has_its_callers_facts_tests_and_docs(reference):
    page = (reference / "modules" / "bookshop.services.orders.md").read_text("utf-8")
    section = page.partition("### `OrderService.cancel_order`")[2]
    for note in ("Called by:** [`delete_order`]", "Raises", "Tested by", "docs/payments.ru.md"):
        assert note in section


def test_an_entrypoint_has_a_diagram_of_its_paths(reference):
    page = (reference / "entrypoints.md").read_text("utf-8")
    section = page.partition("### `POST /api/orders`")[2].partition("###")[0]
    assert "```mermaid\nflowchart LR" in section
    assert '["OrderService.place_order"]' in section


def test_a_second_run_replaces_only_its_own_pages(opora, tmp_path):
    root = write_files(tmp_path / "shop", {"old.py": "def pay(): ..."})
    out = write_files(tmp_path / "out", {"notes.md": "Mine.", "modules/notes.md": "Mine too."})
    opora("index", root)
    opora("docs", "--out", out)
    write_files(root, {"old.py": None, "new.py": "def pay(): ..."})
    opora("index", root)
    opora("docs", "--out", out)
    assert sorted(file.name for file in (out / "modules").iterdir()) == ["new.md", "notes.md"]
    assert (out / "notes.md").read_text() == "Mine."


def test_an_edited_page_stops_the_run_before_anything_is_written(sample_warehouse, tmp_path):
    sample_warehouse("docs", "--out", tmp_path)
    (tmp_path / "index.md").unlink()
    facts = tmp_path / "facts.md"
    facts.write_text("A note of mine.\n" + facts.read_text("utf-8"), "utf-8")
    before = read_pages(tmp_path)
    assert "facts.md" in sample_warehouse("docs", "--out", tmp_path, exit_code=2).err
    assert read_pages(tmp_path) == before


def test_a_file_or_an_unknown_repository_is_refused(sample_warehouse, tmp_path):
    file = write_files(tmp_path, {"taken": "Mine."}) / "taken"
    assert "in the way" in sample_warehouse("docs", "--out", file, exit_code=2).err
    refusal = sample_warehouse("docs", "--out", tmp_path / "new", "--repo", "x", exit_code=2)
    assert "bookshop" in refusal.err
    assert list(tmp_path.iterdir()) == [file]
