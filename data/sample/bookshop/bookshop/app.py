"""The Flask application factory."""

from flask import Blueprint, Flask

from bookshop.api import books, orders
from bookshop.errors import ShopError
from bookshop.payments import PaymentGateway
from bookshop.repository import connect, create_schema
from bookshop.services.orders import OrderService
from bookshop.settings import Settings, load_settings


def create_app(settings: Settings | None = None, gateway: PaymentGateway | None = None) -> Flask:
    """Build the application. Tests pass their own settings and a fake gateway."""
    settings = settings or load_settings()
    connection = connect(settings.database_url)
    create_schema(connection)

    app = Flask(__name__)
    app.extensions["shop"] = OrderService(connection, gateway or PaymentGateway(settings), settings)

    api = Blueprint("api", __name__)
    api.register_blueprint(books.blueprint)
    api.register_blueprint(orders.blueprint)
    app.register_blueprint(api, url_prefix="/api")
    app.add_url_rule("/health", view_func=health)
    app.register_error_handler(ShopError, render_error)
    return app


def health() -> dict:
    """Tell the load balancer that the process is alive."""
    return {"status": "ok"}


def render_error(error: ShopError) -> tuple[dict, int]:
    """Turn a business error into a JSON response."""
    return {"error": str(error)}, error.status
