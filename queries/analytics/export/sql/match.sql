CREATE TEMP TABLE matching AS
SELECT position
FROM filtered
WHERE run = $run AND (len($verdicts::VARCHAR[]) = 0 OR list_contains($verdicts::VARCHAR[], verdict))
