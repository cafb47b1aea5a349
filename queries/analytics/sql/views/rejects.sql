-- One row for each log row that could not be used.
SELECT run, source, line, reason, raw FROM internal.unused_rows WHERE kind = 'reject'
