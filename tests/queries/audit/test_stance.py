"""What the fitted weights make of a wording, and the features that they rest on."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.queries.audit.context import of_mention
from opora.queries.audit.reading import read_answer
from opora.queries.audit.stance import stance_of, stance_of_block


def likeliest(chances):
    return max(chances, key=chances.get)


@pytest.mark.parametrize(
    ("answer", "stances"),
    [
        ("`pay_out` calls `round_sum`.", ["claimed", "claimed"]),
        ("You could add a `void_bill` helper to `shop/bills.py`.", ["proposed", "claimed"]),
        ("Заведите класс `TaxRule` по образцу `FeeRule`.", ["proposed", "claimed"]),
        ("In nginx, raise `proxy_send_timeout`.", ["library"]),
        ("There is no `TaxRule` class in the project.", ["absent"]),
        ("У `Invoice` нет поля `due_at`.", ["claimed", "absent_there"]),
    ],
)
def test_the_stance_of_a_mention(answer, stances):
    assert [likeliest(stance_of(own)) for own in read_answer(answer).mentions] == stances


@pytest.mark.parametrize(
    ("lead", "stance"),
    [("The check is in `shop/pay.py`:", "claimed"), ("Добавьте свой обработчик:", "proposed")],
)
def test_a_block_is_quoted_or_proposed(lead, stance):
    (block,) = read_answer(f"{lead}\n```python\nif total < 0:\n```").blocks
    assert likeliest(stance_of_block(block)) == stance


def test_the_items_of_a_list_share_the_words_around_it():
    first, _, last = read_answer("Add `a_b`, `c_d` and `e_f` there.").mentions
    for features in map(of_mention, (first, last)):
        assert {"before_1:add", "before_1:<order>", "after_1:there"} <= features


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("aё§ ,.:'-İ\n(нет)", max_size=30), st.text("aё§ ,.:'-İ\n(no)", max_size=30))
def test_any_wording_has_chances_that_add_up(before, after):
    for mention in read_answer(f"{before} `pay_out` {after}").mentions:
        assert sum(stance_of(mention).values()) == pytest.approx(1)
