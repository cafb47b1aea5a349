INSERT INTO compared
SELECT d.row_key, hash(d.sides, earlier.outcome_id)
FROM (
    SELECT row_key, hash(*COLUMNS(* EXCLUDE (row_key, query_id, position))) AS sides FROM diff_rows
) AS d
LEFT JOIN (FROM internal.log_rows WHERE run = $run_before) AS earlier USING (row_key)
