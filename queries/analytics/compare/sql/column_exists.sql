SELECT 1 FROM internal.log_rows WHERE run = $run AND json_exists(extra, $pointer) LIMIT 1
