"""Commands for the people who run the shop."""

from pathlib import Path

import click

from bookshop.app import create_app
from bookshop.repository import BookRepository, OrderRepository, connect, create_schema
from bookshop.services.catalog import import_books
from bookshop.settings import load_settings


@click.group()
def cli() -> None:
    """Run and maintain the bookshop."""


@cli.command()
@click.option("--port", default=8000, help="The port to listen on.")
def serve(port: int) -> None:
    """Start the development server."""
    create_app().run(port=port)


@cli.command("init-db")
def init_db() -> None:
    """Create the database tables."""
    create_schema(connect(load_settings().database_url))


@cli.group()
def catalog() -> None:
    """Maintain the catalog."""


@catalog.command("import")
@click.argument("price_list", type=click.Path(exists=True, path_type=Path))
def import_price_list(price_list: Path) -> None:
    """Load a supplier's CSV file."""
    with connect(load_settings().database_url) as connection:
        count = import_books(BookRepository(connection), price_list)
    click.echo(f"Imported {count} books.")


@cli.command("sales-report")
@click.argument("out", type=click.Path(path_type=Path))
def export_sales_report(out: Path) -> None:
    """Write the revenue from each book to a file."""
    orders = OrderRepository(connect(load_settings().database_url))
    out.write_text("".join(f"{isbn},{total}\n" for isbn, total in orders.revenue_by_book()))
