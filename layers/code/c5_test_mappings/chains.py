"""A chain of steps from a test to a node, as one number: the lower, the likelier.

From the highest bits down it holds a cost (-100 ln chance, so that costs add up), a count of
hops, and its basis.
"""

import numpy as np
from numpy.typing import NDArray

from opora.layers.core.rows import Mask, Numbers

# The bits of a basis: what some step of the chain rests on, besides C2's links.
BY_REQUEST, BY_NAME, BY_MEMBERSHIP = 1, 2, 4
MAX_HOPS = 15
MAX_COST = 350  # a chance of 0.03

_HOP = 8
_COST = _HOP * (MAX_HOPS + 1)
_BASIS = _HOP - 1
# It has no hops and no chance, and every chain worth keeping is below it.
NO_CHAIN = MAX_COST * _COST
_CHANCES = np.append(np.exp(np.arange(MAX_COST) / -100), 0)


def one_step(chance: NDArray[np.float64], basis: Numbers) -> Numbers:
    return np.asarray(np.rint(-100 * np.log(chance)) * _COST + _HOP + basis, np.int32)


def followed(chain: Numbers, step: Numbers) -> Numbers:
    """Costs and hops add up, and bases unite."""
    return chain + step - (chain & step & _BASIS)


def eased(chain: Numbers, power: float) -> Numbers:
    """The same chain, with its chance raised to a power."""
    return np.asarray(chain // _COST * power, np.int32) * _COST + chain % _COST


def chance_of(chain: Numbers) -> NDArray[np.float64]:
    return _CHANCES[chain // _COST]


def hops_of(chain: Numbers) -> Numbers:
    return chain % _COST // _HOP


def has_basis(chain: Numbers, basis: int) -> Mask:
    return chain & basis > 0
