SELECT r.*, d.summary, d.report -> '$.gate.checks' AS checks
FROM (FROM results WHERE run = $run AND row_key IN (SELECT unnest($keys::VARCHAR[]))) AS r
JOIN (FROM diagnostics WHERE run = $run AND row_key IN (SELECT unnest($keys::VARCHAR[]))) AS d
    USING (row_key)
