"""Understands a question in words: its keywords, their variants, and the kind of answer wanted."""
