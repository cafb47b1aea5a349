"""The chance that a statement is a false claim, by the fitted weights of its signs."""

from functools import cache

from opora.queries.weights import Features, Weights, chance

MIN_CHANCE_OF_A_FAULT = 0.5


def chance_of_a_fault(signs: Features) -> float:
    return chance(weights().score(signs))


@cache
def weights() -> Weights:
    return Weights.load("claims")
