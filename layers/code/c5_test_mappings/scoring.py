"""From evidence to a score: about how likely it is that the test runs the symbol."""

import numpy as np
from numpy.typing import NDArray

from opora.layers.code.c5_test_mappings.evidence import Evidence
from opora.layers.code.c5_test_mappings.nodes import IS_FUNCTION, Nodes
from opora.layers.code.c5_test_mappings.paths import BY_MEMBERSHIP, chance_of, has_basis

RELIABLE = 0.5

# In log-odds, like the worths in wording.py. All come from a logistic fit to the functions that
# each test ran in seventeen projects. The prior is 0.8 below the fit's, since a wrong "reliable"
# costs more than a missed one.
PRIOR = -3.35
OF_CHANCE = 4.35
OF_CHANCE_BY_MEMBERSHIP = 2.0  # that a class is used says little of which methods run
OF_EXPECTING_AN_ERROR = -0.7  # not for a class, which may be the very error
OF_A_CORPUS = 1.6  # it makes up for an unlikely way, and adds nothing to a certain one

# Words alone are never enough: a reliable test has a way to the symbol at least this likely.
LEAST_RELIABLE_CHANCE = 0.1
# Without one, scores above this are squeezed in below RELIABLE, and keep their order.
_SQUEEZED_FROM = 0.4


def score(evidence: Evidence, nodes: Nodes) -> NDArray[np.float64]:
    node, test, way, likeness, traits = evidence
    chance = chance_of(way)
    stops_early = traits.expects_error[test] & nodes.where(IS_FUNCTION)[node]
    log_odds = (
        PRIOR
        + likeness
        + np.where(has_basis(way, BY_MEMBERSHIP), OF_CHANCE_BY_MEMBERSHIP, OF_CHANCE) * chance
        + OF_EXPECTING_AN_ERROR * stops_early
        + OF_A_CORPUS * (traits.runs_a_corpus[test] & (chance > 0)) * (1 - chance)
    )
    estimate = 1 / (1 + np.exp(-log_odds))
    unreliable = np.interp(estimate, [0, _SQUEEZED_FROM, 1], [0, _SQUEEZED_FROM, RELIABLE - 0.01])
    return np.asarray(np.where(chance >= LEAST_RELIABLE_CHANCE, estimate, unreliable), np.float64)
