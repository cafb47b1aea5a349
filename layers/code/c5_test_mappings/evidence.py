"""All that is known of each pair of symbol and test."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.code.c5_test_mappings.chains import NO_CHAIN
from opora.layers.code.c5_test_mappings.clues import CLUES, find_clues
from opora.layers.code.c5_test_mappings.graph import find_steps
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.code.c5_test_mappings.reach import reach
from opora.layers.code.c5_test_mappings.wording import Weights, Wording
from opora.layers.core.reads import among, matches, read
from opora.layers.core.rows import Mask, Numbers, among_first, numbers, pick, sort_rows, stack
from opora.layers.core.table import Tables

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
    """Its clues, with the `node` of each. A build has them ready, and a warehouse does not."""
    clues = tables[CLUES] if CLUES in tables else find_clues(tables)
    return clues.with_columns(node=nodes.nodes_of(clues["symbol_id"]))


def gather_evidence(tables: Tables, nodes: Nodes, weights: Weights) -> Evidence:
    test_code = code_of_tests(tables, nodes)
    traits = _traits(tables, nodes, test_code)

    def by_words() -> tuple[Wording, list[Numbers]]:
        wording = Wording(nodes, test_code, weights)
        return wording, wording.candidates()

    # A reindex waits for C5 longer than for anything else, and both halves let other threads run.
    with ThreadPoolExecutor(1) as thread:
        worded = thread.submit(by_words)
        reached = reach(nodes, find_steps(tables, nodes, test_code), traits.is_driven_by_data)
    node, test, chain = pick(reached, nodes.where("is_mapped")[reached.node])
    wording, (spoken_of, speaker) = worded.result()
    unreached = speaker, spoken_of, np.full(len(speaker), NO_CHAIN)
    test, node, chain = sort_rows(*stack((test, node, chain), unreached))
    test, node, chain = pick((test, node, chain), among_first(1, test, node))
    return Evidence(node, test, chain, wording.likeness(test, node), traits)


def _traits(tables: Tables, nodes: Nodes, test_code: pl.DataFrame) -> Traits:
    def marked(found: pl.Series) -> Mask:
        return np.bincount(numbers(found), minlength=nodes.test_count)[: nodes.test_count] > 0

    expects_error, is_parametrized, runs_a_corpus = (
        marked(test_code.filter(flag)["node"])
        for flag in ("expects_error", "is_parametrized", "runs_a_corpus")
    )
    if names := "|".join(sorted(_generated_parameters(nodes, test_code))):
        takes_one = matches("text", rf"def \w+\([^)]*\b(?:{names})\b")
        where = among("path", test_code["path"]) & takes_one
        takers = read(tables, "c0_source_chunks", "symbol_id", where=where)["symbol_id"]
        runs_a_corpus |= marked(nodes.nodes_of(takers).drop_nulls())
    return Traits(expects_error, is_parametrized | runs_a_corpus, runs_a_corpus)


def _generated_parameters(nodes: Nodes, test_code: pl.DataFrame) -> pl.Series:
    hooks = test_code.filter(nodes.at("node", "name") == "pytest_generate_tests")
    calls = hooks["set_up"].explode().str.extract_all(_GENERATED).explode().drop_nulls()
    return calls.str.extract(_GENERATED).unique()
