"""What the handlers take from the running application."""

from flask import current_app

from bookshop.services.orders import OrderService


def current_shop() -> OrderService:
    return current_app.extensions["shop"]
