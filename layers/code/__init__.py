"""The code layers, C0 to C6: one module for each."""
