"""Books and orders. Money is counted in kopecks."""

from dataclasses import dataclass


@dataclass
class Book:
    isbn: str
    title: str
    author: str
    price: int
    stock: int


@dataclass
class Order:
    """One purchase. Its status goes from `paid` to `shipped` or `cancelled`."""

    id: int
    email: str
    isbn: str
    quantity: int
    total: int
    payment_id: str
    status: str

    def can_be_cancelled(self) -> bool:
        # Отправленный заказ отменить нельзя: покупатель оформляет возврат.
        return self.status == "paid"
