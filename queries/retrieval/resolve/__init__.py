"""From the names and paths in a question to definitions and files."""
