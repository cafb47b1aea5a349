"""Look-ups over one search index. Each keeps its cache from one question to the next."""
