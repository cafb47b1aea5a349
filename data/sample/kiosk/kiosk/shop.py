"""The bookshop's HTTP API, as far as the kiosk needs it."""

import os

import httpx

BOOKSHOP_URL = os.environ.get("BOOKSHOP_URL", "http://bookshop:8000")


class ShopClient:
    def __init__(self) -> None:
        self.http = httpx.Client(base_url=f"{BOOKSHOP_URL}/api", timeout=5)

    def find_titles(self, words: str) -> list[dict]:
        return self.http.get("/books", params={"q": words}).json()

    def buy(self, email: str, isbn: str, card: str) -> dict:
        """Покупка с киоска: one copy, paid for at once."""
        return self.http.post("/orders", json={"email": email, "isbn": isbn, "card": card}).json()

    def give_back(self, order_id: int) -> None:
        self.http.delete(f"/orders/{order_id}").raise_for_status()


def locate_parcel(order_id: int) -> str:
    return httpx.get(f"{BOOKSHOP_URL}/tracking/parcels/{order_id}").json()["status"]


def cover_picture(isbn: str) -> bytes:
    """Covers come from a public library, not from a service of ours."""
    return httpx.get(f"https://covers.example.org/books/{isbn}").content
