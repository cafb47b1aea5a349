"""Failures that a customer can be told about."""


class ShopError(Exception):
    """The base of every business error. `status` becomes the HTTP status of the response."""

    status = 400


class NotFound(ShopError):
    """There is no such book or order."""

    status = 404


class OutOfStock(ShopError):
    """The warehouse has fewer copies than were ordered."""

    status = 409


class PaymentDeclined(ShopError):
    """The bank refused the card."""

    status = 402
