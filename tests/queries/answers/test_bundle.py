from hypothesis import given
from hypothesis import strategies as st

from opora.queries.answers.settings import AnswerSettings
from tests.queries.answers.builders import CHECKOUT, item, synthesis


def test_fast_context_outlines_and_deep_context_quotes():
    bundle = synthesis(totals={"usage": 7}).bundle
    assert bundle.fast_context.splitlines() == [
        "verdict: sufficient",
        "symbol total: found shop.cart.Cart.total",
        "usage: 1 of 7 listed",
        "definition method shop.cart.Cart.total at shop/cart.py:10-12: Sum the lines.",
        "usage calls shop.orders.checkout at shop/orders.py:42: shop.cart.Cart.total",
    ]
    assert bundle.deep_context.endswith("--- shop/orders.py:42\n    amount = cart.total()\n")


def test_long_item_is_cut_at_a_line_and_leaves_room_for_the_next():
    long = item("definition", "big.py", 101, "\n".join(["x = 1 + 2"] * 900))
    bundle = synthesis(
        evidence=(long, CHECKOUT), settings=AnswerSettings(max_item_chars=300)
    ).bundle

    assert bundle.deep_context.startswith("--- big.py:101-126 (cut short)\n" + "x = 1 + 2\n" * 26)
    assert (bundle.assembly.included, bundle.assembly.shortened) == (2, 1)


@given(
    sizes=st.lists(st.tuples(st.integers(0, 900), st.integers(1, 40)), max_size=30),
    budget=st.integers(500, 6000),
)
def test_context_stays_within_its_budget_and_accounts_for_every_item(sizes, budget):
    evidence = tuple(
        item("match", f"{number}.py", 1, "\n".join(["x" * width] * height))
        for number, (width, height) in enumerate(sizes)
    )
    settings = AnswerSettings(context_budget_chars=budget)
    bundle = synthesis(evidence=evidence, settings=settings).bundle

    assert len(bundle.fast_context + bundle.deep_context) == bundle.assembly.used_chars <= budget
    assert bundle.assembly.included + bundle.assembly.dropped == len(evidence)
    assert not evidence or bundle.deep_context.startswith("--- 0.py")
