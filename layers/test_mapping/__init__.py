"""The evidence behind C5: what a test reaches, what it requests, and the words it uses."""
