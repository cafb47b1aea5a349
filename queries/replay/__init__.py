"""The steps of a replay: from a staged log to the Parquet files that the publisher takes."""
