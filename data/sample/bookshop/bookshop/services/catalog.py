"""Loading a supplier's price list into the catalog."""

import csv
from pathlib import Path

from bookshop.errors import ShopError
from bookshop.models import Book
from bookshop.repository import BookRepository


def validate(isbn: str) -> None:
    """Refuse an ISBN-13 whose check digit is wrong."""
    digits = [int(character) for character in isbn if character.isdigit()]
    if len(digits) != 13 or (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10:
        raise ShopError(f"{isbn} is not a valid ISBN")


def import_books(books: BookRepository, price_list: Path) -> int:
    """Add or replace the books of a CSV file, and return how many there were."""
    with price_list.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        validate(row["isbn"])
        price, stock = int(row["price"]), int(row["stock"])
        books.save(Book(row["isbn"], row["title"], row["author"], price, stock))
    return len(rows)
