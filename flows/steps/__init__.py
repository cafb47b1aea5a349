"""The parts of an index and of a replay, as plain functions that any engine can run."""
