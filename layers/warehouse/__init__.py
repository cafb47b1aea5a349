"""The DuckDB file: its schema, its readers and its one publisher."""
