CREATE TEMP TABLE matching AS
SELECT position
FROM filtered
WHERE run = $run
    AND (len($verdicts::VARCHAR[]) = 0 OR list_contains($verdicts::VARCHAR[], verdict))
    AND (NOT $logged OR logged_answer IS NOT NULL)
    AND NOT ($drop_false AND row_key IN (SELECT row_key FROM claims WHERE run = $run AND is_false))
