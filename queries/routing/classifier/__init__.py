"""Weights of words, learnt from examples, for the questions that written rules leave in doubt."""
