"""What an order costs: discounts and shipping."""

import warnings

from bookshop.models import Book

SHIPPING_FEE = 29900
BULK_QUANTITY = 5
BULK_PERCENT = 15
PROMO_PERCENTS = {"WELCOME": 10, "STUDENT": 20}


def apply_discount(amount: int, quantity: int, promo_code: str | None = None) -> int:
    """Take off the bulk discount or the promo code's, whichever is larger."""
    # Скидки не суммируются: действует большая из оптовой и скидки по промокоду.
    bulk_percent = BULK_PERCENT if quantity >= BULK_QUANTITY else 0
    percent = max(bulk_percent, PROMO_PERCENTS.get(promo_code, 0))
    return amount * (100 - percent) // 100


def shipping_cost(amount: int, free_from: int) -> int:
    """Стоимость доставки: a flat fee, waived for a large order."""
    return 0 if amount >= free_from else SHIPPING_FEE


def calculate_total(book: Book, quantity: int, promo_code: str | None, free_from: int) -> int:
    """The amount to charge: the discounted price of the books, plus shipping."""
    amount = apply_discount(book.price * quantity, quantity, promo_code)
    return amount + shipping_cost(amount, free_from)


def price_with_coupon(price: int, coupon: str) -> int:
    """Deprecated since 1.3: use `apply_discount`."""
    warnings.warn("use apply_discount", DeprecationWarning, stacklevel=2)
    return apply_discount(price, 1, coupon)
