import pytest
from bookshop.errors import OutOfStock, PaymentDeclined


def test_place_order_reserves_stock(shop, book):
    order = shop.place_order("reader@example.com", book.isbn, 2, "visa")
    assert order.status == "paid"
    assert shop.books.get(book.isbn).stock == 1


def test_declined_payment_keeps_the_stock(shop, book):
    with pytest.raises(PaymentDeclined):
        shop.place_order("reader@example.com", book.isbn, 1, "declined")
    assert shop.books.get(book.isbn).stock == 3


def test_reserve_stock_refuses_more_than_is_left(shop, book):
    with pytest.raises(OutOfStock):
        shop.books.reserve_stock(book.isbn, 4)


def test_cancel_order_refunds_the_payment(shop, book):
    order = shop.place_order("reader@example.com", book.isbn, 1, "visa")
    shop.cancel_order(order.id)
    assert shop.gateway.refunded == [order.payment_id]
