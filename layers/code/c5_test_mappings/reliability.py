"""The score from which a test is said to cover a symbol. Apart, so that it is cheap to import."""

RELIABLE = 0.5
