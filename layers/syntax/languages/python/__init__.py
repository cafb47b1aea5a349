"""Python: its declaration, and the handlers and rules that the declaration names."""
