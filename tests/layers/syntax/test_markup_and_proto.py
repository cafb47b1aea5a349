"""The readers that are not a grammar: components' markup and .proto files."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.syntax.extract import extract
from opora.layers.syntax.registry import language_of

FIXTURES = Path(__file__).parents[1] / "semantics" / "fixtures"
SAMPLES = [
    (language_of(file.name), file.read_text("utf-8"))
    for suffix in ("vue", "svelte", "proto")
    for file in sorted(FIXTURES.rglob(f"*.{suffix}"))
]


@pytest.mark.parametrize(("language", "text"), SAMPLES, ids=range(len(SAMPLES)))
def test_sound_files_have_no_problem(language, text):
    assert extract(text, language).problem is None


@settings(max_examples=150, derandomize=True)
@given(st.sampled_from(SAMPLES), st.data())
def test_a_damaged_file_gives_only_lines_that_it_has(sample, data):
    language, text = sample
    start = data.draw(st.integers(0, len(text)))
    inserted = data.draw(st.text("{}<>/*\"'\n;=[я", max_size=4))
    text = text[:start] + inserted + text[start + data.draw(st.integers(0, 40)) :]
    for scope in extract(text, language).scopes:
        lines = [scope.line, scope.end_line, *(call.line for call in scope.calls)]
        assert 1 <= min(lines) <= max(lines) <= text.count("\n") + 1


def test_a_proto_definition_has_its_comment_signature_and_lines():
    text = """// Licence.

    // Sends parcels.
    service Courier { // not a doc
      /* Books one. */
      rpc Book(Pickup)
          returns (Slot);
    }"""
    found = [(s.doc, s.signature, s.line, s.end_line) for s in extract(text, "proto").scopes[1:]]
    assert found == [
        ("Sends parcels.", "service Courier", 4, 8),
        ("Books one.", "rpc Book(Pickup) returns (Slot)", 6, 7),
    ]
    assert "not closed" in extract(text[:-1], "proto").problem


@pytest.mark.parametrize("piece", ["<script ", "{{", "<!--", ' :x="', "{`", "message A {"])
@pytest.mark.parametrize("language", ["vue", "svelte", "proto"])
def test_many_unclosed_openings_define_nothing_outside_the_file(language, piece):
    assert {scope.end_line for scope in extract(piece * 3_000, language).scopes} == {1}
