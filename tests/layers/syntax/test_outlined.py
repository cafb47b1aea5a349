"""The languages that are read in outline. Their calls are in tests/layers/semantics/fixtures."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from opora.layers.syntax.extract import extract
from opora.layers.syntax.registry import is_parsed, language_of
from tests.layers.semantics.repository import Repository, read_folder

FIXTURES = Path(__file__).parents[1] / "semantics/fixtures"
SOURCES = [
    (language_of(path), text)
    for folder in ("rust", "csharp", "kotlin", "c", "cpp", "php", "ruby")
    for path, text in read_folder(FIXTURES / folder).items()
    if is_parsed(language_of(path))
]


@pytest.mark.parametrize(
    ("language", "text", "signature"),
    [
        (
            "rust",
            "/// Adds tax.\n#[inline]\npub fn tax(n: u8) -> u8 { n }",
            "pub fn tax(n: u8) -> u8",
        ),
        ("csharp", "class A {\n/// <summary>Adds tax.</summary>\nint Tax() => 1; }", "int Tax()"),
        ("kotlin", "/** Adds tax. */\nfun tax(n: Int): Int = n\n", "fun tax(n: Int): Int"),
        ("c", "/* Adds tax. */\nstatic int *tax(int n) { return 0; }", "static int *tax(int n)"),
        ("cpp", "// Adds tax.\nint Till::Tax() const { return 0; }", "int Till::Tax() const"),
        ("php", "<?php\n/** Adds tax. */\nfunction tax(int $n) {}", "function tax(int $n)"),
        ("ruby", "# Adds tax.\ndef tax(n)\n  n\nend", "def tax(n)"),
    ],
)
def test_signature_and_comment(language, text, signature):
    function = extract(text, language).scopes[-1]
    assert (function.signature, function.doc) == (signature, "Adds tax.")


@given(st.sampled_from(SOURCES), st.integers(0, 900), st.integers(0, 60))
def test_a_file_with_a_piece_cut_out_still_gives_facts(source, start, length):
    language, text = source
    assert extract(text[:start] + text[start + length :], language).scopes


@pytest.mark.parametrize(
    ("suffix", "line"), [("py", "from m{} import *\n"), ("rb", 'require "m{}"\n')]
)
def test_modules_that_all_import_one_another_are_searched_once(suffix, line):
    imports = "".join(line.format(number) for number in range(20))
    texts = {f"m{number}.{suffix}": f"{imports}absent()\n" for number in range(20)}
    calls = [row for row in Repository(texts).relations() if row.kind == "calls"]
    assert [row.target_id for row in calls] == [None] * 20
