"""Linking: what the names and expressions in a repository's facts stand for."""
