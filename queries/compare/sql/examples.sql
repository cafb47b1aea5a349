-- Of each kind of change, the most asked questions; every transition gets one before any gets two.
WITH changes AS (
    SELECT 'changed' AS kind, aspect AS subject, query, before, after, query_id, position
    FROM diff_decisions
    WHERE changed
    UNION ALL
    SELECT if(lost, 'lost', 'gained'), measure, query, before, after, query_id, position
    FROM diff_scores
    WHERE lost OR gained
),
distinct_changes AS (
    SELECT
        kind, subject, query, before, after,
        count(*) AS times,
        arg_min(query_id, position) AS query_id,
        min(position) AS position
    FROM changes
    GROUP BY ALL
),
turns AS (
    SELECT *, row_number() OVER (
        PARTITION BY kind, subject, before, after ORDER BY times DESC, position
    ) AS turn
    FROM distinct_changes
)
SELECT kind, subject, query_id, query, before, after, times
FROM turns
QUALIFY row_number() OVER (PARTITION BY kind, subject ORDER BY turn, times DESC, position) <= $limit
ORDER BY kind, subject, turn, times DESC, position
