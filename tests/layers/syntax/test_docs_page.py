"""The pages about languages say what is so."""

import re
from pathlib import Path
from textwrap import dedent

import pytest

from opora.layers.code.c3_entrypoints.registry import FRAMEWORKS
from opora.layers.syntax.registry import languages
from tests.layers.semantics import repository, test_markers

DOCS = Path(__file__).parents[3] / "docs"
PAGE = (DOCS / "languages.md").read_text("utf-8")
GUIDE = (DOCS / "internals" / "languages.md").read_text("utf-8")


def code_block(language: str) -> str:
    return dedent(re.search(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL)[1])


@pytest.mark.parametrize("language", languages().values(), ids=lambda each: each.name)
def test_a_language_is_listed_with_its_suffixes(language):
    (row,) = re.findall(rf"^\| [^|]*`{language.name}`[^|]*\|([^|]*)\|", PAGE, re.MULTILINE)
    assert set(language.suffixes) <= set(re.findall(r"`(.+?)`", row))


def test_the_worked_example_passes_its_fixture(monkeypatch, tmp_path):
    declared = {}
    exec(code_block("python"), declared)
    monkeypatch.setitem(languages(), "sketch", declared["SKETCH"])
    monkeypatch.setattr(repository, "language_of", lambda path, text: "sketch")
    (tmp_path / "prices.sketch").write_text(code_block("rust"))
    test_markers.test_markers_hold(tmp_path)


@pytest.mark.parametrize("name", sorted({each.name for each in FRAMEWORKS}))
def test_a_framework_is_listed(name):
    assert re.sub(r"\W|_", "", name) in re.sub(r"\W", "", PAGE.lower())
