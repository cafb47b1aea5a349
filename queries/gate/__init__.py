"""Decides whether the evidence is enough to answer on."""
