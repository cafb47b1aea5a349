"""All that is known of each pair of symbol and test."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.code.c5_test_mappings.graph import find_steps
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.code.c5_test_mappings.paths import NO_WAY
from opora.layers.code.c5_test_mappings.reach import reach
from opora.layers.code.c5_test_mappings.traits import Traits, find_traits
from opora.layers.code.c5_test_mappings.wording import Wording
from opora.layers.core.rows import Numbers, among_first, pick, sort_rows, stack
from opora.layers.core.table import Tables


class Evidence(NamedTuple):
    """Columns with a row for each pair, and then what is known of each test."""

    node: Numbers
    test: Numbers
    way: Numbers  # the likeliest
    likeness: NDArray[np.float64]  # of their words, in log-odds
    traits: Traits


def gather_evidence(tables: Tables, nodes: Nodes) -> Evidence:
    chunks = tables["c0_source_chunks"]
    test_code = chunks.select(
        "path", "start_line", "text", node=nodes.nodes_of(chunks["symbol_id"])
    ).filter(nodes.at("node", "in_tests"))
    traits = find_traits(nodes, test_code)
    reached = reach(nodes, find_steps(tables, nodes, test_code), traits.is_driven_by_data)
    node, test, way = pick(reached, nodes.where("is_mapped")[reached.node])
    wording = Wording(nodes, test_code)
    spoken_of, speaker = wording.candidates()
    unreached = speaker, spoken_of, np.full(len(speaker), NO_WAY)
    test, node, way = sort_rows(*stack((test, node, way), unreached))
    test, node, way = pick((test, node, way), among_first(1, test, node))
    return Evidence(node, test, way, wording.likeness(test, node), traits)
