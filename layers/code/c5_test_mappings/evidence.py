"""All that is known of each pair of symbol and test."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.code.c5_test_mappings.chains import NO_CHAIN
from opora.layers.code.c5_test_mappings.graph import find_steps
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.code.c5_test_mappings.reach import reach
from opora.layers.code.c5_test_mappings.wording import Weights, Wording
from opora.layers.core.rows import Mask, Numbers, among_first, numbers, pick, sort_rows, stack
from opora.layers.core.table import Tables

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


class Evidence(NamedTuple):
    """Columns with a row for each pair, and then what is known of each test."""

    node: Numbers
    test: Numbers
    chain: Numbers  # the likeliest
    likeness: NDArray[np.float64]  # of their words, in log-odds
    traits: Traits


def code_of_tests(tables: Tables, nodes: Nodes) -> pl.DataFrame:
    chunks = tables["c0_source_chunks"]
    return chunks.select(
        "path", "start_line", "text", node=nodes.nodes_of(chunks["symbol_id"])
    ).filter(nodes.at("node", "in_tests"))


def gather_evidence(tables: Tables, nodes: Nodes, weights: Weights) -> Evidence:
    test_code = code_of_tests(tables, nodes)
    traits = _traits(nodes, test_code)
    reached = reach(nodes, find_steps(tables, nodes, test_code), traits.is_driven_by_data)
    node, test, chain = pick(reached, nodes.where("is_mapped")[reached.node])
    wording = Wording(nodes, test_code, weights)
    spoken_of, speaker = wording.candidates()
    unreached = speaker, spoken_of, np.full(len(speaker), NO_CHAIN)
    test, node, chain = sort_rows(*stack((test, node, chain), unreached))
    test, node, chain = pick((test, node, chain), among_first(1, test, node))
    return Evidence(node, test, chain, wording.likeness(test, node), traits)


def _traits(nodes: Nodes, test_code: pl.DataFrame) -> Traits:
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
