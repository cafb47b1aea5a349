CREATE TEMP TABLE earlier_answers AS
SELECT position, text AS answer
FROM internal.texts
JOIN (SELECT DISTINCT position, answer_id FROM earlier_turns) ON text_id = answer_id
WHERE NOT $logged
UNION ALL
SELECT position, logged_answer
FROM internal.log_rows
SEMI JOIN earlier_turns USING (position)
WHERE $logged AND run = $run
