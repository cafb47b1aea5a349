-- Of each kind of change, the most asked questions; every transition gets one before any gets two.
WITH changes AS (
    SELECT 'changed' AS kind, aspect AS subject, query, before, after, position
    FROM diff_decisions
    WHERE changed
    UNION ALL
    SELECT if(lost, 'lost', 'gained'), measure, query, before, after, position
    FROM diff_scores
    WHERE lost OR gained
),
distinct_changes AS (
    SELECT kind, subject, before, after, count(*) AS times, min(position) AS position
    FROM changes
    GROUP BY kind, subject, before, after, md5_number_lower(query)
),
turns AS (
    SELECT *, row_number() OVER (
        PARTITION BY kind, subject, before, after ORDER BY times DESC, position
    ) AS turn
    FROM distinct_changes
),
chosen AS (
    FROM turns
    WHERE turn <= $limit
    QUALIFY row_number() OVER (PARTITION BY kind, subject ORDER BY turn, times DESC, position) <= $limit
)
SELECT kind, subject, query_id, query, before, after, times
FROM chosen
JOIN diff_rows USING (position)
ORDER BY kind, subject, turn, times DESC, position
