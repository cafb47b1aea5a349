-- Each reply's number, with the position of its question. A reply that names a message goes to the latest
-- question of that name; any other, to the latest of its conversation or else its file.
COPY (
    WITH turns AS (
        SELECT *, coalesce('conversation ' || conversation_id, 'file ' || source) AS place
        FROM (
            SELECT position, NULL AS number, source, conversation_id, message, asked_at
            FROM read_parquet($questions, hive_partitioning = false)
            UNION ALL
            SELECT position, number, source, conversation_id, message, asked_at
            FROM read_parquet($replies, hive_partitioning = false)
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
    SELECT number, position FROM matched WHERE number IS NOT NULL AND position IS NOT NULL
) TO $paired (FORMAT parquet)
