"""The catalog, orders and payments of a small online bookshop."""
