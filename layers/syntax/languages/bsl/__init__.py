"""1C:Enterprise's built-in language, and OneScript."""
