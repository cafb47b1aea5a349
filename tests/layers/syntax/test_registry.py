"""Which language a path is in, and whether it is a test's."""

import pytest

from opora.layers.core.errors import InputError
from opora.layers.syntax.registry import is_test_path, language_of


@pytest.mark.parametrize(
    ("path", "is_test"),
    [
        ("tests/helpers.py", True),
        ("shop/tests.py", True),
        ("shop/orders_test.py", True),
        ("testing/tools.py", True),
        ("t/unit/helpers.py", True),
        ("shop/testing.py", False),
        ("shop/test/client.py", False),
        ("contests/rules.py", False),
        ("src/cart.test.tsx", True),
        ("packages/cart/test/helpers.mjs", True),
        ("src/latest.ts", False),
        ("store/store_test.go", True),
        ("app/src/test/java/Orders.java", True),
        ("app/src/main/java/Audit.java", False),
    ],
)
def test_is_test_path(path, is_test):
    assert is_test_path(path) == is_test


def test_language_of():
    assert language_of("shop/orders.py") == "python"
    assert language_of("rules.star", {".star": "python"}) == "python"
    assert language_of("v1.py/LICENSE") is None


def test_the_longest_mapped_suffix_wins():
    overrides = {".js": "typescript", ".min.js": "text"}
    assert [language_of(path, overrides) for path in ("A.JS", "a.min.js")] == ["typescript", "text"]


def test_a_suffix_mapped_to_no_known_language_is_refused():
    with pytest.raises(InputError, match=r'(?s)"\.es6": no language is called "js".*javascript'):
        language_of("README.md", {".es6": "js"})


@pytest.mark.parametrize(
    ("first_line", "language"),
    [
        ("#!/usr/bin/python3.12 -u", "python"),
        ("#! /usr/bin/env -S uv run --script", "python"),
        ("#!/usr/bin/env node\r", "javascript"),
        ("#!/usr/bin/env -S npx tsx", "typescript"),
        ("#!/bin/bash -e", "shell"),
        ("#!/usr/bin/perl", None),
        ("# python", None),
    ],
)
def test_a_script_is_known_by_its_interpreter(first_line, language):
    assert language_of("bin/sweep", text=f"{first_line}\npython x\n") == language
    assert language_of("notes.md", text=first_line) == "markdown"
