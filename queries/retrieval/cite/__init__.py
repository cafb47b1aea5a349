"""Turns what was found into items of evidence."""
