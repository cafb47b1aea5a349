-- The latest turns before each chosen row in its conversation, whatever the filters left of them.
CREATE TEMP TABLE earlier_turns AS
WITH dated AS (
    SELECT
        position, conversation_id, query, answer_id,
        -- As a replay orders them: a turn with no time follows the one before it in the log.
        last_value(asked_at IGNORE NULLS) OVER (PARTITION BY conversation_id ORDER BY position) AS moment
    FROM internal.log_rows
    JOIN internal.outcomes USING (outcome_id)
    WHERE run = $run AND conversation_id IS NOT NULL
        AND (position NOT IN (FROM unfit) OR position IN (SELECT position FROM chosen))
),
turns AS (
    SELECT
        *,
        row_number() OVER (PARTITION BY conversation_id ORDER BY moment NULLS FIRST, position) AS turn
    FROM dated
),
wanted AS (
    SELECT number, turns.conversation_id, unnest(range(turn - $turns, turn)) AS turn
    FROM chosen
    JOIN turns USING (position)
    WHERE conversation_mode <> 'START'
)
SELECT number, turn, position, query AS question, answer_id
FROM wanted
JOIN turns USING (conversation_id, turn)
ORDER BY number
