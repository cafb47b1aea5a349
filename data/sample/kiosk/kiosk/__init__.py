"""The self-service screen of the bookshop."""
