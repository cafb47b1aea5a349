"""Placing and cancelling orders."""

import sqlite3

from bookshop.errors import ShopError
from bookshop.models import Order
from bookshop.payments import PaymentGateway
from bookshop.repository import BookRepository, OrderRepository
from bookshop.services.pricing import calculate_total
from bookshop.settings import Settings

MAX_QUANTITY = 50


def validate(email: str, quantity: int) -> None:
    """Refuse an order that has no usable address, or an implausible quantity."""
    if "@" not in email:
        raise ShopError("the e-mail address is not valid")
    if not 1 <= quantity <= MAX_QUANTITY:
        raise ShopError(f"the quantity must be from 1 to {MAX_QUANTITY}")


class OrderService:
    """Ties together the stock, the price and the payment of an order."""

    def __init__(
        self, connection: sqlite3.Connection, gateway: PaymentGateway, settings: Settings
    ) -> None:
        self.connection = connection
        self.books = BookRepository(connection)
        self.orders = OrderRepository(connection)
        self.gateway = gateway
        self.settings = settings

    def place_order(
        self, email: str, isbn: str, quantity: int, card_token: str, promo_code: str | None = None
    ) -> Order:
        """Reserve the books, charge the card and record the order."""
        validate(email, quantity)
        book = self.books.get(isbn)
        total = calculate_total(book, quantity, promo_code, self.settings.free_shipping_from)
        # Если банк отклонит платёж, транзакция откатится и резерв снимется.
        with self.connection:
            self.books.reserve_stock(isbn, quantity)
            payment_id = self.gateway.charge(card_token, total)
            return self.orders.add(email, isbn, quantity, total, payment_id)

    def cancel_order(self, order_id: int) -> None:
        """Refund an order that has not been shipped, and return its books to stock."""
        order = self.orders.get(order_id)
        if not order.can_be_cancelled():
            raise ShopError(f"an order that is {order.status} cannot be cancelled")
        with self.connection:
            self.books.release_stock(order.isbn, order.quantity)
            self.orders.set_status(order_id, "cancelled")
            self.gateway.refund(order.payment_id)
