-- The rows that no model should learn from, or be judged on: what is no question about the code,
-- and where Opora's answer is exported, its notice that an idea needs a model.
CREATE TEMP TABLE unfit AS
SELECT position
FROM internal.log_rows
JOIN internal.outcomes USING (outcome_id)
WHERE run = $run AND (
    sub_intent IN ('CHATTER', 'CHANGE_CODE', 'ROLL_CALL')
    OR NOT $logged AND row_key IN (
        SELECT row_key FROM analyses WHERE run = $run AND kind = 'idea' AND len(recommendations) = 0
    )
)
