from bookshop.services.pricing import SHIPPING_FEE, apply_discount, calculate_total, shipping_cost


def test_apply_discount_for_a_bulk_order():
    assert apply_discount(1000, quantity=5) == 850


def test_discounts_do_not_add_up():
    assert apply_discount(1000, quantity=5, promo_code="STUDENT") == 800


def test_shipping_cost_is_waived_for_a_large_order():
    assert shipping_cost(300000, free_from=300000) == 0


def test_calculate_total_includes_shipping(book):
    assert calculate_total(book, 2, None, free_from=300000) == 100000 + SHIPPING_FEE
