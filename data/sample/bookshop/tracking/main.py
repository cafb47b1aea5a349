"""Parcel tracking. It is deployed apart from the shop, because the courier calls it often."""

import os
from typing import Annotated

from bookshop.repository import OrderRepository, connect
from fastapi import APIRouter, Depends, FastAPI, Header, HTTPException

router = APIRouter(prefix="/parcels")


def open_orders() -> OrderRepository:
    return OrderRepository(connect(os.environ.get("DATABASE_URL", "sqlite:///bookshop.db")))


def require_courier(x_courier_token: Annotated[str, Header()]) -> None:
    """Let in only the courier, who sends a shared token in a header."""
    if x_courier_token != os.environ["COURIER_TOKEN"]:
        raise HTTPException(status_code=403, detail="unknown courier")


@router.get("/{order_id}")
def parcel_status(order_id: int, orders: Annotated[OrderRepository, Depends(open_orders)]) -> dict:
    """Статус посылки: where an order's parcel is."""
    return {"order": order_id, "status": orders.get(order_id).status}


@router.post("/{order_id}/shipped", dependencies=[Depends(require_courier)])
def mark_shipped(order_id: int, orders: Annotated[OrderRepository, Depends(open_orders)]) -> None:
    """The webhook that the courier calls on collecting a parcel."""
    with orders.connection:
        orders.set_status(order_id, "shipped")


app = FastAPI(title="Bookshop tracking")
app.include_router(router, prefix="/tracking")
