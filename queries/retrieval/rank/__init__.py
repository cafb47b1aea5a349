"""Ranks passages for a subject that is given in words."""
