import pytest

from opora.queries.tuning.router import Example, Fit, fit
from opora.queries.weights import Weights

SETTINGS = Fit(odds_per_point=1, lasso=0.1, ridge=0.1, min_examples=2)
UNDECIDED, SURE_OF_TEA = (0, 0), (9, 0)
EXAMPLES = [
    *[Example({"cup", "leaf"}, UNDECIDED, 0), Example({"cup", "bean"}, UNDECIDED, 1)] * 5,
    *[Example({"kettle"}, SURE_OF_TEA, 0)] * 5,
    Example({"grinder"}, UNDECIDED, 1),
]


@pytest.fixture
def weights():
    return Weights.of(("TEA", "COFFEE"), fit(EXAMPLES, SETTINGS), decimals=1)


def test_a_telling_feature_favours_its_label(weights):
    tea, coffee = weights.totals({"cup", "bean", "unheard of"})
    assert coffee > 1 > -1 > tea
    assert weights.strongest({"cup", "bean"}, "COFFEE", over="TEA") == [
        (pytest.approx(coffee - tea), "bean")
    ]


@pytest.mark.parametrize("feature", ["cup", "kettle", "grinder"])
def test_nothing_is_learnt_of_what_is_neutral_or_known_to_the_rules_or_rare(weights, feature):
    assert weights.totals({feature}) == [0, 0]
    assert feature not in weights.text
