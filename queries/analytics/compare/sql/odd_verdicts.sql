SELECT written_verdict
FROM logged_decisions
WHERE written_verdict IS NOT NULL AND verdict IS NULL
GROUP BY written_verdict
ORDER BY count(*) DESC, written_verdict
LIMIT 3
