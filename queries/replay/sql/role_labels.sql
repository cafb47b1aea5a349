-- The limit is for a column that holds something other than roles.
SELECT expected_role FROM log_rows
WHERE expected_role IS NOT NULL
GROUP BY expected_role
ORDER BY count(*) DESC, expected_role
LIMIT 200
