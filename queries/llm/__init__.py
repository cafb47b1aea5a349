"""Answers from language models: providers, prompts, and the checks on their replies."""
