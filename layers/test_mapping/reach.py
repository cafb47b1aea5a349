"""The tests likeliest to reach each node."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from opora.layers.test_mapping.nodes import Nodes
from opora.layers.test_mapping.rows import Lookup, Numbers, among_first, numbers, pick, sort_rows

MAX_HOPS = 7
TESTS_PER_NODE = 16
TESTS_PER_FILE = 3  # of those: the tests of one file mostly go the same way
LEAST_CHANCE = 0.03

# A way is one number, and the lower the likelier. From the highest bits down it holds its cost
# (-100 ln chance, so that costs add up), its hops, and the bits of its basis.
_HOP = 8
_COST = _HOP * (MAX_HOPS + 1)
_BASIS = _HOP - 1
_LEAST_LIKELY = round(-100 * np.log(LEAST_CHANCE)) * _COST
NO_WAY = _LEAST_LIKELY + _COST


class Reached(NamedTuple):
    node: Numbers
    test: Numbers
    way: Numbers


def chance_of(way: Numbers) -> NDArray[np.float64]:
    chances = np.append(np.exp(np.arange(NO_WAY // _COST) / -100), 0)
    return chances[way // _COST]


def hops_of(way: Numbers) -> Numbers:
    return way % _COST // _HOP


def has_basis(way: Numbers, basis: int) -> NDArray[np.bool_]:
    return way & basis > 0


def reach(nodes: Nodes, steps: pl.DataFrame) -> Reached:
    """A pair of node and test may come twice, by two ways.

    Every first step of a test is kept. Beyond that a node keeps and passes on only its best few
    tests, so the work is linear in the steps.
    """
    cost = (-100 * steps["chance"].log()).round()
    ways = numbers(cost) * _COST + _HOP + numbers(steps["basis"])
    sources, targets, ways = sort_rows(numbers(steps["source"]), numbers(steps["target"]), ways)
    is_useful = among_first(1, sources, targets) & (ways < _LEAST_LIKELY)
    sources, targets, ways = pick((sources, targets, ways), is_useful)
    leaving, files = Lookup(sources, nodes.count), nodes["file"]

    first_steps = Reached(*pick((targets, sources, ways), sources < nodes.test_count))
    best = _best(first_steps, files)
    for hops in range(1, MAX_HOPS):
        frontier = Reached(*pick(best, hops_of(best.way) == hops))
        row, step = leaving.join(frontier.node)
        further = Reached(
            targets[step], frontier.test[row], _followed(frontier.way[row], ways[step])
        )
        further = Reached(*pick(further, further.way <= _ways_to_beat(best, nodes)[further.node]))
        # Far from the tests few nodes change, and the others need no sorting again.
        changes = np.bincount(further.node, minlength=nodes.count)[best.node] > 0
        changed = _best(_together(Reached(*pick(best, changes)), further), files)
        best = _together(Reached(*pick(best, ~changes)), changed)
    return _together(best, first_steps)


def _followed(way: Numbers, step: Numbers) -> Numbers:
    """Costs and hops add up, and bases unite."""
    return way + step - (way & step & _BASIS)


def _ways_to_beat(best: Reached, nodes: Nodes) -> Numbers:
    """For each node that has its fill of tests, the last one's way."""
    ways = np.full(nodes.count, _LEAST_LIKELY)
    last = np.flatnonzero(~among_first(TESTS_PER_NODE - 1, best.node))
    ways[best.node[last]] = best.way[last]
    return ways


def _best(reached: Reached, files: Numbers) -> Reached:
    """Each node's best tests, once each and the likeliest first."""
    node, test, way = sort_rows(*reached)
    node, test, way = pick((node, test, way), among_first(1, node, test))
    node, file, way, test = sort_rows(node, files[test], way, test)
    node, way, test = sort_rows(*pick((node, way, test), among_first(TESTS_PER_FILE, node, file)))
    return Reached(*pick((node, test, way), among_first(TESTS_PER_NODE, node)))


def _together(first: Reached, second: Reached) -> Reached:
    return Reached(*map(np.concatenate, zip(first, second, strict=True)))
