"""All that is known of each pair of symbol and test."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from opora.layers.rows import Numbers, among_first, pick, sort_rows, stack
from opora.layers.table import Tables
from opora.layers.test_mapping.graph import find_steps
from opora.layers.test_mapping.habits import Habits, find_habits
from opora.layers.test_mapping.nodes import Nodes
from opora.layers.test_mapping.reach import reach
from opora.layers.test_mapping.ways import NO_WAY
from opora.layers.test_mapping.wording import Wording


class Evidence(NamedTuple):
    """Columns with a row for each pair, and then what is known of each test."""

    node: Numbers
    test: Numbers
    way: Numbers  # the likeliest
    likeness: NDArray[np.float64]  # of their words, in log-odds
    habits: Habits


def gather_evidence(tables: Tables, nodes: Nodes) -> Evidence:
    chunks = tables["c0_source_chunks"]
    test_code = chunks.select(
        "path", "start_line", "text", node=nodes.nodes_of(chunks["symbol_id"])
    ).filter(nodes.at("node", "in_tests"))
    habits = find_habits(nodes, test_code)
    reached = reach(nodes, find_steps(tables, nodes, test_code), habits.is_driven_by_data)
    node, test, way = pick(reached, nodes.where("is_mapped")[reached.node])
    wording = Wording(nodes, test_code)
    spoken_of, speaker = wording.candidates()
    unreached = speaker, spoken_of, np.full(len(speaker), NO_WAY)
    test, node, way = sort_rows(*stack((test, node, way), unreached))
    test, node, way = pick((test, node, way), among_first(1, test, node))
    return Evidence(node, test, way, wording.likeness(test, node), habits)
