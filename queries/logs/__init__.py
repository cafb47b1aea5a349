"""Question logs, as people have them, read into uniform Parquet shards."""
