"""Finds the evidence for a routed question in the search index."""
