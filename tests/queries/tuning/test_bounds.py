import random

import pytest

from opora.queries.tuning.bounds import Share, answers_needed, safest_threshold, upper_bound


def test_intervals_are_clopper_and_pearsons():
    assert str(Share(5, 10)) == "50% (19% to 81%)"
    assert upper_bound(10, 10) == 1
    assert upper_bound(3, 100) == pytest.approx(0.0757, abs=1e-4)
    assert answers_needed(0.05) == 59


def test_too_few_answers_give_no_threshold():
    assert safest_threshold([(0.99, True)] * 58, 0.05) is None
    assert safest_threshold([(0.99, True)] * 59, 0.05) == (0.99, 59, 0)


def test_the_chosen_threshold_keeps_its_promise():
    """Estimates are uniform and calibrated, so above t the true error rate is (1 - t) / 2."""
    rng, chosen = random.Random(1), []
    for _ in range(40):
        cases = [(p := rng.random(), rng.random() < p) for _ in range(300)]
        chosen.append(safest_threshold(cases, max_error=0.3))
    assert sum(best is not None for best in chosen) >= 30
    assert sum((1 - best.value) / 2 > 0.3 for best in chosen if best) <= 2
