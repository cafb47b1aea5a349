"""Fits the weights of the router, retrieval and the gate: the bundled ones, or a user's own."""
