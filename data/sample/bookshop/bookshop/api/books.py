"""Browsing the catalog."""

from dataclasses import asdict

from flask import Blueprint, request

from bookshop.api.context import current_shop

blueprint = Blueprint("books", __name__, url_prefix="/books")


@blueprint.get("")
def list_books() -> list[dict]:
    """Search the catalog by title or author."""
    found = current_shop().books.search(request.args.get("q", ""))
    return [asdict(book) for book in found]


@blueprint.get("/<isbn>")
def show_book(isbn: str) -> dict:
    return asdict(current_shop().books.get(isbn))
