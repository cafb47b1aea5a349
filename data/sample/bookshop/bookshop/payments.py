"""The client of the payment provider's HTTP API."""

import uuid

import requests

from bookshop.errors import PaymentDeclined
from bookshop.settings import Settings

MAX_ATTEMPTS = 3


class PaymentGateway:
    """Платёжный шлюз: charges cards and refunds payments."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def charge(self, card_token: str, amount: int) -> str:
        """Charge a card and return the payment's id."""
        reply = self._post("/v1/charges", {"card": card_token, "amount": amount})
        if reply["status"] != "succeeded":
            raise PaymentDeclined(reply.get("reason", "the card was declined"))
        return reply["id"]

    def refund(self, payment_id: str) -> None:
        """Return the whole payment to the card that it came from."""
        self._post("/v1/refunds", {"payment": payment_id})

    def _post(self, path: str, body: dict) -> dict:
        """Send a request, and retry it after a timeout."""
        # Every attempt carries the same idempotency key, so a retry cannot charge twice.
        headers = {
            "Authorization": f"Bearer {self.settings.payment_api_key}",
            "Idempotency-Key": str(uuid.uuid4()),
        }
        for _ in range(MAX_ATTEMPTS):
            try:
                response = requests.post(
                    self.settings.payment_url + path,
                    json=body,
                    headers=headers,
                    timeout=self.settings.payment_timeout_s,
                )
            except requests.Timeout:
                continue
            response.raise_for_status()
            return response.json()
        raise TimeoutError("the payment provider did not answer")
