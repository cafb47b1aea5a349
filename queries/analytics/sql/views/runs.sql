-- One row for each replay.
SELECT * FROM internal.runs
