"""What a test's own text tells of how much code it runs."""

from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.core.rows import Mask, numbers

# pytest.raises, self.assertRaises, assertThrows, expect(...).toThrow
_EXPECTS_ERROR = r"[Rr]aises|Throw"
# parametrize("code", EXAMPLES): the cases are not written out there.
_PARAMETRIZED = r"""parametrize\(\s*(?:"[^"]*"|'[^']*'|\([^)]*\)|\[[^\]]*\]),\s*[A-Za-z_]"""
# The same with a parameter that is called a file or a case; or a loop over a folder.
_OVER_A_CORPUS = (
    r"""parametrize\(\s*["']\w*(?:file|case|example|sample)\w*["'],\s*[A-Za-z_]"""
    r"|for \w+ in [^\n]*(?:glob|listdir|iterdir)\("
)
# In pytest_generate_tests, which gives cases to every test that has this parameter.
_GENERATED = r"""metafunc\.parametrize\(\s*["'](\w+)"""


class Traits(NamedTuple):
    """Each is true or false of every test."""

    expects_error: Mask  # so it stops early
    is_driven_by_data: Mask  # so its many inputs take many branches
    runs_a_corpus: Mask  # driven by data too, and by enough to run most of what it can reach


def find_traits(nodes: Nodes, test_code: pl.DataFrame) -> Traits:
    tests = test_code.select("node", "text").filter(pl.col("node") < nodes.test_count)

    def matching(pattern: str) -> Mask:
        found = tests.filter(pl.col("text").str.contains(pattern))["node"]
        return np.bincount(numbers(found), minlength=nodes.test_count) > 0

    runs_a_corpus = matching(_OVER_A_CORPUS)
    if names := "|".join(_generated_parameters(nodes, test_code)):
        runs_a_corpus |= matching(rf"def \w+\([^)]*\b(?:{names})\b")
    return Traits(matching(_EXPECTS_ERROR), matching(_PARAMETRIZED) | runs_a_corpus, runs_a_corpus)


def _generated_parameters(nodes: Nodes, test_code: pl.DataFrame) -> pl.Series:
    hooks = test_code.filter(nodes.at("node", "name") == "pytest_generate_tests")
    calls = hooks["text"].str.extract_all(_GENERATED).explode().drop_nulls()
    return calls.str.extract(_GENERATED).unique()
