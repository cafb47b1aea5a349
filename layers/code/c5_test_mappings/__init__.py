"""C5: what each test reaches, requests and speaks of. `layer.py` declares its rows."""
