CREATE TEMP TABLE chosen_claims AS
SELECT chosen.number, c.number AS rank, kind, text, status, path, line, detail, is_false
FROM chosen
JOIN claims AS c USING (row_key)
WHERE c.run = $run
ORDER BY chosen.number
