"""What the visitor sees."""

import click
from bookshop.models import Book

from kiosk.shop import ShopClient, locate_parcel


def shelf_label(book: Book) -> str:
    return f"{book.title} by {book.author}"


@click.group()
def screen() -> None:
    """Run one of the kiosk's screens."""


@screen.command()
@click.argument("words")
def browse(words: str) -> None:
    for found in ShopClient().find_titles(words):
        click.echo(shelf_label(Book(**found)))


@screen.command()
@click.argument("isbn")
def purchase(isbn: str) -> None:
    order = ShopClient().buy(click.prompt("E-mail"), isbn, click.prompt("Card", hide_input=True))
    click.echo(f"Order {order['id']} is {locate_parcel(order['id'])}.")
