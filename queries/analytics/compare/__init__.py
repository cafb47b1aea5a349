"""Compares two runs, or a run with the decisions that its log recorded."""
