import pytest
from bookshop.app import create_app
from bookshop.errors import PaymentDeclined
from bookshop.models import Book
from bookshop.payments import PaymentGateway
from bookshop.services.orders import OrderService
from bookshop.settings import Settings


class FakeGateway(PaymentGateway):
    """Accepts every card but the one named "declined", and remembers its refunds."""

    def __init__(self) -> None:
        self.refunded: list[str] = []

    def charge(self, card_token: str, amount: int) -> str:
        if card_token == "declined":
            raise PaymentDeclined("insufficient funds")
        return f"payment-{amount}"

    def refund(self, payment_id: str) -> None:
        self.refunded.append(payment_id)


@pytest.fixture
def settings() -> Settings:
    return Settings("sqlite:///:memory:", "https://pay.example.com", "test", 1.0, 300000)


@pytest.fixture
def book() -> Book:
    return Book("9780000000002", "Dead Souls", "Nikolai Gogol", price=50000, stock=3)


@pytest.fixture
def app(settings, book):
    app = create_app(settings, FakeGateway())
    with app.extensions["shop"].connection:
        app.extensions["shop"].books.save(book)
    return app


@pytest.fixture
def shop(app) -> OrderService:
    return app.extensions["shop"]


@pytest.fixture
def client(app):
    return app.test_client()
