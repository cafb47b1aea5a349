"""The document layers, D0 to D6: one module for each."""
