"""From evidence to a score: about how likely it is that the test runs the symbol."""

import numpy as np
from numpy.typing import NDArray

from opora.layers.test_mapping.evidence import Evidence
from opora.layers.test_mapping.graph import BY_MEMBERSHIP
from opora.layers.test_mapping.reach import chance_of, has_basis

RELIABLE = 0.5

# In log-odds, like the worths in wording.py. All were fitted to tests traced in thirteen projects.
# The prior is lower than the fit's, since a wrong "reliable" costs more than a missed one.
PRIOR = -3.35
OF_CHANCE = 4.2
OF_CHANCE_BY_MEMBERSHIP = 1.4  # that a class is used says little of which methods run

# Words alone are never enough: a reliable test has a way to the symbol at least this likely.
LEAST_RELIABLE_CHANCE = 0.1
# Without one, scores above this are squeezed in below RELIABLE, and keep their order.
_SQUEEZED_FROM = 0.4


def score(evidence: Evidence) -> NDArray[np.float64]:
    chance = chance_of(evidence.way)
    weight = np.where(has_basis(evidence.way, BY_MEMBERSHIP), OF_CHANCE_BY_MEMBERSHIP, OF_CHANCE)
    estimate = 1 / (1 + np.exp(-(PRIOR + weight * chance + evidence.likeness)))
    unreliable = np.interp(estimate, [0, _SQUEEZED_FROM, 1], [0, _SQUEEZED_FROM, RELIABLE - 0.01])
    return np.asarray(np.where(chance >= LEAST_RELIABLE_CHANCE, estimate, unreliable), np.float64)
