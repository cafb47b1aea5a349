"""C3: the routes, commands and tasks that frameworks register. `layer.py` declares its rows."""
