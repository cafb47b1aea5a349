"""The code layers, C0 to C6, each with its own machinery."""
