"""The tests likeliest to reach each node."""

from typing import NamedTuple

import numpy as np
import polars as pl

from opora.layers.code.c5_test_mappings.chains import (
    MAX_HOPS,
    NO_CHAIN,
    eased,
    followed,
    hops_of,
    one_step,
)
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.core.rows import (
    Mask,
    Numbers,
    SortedKeys,
    among_first,
    numbers,
    pick,
    sort_rows,
    stack,
)


class Beam(NamedTuple):
    """How many tests a node keeps and passes on, and how far."""

    tests: int
    tests_per_file: int  # the tests of one file mostly run the same code
    hops: int
    easing: float = 1  # a step's chance is raised to this power


ORDINARY = Beam(tests=16, tests_per_file=3, hops=7)
# A test that runs many inputs takes branches that one input would not. It also starts behind
# more helpers, so in one beam with the others it would be lost in the first steps.
DRIVEN_BY_DATA = Beam(tests=4, tests_per_file=3, hops=MAX_HOPS, easing=0.5)


class Reached(NamedTuple):
    node: Numbers
    test: Numbers
    chain: Numbers


def reach(nodes: Nodes, steps: pl.DataFrame, is_driven_by_data: Mask) -> Reached:
    """A pair of node and test may come twice, by two chains.

    Every first step of a test is kept. Beyond that a node keeps only its best few tests, so the
    work is linear in the steps.
    """
    graph = _Graph(nodes, steps)
    first = graph.first_steps()
    by_data = is_driven_by_data[first.test]
    return Reached(
        *stack(
            first,
            graph.spread(Reached(*pick(first, ~by_data)), ORDINARY),
            graph.spread(Reached(*pick(first, by_data)), DRIVEN_BY_DATA),
        )
    )


class _Graph:
    def __init__(self, nodes: Nodes, steps: pl.DataFrame) -> None:
        self._nodes = nodes
        chains = one_step(steps["chance"].to_numpy(), numbers(steps["basis"]))
        rows = sort_rows(numbers(steps["source"]), numbers(steps["target"]), chains)
        self._sources, self._targets, self._chains = pick(rows, among_first(1, *rows[:2]))
        self._leaving = SortedKeys(self._sources, nodes.count)

    def first_steps(self) -> Reached:
        is_first = (self._sources < self._nodes.test_count) & (self._chains < NO_CHAIN)
        return Reached(*pick((self._targets, self._sources, self._chains), is_first))

    def spread(self, start: Reached, beam: Beam) -> Reached:
        chains = eased(self._chains, beam.easing)
        best = self._best(start, beam)
        for hops in range(1, beam.hops):
            node, test, chain = pick(best, hops_of(best.chain) == hops)
            if not len(node):
                break
            row, step = self._leaving.join(node)
            further = Reached(self._targets[step], test[row], followed(chain[row], chains[step]))
            best = self._improved(best, further, beam)
        return best

    def _improved(self, best: Reached, further: Reached, beam: Beam) -> Reached:
        # Far from the tests few nodes change, and the others need no sorting again.
        worst_kept = np.full(self._nodes.count, NO_CHAIN - 1)
        last = ~among_first(beam.tests - 1, best.node)
        worst_kept[best.node[last]] = best.chain[last]
        further = Reached(*pick(further, further.chain <= worst_kept[further.node]))
        changes = np.bincount(further.node, minlength=self._nodes.count)[best.node] > 0
        changed = self._best(Reached(*stack(pick(best, changes), further)), beam)
        return Reached(*stack(pick(best, ~changes), changed))

    def _best(self, reached: Reached, beam: Beam) -> Reached:
        """Each node's best tests, once each and the likeliest first."""
        node, test, chain = sort_rows(*reached)
        node, test, chain = pick((node, test, chain), among_first(1, node, test))
        node, file, chain, test = sort_rows(node, self._nodes.files[test], chain, test)
        is_spread = among_first(beam.tests_per_file, node, file)
        node, chain, test = sort_rows(*pick((node, chain, test), is_spread))
        return Reached(*pick((node, test, chain), among_first(beam.tests, node)))
