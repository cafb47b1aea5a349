"""From evidence to a score: about how likely it is that the test runs the symbol."""

import numpy as np
from numpy.typing import NDArray

from opora.data import read_toml
from opora.layers.code.c5_test_mappings.chains import BY_MEMBERSHIP, chance_of, has_basis
from opora.layers.code.c5_test_mappings.evidence import Evidence
from opora.layers.code.c5_test_mappings.nodes import IS_FUNCTION, Nodes
from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.code.c5_test_mappings.wording import Weights

# Words alone are never enough: a reliable test has a chain to the symbol at least this likely.
LEAST_RELIABLE_CHANCE = 0.1
# Without one, scores above this are squeezed in below RELIABLE, and keep their order.
_SQUEEZED_FROM = 0.4


def shipped_weights() -> Weights:
    weights: Weights = read_toml("weights/tests")["weights"]
    return weights


def features(evidence: Evidence, nodes: Nodes) -> dict[str, NDArray[np.float64]]:
    """A value for each pair. Those of shared words come weighed already, as its `likeness`."""
    node, test, chain, _, traits = evidence
    chance, is_supposed = chance_of(chain), has_basis(chain, BY_MEMBERSHIP)
    # A class does not count, for it may be the very error.
    stops_early = traits.expects_error[test] & nodes.where(IS_FUNCTION)[node]
    return {
        "prior": np.ones_like(chance),
        "chance": chance * ~is_supposed,
        "chance_by_membership": chance * is_supposed,
        "expects_error": stops_early.astype(np.float64),
        "runs_a_corpus": (traits.runs_a_corpus[test] & (chance > 0)) * (1 - chance),
    }


def score(evidence: Evidence, nodes: Nodes, weights: Weights) -> NDArray[np.float64]:
    weighed = (weights[name] * values for name, values in features(evidence, nodes).items())
    estimate = 1 / (1 + np.exp(-sum(weighed, evidence.likeness)))
    unreliable = np.interp(estimate, [0, _SQUEEZED_FROM, 1], [0, _SQUEEZED_FROM, RELIABLE - 0.01])
    is_reached = chance_of(evidence.chain) >= LEAST_RELIABLE_CHANCE
    return np.asarray(np.where(is_reached, estimate, unreliable), np.float64)
