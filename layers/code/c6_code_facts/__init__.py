"""C6: what code does to the world outside it. `layer.py` declares its rows."""
