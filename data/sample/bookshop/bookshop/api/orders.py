"""Buying books, and changing one's mind."""

from dataclasses import asdict

from flask import Blueprint, request

from bookshop.api.context import current_shop

blueprint = Blueprint("orders", __name__, url_prefix="/orders")


@blueprint.post("")
def create_order() -> tuple[dict, int]:
    """Оформление заказа: place an order and pay for it in one request."""
    body = request.get_json()
    order = current_shop().place_order(
        body["email"], body["isbn"], body.get("quantity", 1), body["card"], body.get("promo_code")
    )
    return asdict(order), 201


@blueprint.get("/<int:order_id>")
def show_order(order_id: int) -> dict:
    return asdict(current_shop().orders.get(order_id))


@blueprint.route("/<int:order_id>", methods=["DELETE"])
def delete_order(order_id: int) -> tuple[str, int]:
    """Отмена заказа: cancel an order and refund its payment."""
    current_shop().cancel_order(order_id)
    return "", 204
