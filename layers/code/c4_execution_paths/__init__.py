"""C4: paths from entrypoints to effects. `layer.py` declares its rows."""
