"""One reader for each file format. Each yields batches of rows, and what it could not use."""
