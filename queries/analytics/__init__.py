"""What is done with finished runs: SQL views and metrics, diffs, datasets, the report."""
