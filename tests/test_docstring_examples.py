"""The examples in docstrings are true."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MODULES = [
    ".".join(("opora", *file.relative_to(ROOT).with_suffix("").parts))
    for folder in ("flows", "layers", "queries")
    for file in sorted((ROOT / folder).rglob("*.py"))
    if "    >>> " in file.read_text("utf-8")
]


@pytest.mark.parametrize("module", MODULES)
def test_examples_give_what_they_show(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed
