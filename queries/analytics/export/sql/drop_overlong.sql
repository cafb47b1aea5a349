DELETE FROM matching
WHERE position IN (
    SELECT position
    FROM results
    WHERE run = $run
        AND greatest(length(query), length(CASE WHEN $logged THEN logged_answer ELSE answer END)) > $chars
)
