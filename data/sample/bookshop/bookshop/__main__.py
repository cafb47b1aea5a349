"""Lets `python -m bookshop` stand in for the console script."""

from bookshop.cli import cli

if __name__ == "__main__":
    cli()
