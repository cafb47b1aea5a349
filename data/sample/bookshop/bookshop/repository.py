"""All of the shop's SQL: the schema, and a repository for each table."""

import sqlite3

from bookshop.errors import NotFound, OutOfStock
from bookshop.models import Book, Order


def connect(database_url: str) -> sqlite3.Connection:
    """Open the database that a `sqlite:///` URL names."""
    return sqlite3.connect(database_url.removeprefix("sqlite:///"), check_same_thread=False)


def create_schema(connection: sqlite3.Connection) -> None:
    """Create the tables that are missing. Existing rows are kept."""
    connection.execute(
        "CREATE TABLE IF NOT EXISTS books"
        " (isbn TEXT PRIMARY KEY, title TEXT, author TEXT, price INTEGER, stock INTEGER)"
    )
    connection.execute(
        "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, email TEXT, isbn TEXT,"
        " quantity INTEGER, total INTEGER, payment_id TEXT, status TEXT)"
    )


class Repository:
    """Holds the connection that its subclasses query."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def fetch_one(self, sql: str, key: object) -> tuple:
        row = self.connection.execute(sql, (key,)).fetchone()
        if row is None:
            raise NotFound(f"nothing found for {key}")
        return row


class BookRepository(Repository):
    """The catalog and the stock of each book."""

    def get(self, isbn: str) -> Book:
        return Book(*self.fetch_one("SELECT * FROM books WHERE isbn = ?", isbn))

    def search(self, text: str, limit: int = 20) -> list[Book]:
        """Find books by a part of the title or of the author's name."""
        rows = self.connection.execute(
            "SELECT * FROM books WHERE title LIKE ?1 OR author LIKE ?1 ORDER BY title LIMIT ?2",
            (f"%{text}%", limit),
        )
        return [Book(*row) for row in rows]

    def save(self, book: Book) -> None:
        self.connection.execute(
            "INSERT OR REPLACE INTO books VALUES (?, ?, ?, ?, ?)",
            (book.isbn, book.title, book.author, book.price, book.stock),
        )

    def reserve_stock(self, isbn: str, quantity: int) -> None:
        """Take copies off the shelf in one statement, so two buyers cannot share the last one."""
        changed = self.connection.execute(
            "UPDATE books SET stock = stock - ?1 WHERE isbn = ?2 AND stock >= ?1", (quantity, isbn)
        )
        if changed.rowcount == 0:
            raise OutOfStock(f"fewer than {quantity} copies of {isbn} are left")

    def release_stock(self, isbn: str, quantity: int) -> None:
        """Put reserved copies back on the shelf."""
        self.connection.execute(
            "UPDATE books SET stock = stock + ? WHERE isbn = ?", (quantity, isbn)
        )


class OrderRepository(Repository):
    """Orders, from payment to shipment."""

    def get(self, order_id: int) -> Order:
        return Order(*self.fetch_one("SELECT * FROM orders WHERE id = ?", order_id))

    def add(self, email: str, isbn: str, quantity: int, total: int, payment_id: str) -> Order:
        inserted = self.connection.execute(
            "INSERT INTO orders VALUES (NULL, ?, ?, ?, ?, ?, 'paid')",
            (email, isbn, quantity, total, payment_id),
        )
        return self.get(inserted.lastrowid)

    def set_status(self, order_id: int, status: str) -> None:
        self.connection.execute("UPDATE orders SET status = ? WHERE id = ?", (status, order_id))

    def revenue_by_book(self) -> list[tuple[str, int]]:
        return self.connection.execute(
            "SELECT isbn, sum(total) FROM orders WHERE status <> 'cancelled' GROUP BY isbn"
        ).fetchall()
