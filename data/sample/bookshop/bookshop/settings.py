"""Settings, read from the environment once at start-up."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    database_url: str
    payment_url: str
    payment_api_key: str
    payment_timeout_s: float
    free_shipping_from: int


def load_settings() -> Settings:
    """Build the settings from environment variables. Only the payment key has no default."""
    return Settings(
        database_url=os.environ.get("DATABASE_URL", "sqlite:///bookshop.db"),
        payment_url=os.environ.get("PAYMENT_URL", "https://pay.example.com"),
        payment_api_key=os.environ["PAYMENT_API_KEY"],
        payment_timeout_s=float(os.getenv("PAYMENT_TIMEOUT", "10")),
        free_shipping_from=int(os.getenv("FREE_SHIPPING_FROM", "300000")),
    )
