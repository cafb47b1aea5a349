-- One row for each question that other rows answer or rate. A reply that names a message goes to
-- the latest question of that name; any other, to the latest of its conversation or else its file.
COPY (
    WITH replies AS (
        FROM read_parquet($replies, hive_partitioning = false)
    ),
    turns AS (
        SELECT *, coalesce('conversation ' || conversation_id, 'file ' || source) AS place
        FROM (
            SELECT position, NULL AS number, source, conversation_id, message, asked_at
            FROM read_parquet($questions, hive_partitioning = false)
            UNION ALL
            SELECT position, number, source, conversation_id, message, asked_at FROM replies
        )
    ),
    -- Many exports list the newest first, so time decides wherever every turn has one.
    timed AS (
        SELECT
            *,
            CASE WHEN number IS NULL THEN position END AS question,
            CASE WHEN bool_and(asked_at IS NOT NULL) OVER (PARTITION BY place) THEN asked_at END AS moment
        FROM turns
    ),
    matched AS (
        SELECT
            number,
            CASE
                WHEN message IS NULL THEN last_value(question IGNORE NULLS) OVER in_place
                ELSE coalesce(max(question) OVER of_name, min(question) OVER (PARTITION BY message))
            END AS position
        FROM timed
        WINDOW
            in_place AS (PARTITION BY place ORDER BY moment, timed.position, number NULLS FIRST),
            of_name AS (PARTITION BY message ORDER BY timed.position, number NULLS FIRST)
    )
    SELECT
        matched.position,
        string_agg(logged_answer, chr(10) || chr(10) ORDER BY asked_at, number)
            FILTER (NOT is_echo) AS answer,
        arg_min(logged_answer, number) AS echo,
        arg_max(feedback, number) AS feedback,
        arg_max(bare_number, number) AS bare_number,
        arg_max(extra ->> 'model', number) AS model
    FROM matched
    JOIN replies USING (number)
    WHERE matched.position IS NOT NULL
    GROUP BY matched.position
    ORDER BY matched.position
) TO $paired (FORMAT parquet)
