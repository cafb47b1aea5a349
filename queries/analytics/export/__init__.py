"""Writes a run as a dataset."""
